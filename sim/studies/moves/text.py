"""What the bans show, in sentences. `components` says the same of cards."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sim.engine.experiment import Experiment
from sim.engine.rule_functions import NUMBERED, functions_of
from sim.loading.game import Game
from sim.observers.moves import FORCED
from sim.results import wording
from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding
from sim.results.metrics import Metric
from sim.results.section import BY_DESIGN
from sim.results.wording import counted, figure
from sim.runner.job import banning
from sim.studies.moves.answers import NEARLY_ALWAYS, foregone
from sim.studies.moves.losses import LOSS, stakes_of
from sim.studies.moves.pairs import Pair, PairSearch
from sim.studies.moves.picks import PICK_RATE, Pick
from sim.studies.moves.verdicts import MATTERS, MOST_BANS, SELDOM, JudgedPick, worst_first
from sim.studies.shared.design import is_meant
from sim.studies.shared.text import RARE, not_judged
from sim.text import names
from sim.text.commands import Command

MOST_NAMED = 8


@dataclass(frozen=True)
class PickWording:
    """How the sentences speak of a pick."""

    noun: str
    makes: str
    making: str
    made: str


OF_MOVES, OF_CARDS = (
    PickWording("move", "makes", "making", "made"),
    PickWording("card", "takes", "taking", "taken"),
)


def verdicts(
    experiment: Experiment, judged: Sequence[JudgedPick], threshold: float, words: PickWording
) -> Iterator[Finding]:
    stake, flagged = stakes_of(experiment.game)[0], worst_first(judged)
    meant = [move for move in flagged if move.is_meant]
    faulty = [move for move in flagged if move not in meant]
    weighty = [move for move in faulty if move.verdict != "dead"]
    for move in weighty[:MOST_NAMED]:
        text = f"A player cannot do without {move.label}"
        if move.users is not None and move.verdict == "essential":
            text = f"The best plan cannot do without {move.label}"
        if move.verdict == "harmful":
            text = f"{move.label} is not worth {words.making} as these players do"
        text += f": one who never {words.makes} it {_outcome(move, stake)}"
        finding = Finding(f"{text}.", "warning", "loss").tested(move.evidence(stake), subject=move.label)
        command = Command.simulate("run", *banning(experiment, move.pick.ban).flags())
        yield finding.showing(command, ". See such games with:") if move is weighty[0] else finding
    for verdict, what in (("essential", "needed"), ("harmful", f"not worth {words.making}")):
        if rest := [move for move in weighty[MOST_NAMED:] if move.verdict == verdict]:
            yield Finding(f"Also {what}: {_some(rest)}.", "warning", "loss").tested(
                *(move.evidence(stake) for move in rest)
            )
    if dead := [move for move in faulty if move.verdict == "dead"]:
        yield _dead(dead, words)
    if idle := [
        move
        for move in judged
        if move.verdict in ("fine", "unsure")
        and move.free_rate.value < SELDOM <= move.free_rate.high
        and not move.is_meant
    ]:
        who = f"{_some(idle)} {'is' if len(idle) == 1 else 'are'}"
        yield Finding(
            f"Too few games to say whether {who} dead, though hardly ever {words.made}.", "unsure", "use"
        ).tested(*map(_seldom, idle))
    yield from _stuck(judged)
    yield from _unmeasured(judged)
    scale = max((move.loss.scale(stake) for move in judged if move.loss and move.loss.free), default=1.0)
    loss, gain = (f"{_limit(share * scale, stake)}" for share in (threshold, MATTERS))
    if unsure := [move for move in judged if move.verdict == "unsure" and move.pick.free_choices.any()]:
        text = (
            f"Too few games to say whether a ban on {_some(unsure, 'or')} "
            f"costs over {loss} or gains over {gain}."
        )
        yield Finding(text, "unsure", "loss").tested(*(move.evidence(stake) for move in unsure))
    if fine := [move for move in judged if move.verdict == "fine"]:
        text = f"A ban on {_some(fine, 'or')} costs at most {loss}, and gains at most {gain}."
        if fine[0].lost.low > 0:
            text += f" Without {fine[0].label}, a player {_outcome(fine[0], stake)}."
        yield Finding(text, "fine", "loss").tested(*(move.evidence(stake) for move in fine))
    if meant:
        yield _by_design(meant, stake, words)


def _by_design(meant: Sequence[JudgedPick], stake: Metric, words: PickWording) -> Finding:
    sentences = [f"By design, {_some(meant)} {'is' if len(meant) == 1 else 'are'} not judged."]
    if needed := [move for move in meant if move.verdict == "essential"]:
        sentences.append(f"A player who never {words.makes} {needed[0].label} {_outcome(needed[0], stake)}.")
    return Finding(" ".join(sentences), "fine", BY_DESIGN)


def _outcome(judged: JudgedPick, stake: Metric) -> str:
    sign = 1 if judged.lost.value > 0 else -1
    size = _amount(abs(judged.lost), stake, [sign * line for line in judged.lines])
    return f"{'loses' if sign > 0 else 'gains'} {size}"


def _amount(size: Estimate, stake: Metric, lines: wording.Lines = ()) -> str:
    return f"{wording.amount(size, stake.unit, lines)} of {'win chance' if stake is LOSS else 'score'}"


def _limit(share: float, stake: Metric) -> str:
    if stake is LOSS:
        return wording.threshold(share)
    return f"{float(f'{share:.2g}'):,g} of score"


def _dead(dead: Sequence[JudgedPick], words: PickWording) -> Finding:
    how = f"{words.made} at under {SELDOM:.0%} of the chances"
    is_ever_forced = any(move.pick.counts[:, FORCED].any() for move in dead)
    if not any(move.pick.free_choices.any() for move in dead):
        never = f"{words.made} only when forced, and never" if is_ever_forced else f"never {words.made},"
        how = f"{never} in {counted(sum(int(move.pick.free_offers.sum()) for move in dead), 'offer')}"
    how += " that left a choice" * is_ever_forced
    who = f"{_some(dead)} {'is' if len(dead) == 1 else 'are'}"
    text = f"{who} dead to these players: {how}, and not missed. That is true of their plan alone."
    if dead[0].users is not None:
        text = f"No plan that we found uses {_some(dead, 'or')}. With the best: {how}, and not missed."
    return Finding(text, "unsure", "use").on("outside", *map(_seldom, dead))


def _seldom(judged: JudgedPick) -> Evidence:
    return Evidence(PICK_RATE.name, judged.free_rate, (SELDOM, math.inf))


def _stuck(judged: Sequence[JudgedPick]) -> Iterator[Finding]:
    for move in [move for move in judged if move.stuck.low > RARE][:MOST_NAMED]:
        text = (
            f"A ban on {move.label} raises the share of games that never finish by "
            f"{wording.points(move.stuck)}. Those count as games that the player did not win."
        )
        yield Finding(text, "unsure", "loss").on(
            "outside", Evidence.under("unfinished", move.stuck, RARE), subject=move.label
        )


def _unmeasured(judged: Sequence[JudgedPick]) -> Iterator[Finding]:
    if failed := [move for move in judged if move.failure]:
        failure = failed[0].failure
        assert failure
        cause = " ".join(failure.problem.split()).rstrip(".")
        text = f"Not measured, since play fails under a ban on {_some(failed, 'or')}: {cause}."
        finding = Finding(text, "unsure", "loss").on("not judged", subject=failed[0].label)
        yield finding.showing(failure.command, ". Replay it with:")
    left = [move for move in judged if move.verdict == "not measured" and not move.failure]
    if left and sum(bool(move.loss and move.loss.free) for move in judged) + len(failed) >= MOST_BANS:
        text = f"Only the {MOST_BANS} most chosen were banned, and not {_some(left)}."
        yield not_judged(f"{text} Name others with: simulate moves --move PATTERN.", "loss")


def pairs_found(pairs: PairSearch, words: PickWording) -> Iterator[Finding]:
    for pair in pairs.confirmed:
        who = names.listed((pick.label for pick in pair.picks), "and")
        size = _amount(abs(pair.interaction(pair.alpha)), pair.stake)
        evidence = Evidence("interaction", pair.interaction(pair.alpha), (0.0,))
        if pair.verdict == "together":
            text = f"{who} are strong together: on fresh seeds, banning both costs {size} less"
            yield Finding(f"{text} than the two single bans add up to.", "warning", "pairs").on(
                "outside", evidence, subject=who
            )
        elif pair.verdict == "alternatives":
            text = f"{who} stand in for each other: on fresh seeds, banning both costs {size} more"
            yield Finding(f"{text} than the two single bans add up to.", "fine", "pairs").on(
                "outside", evidence, subject=who
            )
    if pairs.confirmed and all(pair.verdict != "together" for pair in pairs.confirmed):
        doubtful = [pair for pair in pairs.confirmed if not _beyond_the_usual(pair).estimate.low >= -MATTERS]
        among = f"Among the {pairs.candidates} most missed {words.noun}s ({counted(pairs.tried, 'pair')})"
        text = f"{among}, no two are confirmed to be strong together."
        if doubtful:
            yield Finding(f"{text} More --games may find some.", "unsure", "pairs").tested(
                _beyond_the_usual(doubtful[0])
            )
        else:
            yield Finding(text, "fine", "pairs").tested(*map(_beyond_the_usual, pairs.confirmed))


def _beyond_the_usual(pair: Pair) -> Evidence:
    return Evidence(
        "interaction",
        Estimate(*map(pair.beyond_the_usual, pair.interaction(pair.alpha))),
        (-MATTERS, math.inf),
    )


def of_questions(game: Game, picks: Sequence[Pick], shown: Sequence[Pick]) -> Iterator[Finding]:
    told = [pair for pair in foregone(picks) if pair[0] in shown and not is_meant(game, pair[0].name)]
    for usual, share in told[:MOST_NAMED]:
        question = f"The question “{usual.name[0]}”" if len(usual.name) > 1 else "The choice of move"
        text = (
            f"{question} is hardly a decision for these players: "
            f"{usual.label} is {figure(share, lines=[NEARLY_ALWAYS])} of the answers."
        )
        yield Finding(text, "warning", "use").tested(
            Evidence.under("answers", share, NEARLY_ALWAYS), subject=usual.label
        )
    if not any(pick.free_offers.any() for pick in picks):
        yield Finding("No player ever had a choice between moves of different names.", "fine", "use")


def in_another_plan(judged: JudgedPick) -> Finding:
    """For a move or a card that the best plan does without."""
    return Finding(f"{judged.label} is part of {names.listed(judged.users or (), 'and')}.", "fine", "plans")


def outcome_of_a_ban(experiment: Experiment, judged: JudgedPick) -> str:
    """`loses 28.8 (±2.1) points of win chance`."""
    return _outcome(judged, stakes_of(experiment.game)[0])


def method(experiment: Experiment, judged: Sequence[JudgedPick], words: PickWording) -> Iterator[str]:
    if count := sum(move.loss is not None for move in judged):
        yield (
            f"A loss is what one player ({experiment.lineup[0]}) loses under a ban, on the same seeds, while "
            "the others play freely. Its intervals and verdicts "
            f"are corrected for {counted(count, words.noun)}."
        )
    if any(move.verdict == "essential" and not move.is_meant for move in judged):
        yield (
            f"A {words.noun} that is the way to score or to win is needed by design. "
            "Mark it with kit.by_design."
        )


def how_to_name(experiment: Experiment, picks: Sequence[Pick]) -> Iterator[str]:
    named = experiment.game.namers or functions_of(experiment).naming
    if not named and any(pick.name[0] == NUMBERED for pick in picks):
        yield (
            "Some moves are known only by their numbers. To name or group them, mark a function "
            '`def name(state, rules, move):` with @kit.move_name, and return a name such as ("buy", card).'
        )


def _some(judged: Sequence[JudgedPick], last: str = "and") -> str:
    return wording.some([move.label for move in judged], MOST_NAMED, last)
