"""How many games match, and how to see some."""

from collections.abc import Iterator

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimates
from sim.results.finding import Evidence, Finding
from sim.results.metrics import UNFINISHED
from sim.results.wording import counted, figure, rarity
from sim.runner.total import Total
from sim.studies.shared.conditions import MATCHED
from sim.studies.shared.examples import example_game
from sim.studies.shared.study import sample_of
from sim.studies.shared.text import SEE_ONE, how_many, occurrence, unfinished


def findings(
    experiment: Experiment, condition: str, played: Total, estimates: Estimates
) -> Iterator[Finding]:
    share, matching = estimates[MATCHED.name], played.matching
    if matching is None:
        text = f"No game in {played.games:,} meets “{condition}”: the chance is under {rarity(share.high)}."
        yield Finding(text, "fine", "matched").on("described", Evidence(MATCHED.name, share))
        return
    first, *others = (example_game(experiment, index) for index in played.matches)
    meet = "meets" if matching.games == 1 else "meet"
    text = f"{how_many(matching.games, played.games, share)} {meet} “{condition}”."
    yield (
        Finding(text, "fine", "matched").on("occurred", Evidence(MATCHED.name, share)).showing(first, SEE_ONE)
    )
    for number, game in enumerate(others, 2):
        yield Finding(f"Match {number} of {matching.games:,}.", "fine", "matched").showing(
            game, "; see it with:"
        )
    if 1 < matching.games < played.games:
        cut = "at least " if matching.total("end.timeout") else ""
        lengths = (
            figure(side["turns.mean"], "turns")
            for side in (estimates, sample_of(experiment, played.tallies[0]).estimates())
        )
        yield Finding(
            "They last {}{} turns on average, and all games {}.".format(cut, *lengths), "fine", "length"
        ).on("described", Evidence("turns.mean", estimates["turns.mean"]))
    for ending in UNFINISHED:
        if count := matching.total(ending):
            happened = unfinished(ending, experiment.max_turns, matching)
            text = f"Of those that match, {counted(count, 'game')} {happened}."
            yield occurrence(text, ending, estimates[ending], None)
