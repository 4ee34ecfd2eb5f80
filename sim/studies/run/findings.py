"""What a run shows, in sentences that a designer can quote. None claims more than its intervals support."""

from collections.abc import Iterator, Mapping

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.finding import Finding, Level
from sim.results.metrics import UNFINISHED, named
from sim.results.wording import counted, figure, number, rarity
from sim.stats.sample import Sample
from sim.studies.run.fairness import contests_of, stalling_sides
from sim.studies.shared.findings import RARE, how_many, level_of, unfinished, what_a_stall_is
from sim.text import names

OFTEN = 0.1  # The share of games with a stall that is worth a warning.


def findings_of(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    found = sample.estimates()
    yield from _wins(experiment, sample, found)
    yield from (contest.finding for contest in contests_of(experiment, sample))
    if experiment.game.for_score:
        yield _scores(found, experiment.players)
    yield _length(sample, found)
    yield from _stalls(experiment, sample, found)
    yield from _endings(experiment, sample, found)
    yield from stalling_sides(experiment, sample)
    yield from _lead(sample, found)
    yield from _rare_events(experiment, sample)


def _scores(found: Mapping[str, Estimate], seats: int) -> Finding:
    scores = (
        f"{figure(found[f'score.seat{seat}'], 'number')} for seat {seat}" for seat in range(1, seats + 1)
    )
    return Finding(
        f"It is played for the score, which averages {names.listed(scores, 'and')}.", "fine", "scores"
    )


def _length(sample: Sample, found: Mapping[str, Estimate]) -> Finding:
    cut = "at least " if sample.totals["end.timeout"] else ""
    longest, short, long = sample.tally.longest[0], found["turns.p05"], found["turns.p95"]
    if len(sample.tally.lengths) == 1:
        text = f"{'The' if sample.games == 1 else 'Every'} game lasted {cut}{counted(longest, 'turn')}."
    else:
        text = f"A game lasts {cut}{figure(found['turns.mean'], 'turns')} turns on average"
        if short.reach >= 0 and long.reach >= 0:
            text += f"; nine in ten take {number(short, 'turns')} to {number(long, 'turns')}"
        text += f", and the longest took {cut}{longest:,}."
    if cut:
        text += " Games that timed out were cut short, so all lengths are lower bounds."
    return Finding(text, "fine", "length")


def _stalls(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    if stalls := found.get("stall.games"):
        count, meaning = sample.totals["games.stall"], what_a_stall_is(experiment.game)
        text = f"Play stalls in {how_many(count, sample.games, stalls, [OFTEN])}"
        level = level_of(stalls, OFTEN)
        if not count:
            text = f"Play never stalled: the chance is under {rarity(stalls.high)}. {meaning}"
            yield Finding(text.strip(), _assured(stalls), "events")
        elif stalls.value < RARE:
            command = experiment.replay_command(sample.tally.examples["stall"][0])
            yield Finding(
                " ".join(filter(None, [f"{text}.", meaning, "See one with:"])), level, "events", command
            )
        else:
            doubt = f", so it may be over {OFTEN:.0%}" if level == "unsure" else ""
            yield Finding(f"{text}{doubt}. {meaning}".strip(), level, "events")


def _wins(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    totals = sample.totals
    won = found["end.win"]
    if not totals["end.win"]:
        text = f"Nobody won in {counted(sample.games, 'game')}."
        yield Finding(text, "broken" if won.high < RARE else "unsure", "endings")
    elif not sample.contested and (experiment.game.cooperative or totals["end.loss"]):
        who = "The player wins" if experiment.players == 1 else "The players win together in"
        yield Finding(f"{who} {how_many(totals['end.win'], sample.games, won)}.", "fine", "endings")


def _endings(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    totals, examples = sample.totals, sample.tally.examples
    happenings = {ending: unfinished(ending, experiment.max_turns, sample.tally) for ending in UNFINISHED}
    happenings["end.draw"] = "ended in a draw"
    if sample.contested:
        happenings["end.loss"] = "ended with everyone losing"
    for ending, happened in happenings.items():
        if totals[ending]:
            text = f"{how_many(totals[ending], sample.games, found[ending])} {happened}"
            if ending in UNFINISHED:
                level: Level = "broken" if found[ending].low > RARE else "warning"
                yield _with_game(text, level, "endings", experiment, examples[ending])
            elif found[ending].value < RARE:
                yield _with_game(text, "fine", "endings", experiment, examples[ending])
            else:
                yield Finding(f"{text}.", "fine", "endings")
    if not any(totals[ending] for ending in UNFINISHED):
        never = found["end.deadlock"]
        yield Finding(
            f"Every game finished: the chance of a deadlock or a timeout is under {rarity(never.high)}.",
            _assured(never),
            "endings",
        )


def _lead(sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    if (
        sample.totals.get("leader.games.50")
        and sample.totals["end.win"]
        and sample.games >= 100
        and sample.mostly_finished
    ):
        text = (
            f"Whoever leads at halfway goes on to win {figure(found['leader_wins.at50'])} of the time, "
            f"and the lead changes hands {figure(found['lead_changes'], 'number')} times a game."
        )
        yield Finding(text, "fine", "lead")


def _rare_events(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    for event in named(sample.tally.columns, "games."):
        count = sample.totals[f"games.{event}"]
        if event != "stall" and 0 < count < RARE * sample.games:
            meaning = experiment.game.events[event].rstrip(".")
            what = f"“{meaning}” ({event})" if meaning else f"The event {event}"
            text = f"{what} is rare: it came up in {counted(count, 'game')} in {sample.games:,}"
            yield _with_game(text, "fine", "events", experiment, sample.tally.examples[event])


def _with_game(
    text: str, level: Level, topic: str, experiment: Experiment, indices: tuple[int, ...]
) -> Finding:
    return Finding(f"{text}; see one with:", level, topic, experiment.replay_command(indices[0]))


def _assured(never: Estimate) -> Level:
    return "fine" if never.high < RARE else "unsure"
