"""Which set-ups stand out, in sentences."""

from collections.abc import Iterator, Sequence

from sim.results.finding import Evidence, Finding, Level
from sim.results.metrics import UNFINISHED
from sim.results.wording import amount, beside, counted, some
from sim.studies.by.setups import LARGE_LENGTH, LARGE_SHARE, LARGE_UNFINISHED, Setup, SetupEffect
from sim.studies.shared.text import not_judged
from sim.text import names

MOST_NAMED = 6
ASPECTS = {
    "fairness": "fairness",
    "length": "length",
    "endings": "endings",
    "matched": "the games that match",
}


def findings(by: str, setups: Sequence[Setup]) -> Iterator[Finding]:
    odd, unsure, fine = (
        [setup for setup in setups if setup.verdict == verdict]
        for verdict in ("stands out", "unsure", "fine")
    )
    for setup in odd[:MOST_NAMED]:
        effects = [effect for effect in setup.effects if effect.verdict == "stands out"]
        level: Level = (
            "broken" if any(effect.ratio.metric.name in UNFINISHED for effect in effects) else "warning"
        )
        text = f"Where the set-up gives {setup.name}, {'; '.join(map(told, effects))}."
        yield Finding(text, level, effects[0].ratio.aspect).tested(
            *map(_evidence, effects), subject=setup.name
        )
    if rest := odd[MOST_NAMED:]:
        finding = Finding(f"These stand out too: {_some(rest)}.", "warning", rest[0].effects[0].ratio.aspect)
        yield finding.tested(_size(rest[0], "stands out"))
    if unsure:
        text = (
            f"Too few games to say whether {_some(unsure)} {'stands' if len(unsure) == 1 else 'stand'} out."
        )
        yield Finding(
            text,
            "unsure",
            next(effect for effect in unsure[0].effects if effect.verdict == "unsure").ratio.aspect,
        ).tested(_size(unsure[0], "unsure"))
    if unused := [setup for setup in setups if setup.is_unused]:
        them = "it" if len(unused) == 1 else "them"
        yield not_judged(f"Not tested: {_some(unused)}. These players hardly ever chose {them}.", "setups")
    if fine:
        judged = {effect.ratio.aspect for effect in fine[0].effects}
        aspects = names.listed(words for aspect, words in ASPECTS.items() if aspect in judged)
        text = f"{_some(fine)} {'does' if len(fine) == 1 else 'do'} not stand out in {aspects}."
        yield Finding(text, "fine", fine[0].effects[0].ratio.aspect).tested(_size(fine[0], "fine"))
    if not (odd or unsure or fine or unused):
        always = f"the same {by} every time: {_some(setups)}" if setups else f"nothing for {by}"
        text = f"The set-up gave {always}. If an option leaves it to chance, add that with --set."
        yield not_judged(text, "setups")


def _evidence(effect: SetupEffect) -> Evidence:
    return Evidence(effect.ratio.metric.name, effect.change, (-effect.large, effect.large))


def _size(setup: Setup, verdict: str) -> Evidence:
    """The first of its effects with this verdict, as a multiple of the least that stands out."""
    return Evidence.under(
        "effect", next(effect.size for effect in setup.effects if effect.verdict == verdict), 1.0
    )


def told(effect: SetupEffect) -> str:
    metric = effect.ratio.metric
    size = amount(abs(effect.change), metric.unit, [effect.large])
    level, rest = (beside(side.value, effect.change, metric.unit) for side in (effect.level, effect.rest))
    return (
        f"{metric.subject} is {level} against {rest} otherwise, "
        f"which is {size} {'more' if effect.change.value > 0 else 'less'}"
    )


def method(by: str, setups: Sequence[Setup], players_chose: bool) -> Iterator[str]:
    if count := sum(bool(setup.effects) for setup in setups):
        yield (
            "A set-up stands out if it surely moves a share by "
            f"{LARGE_SHARE * 100:g} points, the unfinished games "
            f"by {LARGE_UNFINISHED * 100:g} or the length by {LARGE_LENGTH:.0%}, "
            "against the games without it. One that is fairer than the rest, or typical of them, does not. "
            f"Effects and verdicts are corrected for {counted(count, 'set-up')} and their metrics."
        )
    if players_chose:
        yield chosen_by_players(by)


def chosen_by_players(by: str) -> str:
    return (
        f"Players make choices in the set-up. If those decide {by}, its effects are description, not cause."
    )


def _some(setups: Sequence[Setup]) -> str:
    return some([setup.name for setup in setups], MOST_NAMED)
