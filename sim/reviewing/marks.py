"""Leaving out of a review what its author has marked with `kit.by_design`."""

from collections.abc import Iterator, Sequence

from sim.engine.experiment import Experiment
from sim.engine.patterns import fits
from sim.loading.game import Game
from sim.results.finding import Finding
from sim.results.result import Result
from sim.reviewing.judgements import PartJudgement
from sim.studies.shared.design import marked_names
from sim.studies.shared.text import not_judged
from sim.text import names

MARKABLE_KINDS = ("seats", "roles", "draws", "difficulty", "stalls", "course")


def unmarked(game: Game, judgements: Sequence[PartJudgement]) -> list[PartJudgement]:
    """The studies of moves and cards have left theirs out already."""
    marked = marked_names(game)
    return [
        judgement
        for judgement in judgements
        if not (judgement.kind in MARKABLE_KINDS and judgement.kind in marked)
        and not (judgement.kind == "rulings" and judgement.name in marked)
    ]


def accounts(game: Game) -> Iterator[str]:
    if marked := marked_names(game):
        yield f"Not judged, since the game says that they are so by design: {names.listed(marked, 'and')}."


def stray_marks(baseline: Experiment, moves: Result | None) -> Iterator[Finding]:
    """A misspelt mark would otherwise do nothing, and say nothing."""
    if moves is None:
        return
    labels = set(moves.tables["losses"]["name"])
    rulings = [name for name, option in baseline.game.options.items() if option.kind == "ruling"]
    known = {*MARKABLE_KINDS, *rulings, *(card for table in baseline.card_names for card in table), *labels}
    known |= {part for label in labels for part in label.split(".")}
    for name in marked_names(baseline.game):
        if name not in known and not any(fits((label,), [name]) for label in labels):
            text = f"kit.by_design names {name!r}, which is no card, ruling or move that came up."
            yield not_judged(f"{text} {names.suggest(name, sorted(known))}".strip(), "check")
