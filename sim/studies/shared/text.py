"""Sentences, and parts of them, that several studies say."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from sim.engine.experiment import Experiment
from sim.engine.loop import MOST_MOVES_IN_A_TURN
from sim.loading.game import Game
from sim.observers.block import play_block
from sim.results.estimate import Estimate
from sim.results.facts import ForbiddenPoint
from sim.results.finding import Evidence, ExampleGame, Finding, Level
from sim.results.metrics import UNFINISHED, Metric
from sim.results.tally import ENDINGS, ENDLESS_TURN, Tally
from sim.results.wording import Lines, changes_text, counted, figure, some
from sim.runner.job import Job
from sim.runner.total import Sums, Total
from sim.stats.intervals import ALPHA, could_hide, wilson
from sim.studies.shared.examples import example_game
from sim.studies.shared.starts import start_assumptions
from sim.text import names

RARE = 0.01  # The share of games below which something is counted out, with a game to look at.
MOST_REFUSALS, MOST_MEANS = 8, 3
SEE_ONE = "; see one with:"  # It leads up to a command that replays a game.


def how_many(count: int, games: int, estimate: Estimate, lines: Lines = ()) -> str:
    """`18.7% (±0.1) of games`, or, where they are few or all, `6 games in 1,000,000`."""
    if estimate.value < RARE or games < 100 or count == games:
        return f"{counted(count, 'game')} in {games:,}"
    return f"{figure(estimate, lines=lines)} of games"


def level_of(share: Estimate, most: float) -> Level:
    """The level of a finding about a share that is a fault if it is over `most`."""
    return "warning" if share.low > most else "fine" if share.high <= most else "unsure"


def what_a_stall_is(game: Game) -> str:
    """A sentence that defines a stall, if the game gives that event a meaning."""
    meaning = game.events.get("stall", "").strip().rstrip(".")
    return f"A stall means “{meaning}”." if meaning else ""


def unfinished(ending: str, max_turns: int, *tallies: Tally) -> str:
    """What became of the games with this ending. A timeout short of the limit is an endless turn."""
    if ending == "end.deadlock":
        return "could never finish"
    timeouts = sum(tally.total(ending) for tally in tallies)
    at_limit = sum(tally.lengths.get(max_turns, 0) for tally in tallies)
    limit = f"hit the limit of {counted(max_turns, 'turn')}"
    if timeouts <= at_limit and not any(ENDLESS_TURN in tally.examples for tally in tallies):
        return limit
    endless = f"had a turn that never ended (it was stopped after {MOST_MOVES_IN_A_TURN:,} moves)"
    return f"{limit} or {endless}" if at_limit else endless


def occurrence(
    text: str, ending: str, share: Estimate, example: ExampleGame | None, level: Level = "warning"
) -> Finding:
    """A finding that some games had this ending, with one of them to replay."""
    return Finding(text, level, "endings").on("occurred", Evidence(ending, share)).showing(example, SEE_ONE)


def not_judged(text: str, topic: str, level: Level = "unsure") -> Finding:
    return Finding(text, level, topic).on("not judged")


def unfinished_in(meetings: Sequence[tuple[Job, Total]]) -> Iterator[Finding]:
    """The games that had no proper end, among some meetings of strategies."""
    tallies = [tally for _, played in meetings for tally in played.tallies]
    for ending in UNFINISHED:
        counts = [sum(tally.total(ending) for tally in played.tallies) for _, played in meetings]
        if count := sum(counts):
            job, played = meetings[counts.index(max(counts))]
            experiment, index = next(
                (experiment, tally.examples[ending][0])
                for experiment, tally in zip(job.experiments, played.tallies, strict=True)
                if ending in tally.examples
            )
            happened = unfinished(ending, experiment.max_turns, *tallies)
            text = f"{counted(count, 'game')} in {sum(tally.games for tally in tallies):,} {happened}"
            if len(meetings) > 1:
                part = "all" if max(counts) == count else f"{max(counts):,}"
                sides = dict.fromkeys(
                    str(player) for experiment in job.experiments for player in experiment.lineup
                )
                text += f", {part} of them with {names.listed(sides, 'and')}"
            games, example = sum(tally.games for tally in tallies), example_game(experiment, index)
            yield occurrence(f"{text}. Nobody won them.", ending, wilson(count / games, games), example)


def never_finished(experiment: Experiment, played: Sums) -> Iterator[Finding]:
    for ending, count in zip(ENDINGS, played["endings"].sum(axis=0).tolist(), strict=True):
        if count and f"end.{ending}" in UNFINISHED:
            share = wilson(count / played.games, played.games)
            index = played.examples[ending]
            example = play_block(experiment, index, index + 1).tally
            happened = unfinished(f"end.{ending}", experiment.max_turns, example)
            text = f"{how_many(count, played.games, share)} {happened}, so nobody won."
            yield occurrence(text, f"end.{ending}", share, example_game(experiment, index))


def refusals(refused: Sequence[ForbiddenPoint]) -> Iterator[Finding]:
    """The points of a study that the rules forbid."""
    for refusal in refused[:MOST_REFUSALS]:
        yield Finding(f"Not played: {changes_text(refusal.point)}: {refusal.reason}", "warning", "refused")
    if rest := len(refused[MOST_REFUSALS:]):
        yield Finding(f"Not played: {rest:,} more, which --format json lists.", "warning", "refused")


def too_skewed(means: Sequence[Metric]) -> Iterator[Finding]:
    """A warning that outliers skew these means. Of an event's two rates, it names only the first."""
    events = {metric.of for metric in means if metric.kind == "event per game"}
    subjects = [
        metric.subject for metric in means if not (metric.kind == "event per turn" and metric.of in events)
    ]
    if subjects:
        text = (
            f"Too few games to trust {some(subjects, MOST_MEANS)}: a few unusual games skew "
            f"{'it' if len(subjects) == 1 else 'each'}, so even its interval is rough. Raise --games."
        )
        yield not_judged(text, "skew", "warning")


def unseen_games(games: int) -> str:
    rarity = float(f"{games / could_hide(ALPHA):.2g}")
    rare = f"rarer than 1 game in {rarity:,.0f}" if rarity >= 2 else "unusual"
    return (
        f"Something {rare} may not have come up. If it is extreme, a mean's interval does not allow for it."
    )


def assumptions_of(experiments: Sequence[Experiment]) -> Iterator[str]:
    first = experiments[0]
    lineups = {lineup_text(map(str, experiment.lineup)) for experiment in experiments}
    kinds = dict.fromkeys(player.strategy.name for experiment in experiments for player in experiment.lineup)
    who = lineups.pop() if len(lineups) == 1 else names.listed(kinds, "and")
    moving = ", taking every seating in turn" if first.seatings > 1 else ""
    yield f"The players are bots, and people may play otherwise: {who}{moving}."
    yield from start_assumptions(first)
    rulings = [name for name, option in first.game.options.items() if option.kind == "ruling"]
    fixed = [name for name in rulings if len({experiment.rules.get(name) for experiment in experiments}) == 1]
    if fixed:
        yield f"Unclear rules are read as: {changes_text({name: first.rules[name] for name in fixed})}."
    yield from dict.fromkeys(
        text for experiment in experiments for text in (*experiment.accounts, *experiment.assumptions)
    )


def lineup_text(strategies: Iterable[str]) -> str:
    """`planner and 3 × eager`."""
    runs = [(name, len(list(same))) for name, same in groupby(strategies)]
    return names.listed((name if count == 1 else f"{count} × {name}" for name, count in runs), "and")
