"""The games that a result shows move by move."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.engine.experiment import Experiment
from sim.observers.block import play_block
from sim.replaying.divergence import parting_of
from sim.replaying.recording import record
from sim.results.finding import GRAVE, ExampleGame, Finding
from sim.results.tally import Tally
from sim.results.wording import changes_text
from sim.studies.shared.planning import usual_games
from sim.text import names
from sim.text.commands import Command, typed
from sim.text.values import Value

UNFINISHED_TITLES = {"end.deadlock": "A deadlock", "end.timeout": "A timeout"}
MOST_FRAMES = 200
MOST_FRAMES_OF_A_TYPICAL_GAME = 600  # This is the game that a reader watches from end to end.
MOST_FRAMES_ALONE = 5000  # For a game that has a page to itself.
MOST_FRAMES_BESIDE = 40  # The frames kept of each of two games that are shown side by side.


class Beside(NamedTuple):
    """The same game, played another way."""

    experiment: Experiment
    names: tuple[str, str]  # A name for each of the two ways.
    command: Command  # This replays the two side by side.


class Example(NamedTuple):
    experiment: Experiment
    game: int | None  # Its index. None stands for a game of about `turns` turns.
    title: str
    turns: float = 0
    among: int = 0  # How many of the first games to look through for it.
    beside: Beside | None = None
    most_frames: int = MOST_FRAMES


def example_game(
    experiment: Experiment, index: int, changes: Mapping[str, Value] | None = None
) -> ExampleGame:
    """A game for a finding to cite. With `changes`, the same game under those is shown beside it."""
    return ExampleGame(tuple(experiment.flags()), index, tuple(typed({"--with": changes})))


def typical(experiment: Experiment, title: str, turns: float, games: int) -> Example:
    among = min(games, 1 + usual_games([experiment]) // 500)
    return Example(experiment, None, title, turns, among, most_frames=MOST_FRAMES_OF_A_TYPICAL_GAME)


def both_ways(
    before: Experiment, after: Experiment, changes: Mapping[str, Value], index: int, title: str
) -> Example:
    command = example_game(before, index, changes).command
    return Example(before, index, title, beside=Beside(after, readings_of(before, changes), command))


def unfinished_games(
    played: Iterable[tuple[Experiment, Tally, str]], findings: Iterable[Finding]
) -> Iterator[Example]:
    """The unfinished games that findings cite. Each experiment comes with words that describe it."""
    wanted = {finding.example for finding in findings}
    for experiment, tally, words in played:
        for ending, title in UNFINISHED_TITLES.items():
            for index in tally.examples.get(ending, ())[:1]:
                if (game := example_game(experiment, index)) in wanted:
                    wanted.remove(game)
                    yield Example(experiment, index, f"{title} with {words}")


def games_behind(
    findings: Iterable[Finding], played: Sequence[Experiment], shown: Iterable[Example]
) -> Iterator[Example]:
    """The game that each grave finding tells the reader to replay, unless it is `shown` already."""
    known = {
        example_game(one.experiment, one.game) for one in shown if one.game is not None and not one.beside
    }
    for game in dict.fromkeys(finding.example for finding in findings if finding.level in GRAVE):
        if game and game not in known and not game.changes:
            if experiment := next((one for one in played if tuple(one.flags()) == game.flags), None):
                yield Example(
                    experiment, game.index, f"Unfinished game {game.index:,}{_special(experiment, played)}"
                )


def _special(experiment: Experiment, others: Sequence[Experiment]) -> str:
    """Words for how an experiment differs from the others of its study."""
    rules = {
        name: value
        for name, value in experiment.changed.items()
        if any(other.rules.get(name) != value for other in others)
    }
    if any(other.players != experiment.players for other in others):
        rules["players"] = experiment.players
    words = [changes_text(rules)] if rules else []
    if any(set(other.lineup) != set(experiment.lineup) for other in others):
        words += dict.fromkeys(map(str, experiment.lineup))
    return f", with {names.listed(words, 'and')}" if words else ""


def readings_of(before: Experiment, changes: Mapping[str, Value]) -> tuple[str, str]:
    """Names for the rules before and after the changes."""
    known = {"players": before.players, **before.rules}
    usual = changes_text({name: known[name] for name in changes}) if changes.keys() <= known.keys() else ""
    return usual or "no change", changes_text(changes)


def record_all(examples: Iterable[Example]) -> list[dict[str, Any]]:
    return [replay for example in examples for replay in _recorded(example)]


def commands_of(examples: Iterable[Example], replays: Sequence[Mapping[str, Any]]) -> Iterator[Command]:
    """Every command that these recordings of the examples may hold."""
    for example in examples:
        yield from (example.experiment.replay_command(replay["index"]) for replay in replays)
        if example.beside and example.game is not None:
            yield from (example.beside.command, example.beside.experiment.replay_command(example.game))


def _recorded(example: Example) -> Iterator[dict[str, Any]]:
    """Its replays. Of two that go side by side, the second has `beside`: the command for both."""
    before, index, title, beside = example.experiment, _index(example), example.title, example.beside
    if beside is None:
        yield record(before, index, title=title, most_frames=example.most_frames)
        return
    parting = parting_of(before, beside.experiment, index)
    marks: list[dict[str, Any]] = [{}, {"beside": str(beside.command)}]
    for experiment, name, mark in zip((before, beside.experiment), beside.names, marks, strict=True):
        replay = record(experiment, index, title=title, most_frames=MOST_FRAMES_BESIDE, parting=parting)
        yield {**replay, "reading": name, "parts_at": parting, **mark}


def _index(example: Example) -> int:
    if example.game is not None:
        return example.game
    # A typical game ends as most do, and has the events that most have. Its length comes after those.
    block = play_block(example.experiment, 0, example.among, rows=True)
    rows = block.rows or {}
    traits = [rows["ending"], *(rows[f"count.{event}"] > 0 for event in example.experiment.game.events)]
    oddities = sum(trait != Counter(trait.tolist()).most_common(1)[0][0] for trait in traits)
    return int(np.lexsort((abs(block.turns - example.turns), oddities))[0])
