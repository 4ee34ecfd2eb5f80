"""The games that a result shows move by move."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sim.engine.experiment import Experiment
from sim.observers.block import play_block
from sim.replaying.divergence import parting_command, parting_of
from sim.replaying.recording import record
from sim.results.finding import GRAVE, Finding
from sim.results.tally import Tally
from sim.results.wording import changes_text
from sim.studies.shared.planning import usual_games
from sim.text import names
from sim.text.commands import Command

UNFINISHED_TITLES = {"end.deadlock": "A deadlock", "end.timeout": "A timeout"}
MOST_FRAMES = 200
MOST_FRAMES_BESIDE = 40  # Of each of two games that are shown side by side.


class Beside(NamedTuple):
    """The same game, played another way."""

    experiment: Experiment
    names: tuple[str, str]  # Of both ways.
    command: str  # It shows the two.


class Example(NamedTuple):
    experiment: Experiment
    game: int | None  # Its index. None stands for a game of about `turns` turns.
    title: str
    turns: float = 0
    among: int = 0  # How many of the first games to look through for it.
    beside: Beside | None = None


def typical(experiment: Experiment, title: str, turns: float, games: int) -> Example:
    return Example(experiment, None, title, turns, among=min(games, 1 + usual_games([experiment]) // 500))


def both_ways(
    before: Experiment, after: Experiment, changes: Mapping[str, Any], index: int, title: str
) -> Example:
    command = str(parting_command(before, changes, index))
    return Example(before, index, title, beside=Beside(after, readings_of(before, changes), command))


def unfinished_games(
    played: Iterable[tuple[Experiment, Tally, str]], findings: Iterable[Finding]
) -> Iterator[Example]:
    """Those that the findings point to. Each experiment comes with words for what is special about it."""
    wanted = {finding.command for finding in findings}
    for experiment, tally, words in played:
        for ending, title in UNFINISHED_TITLES.items():
            for index in tally.examples.get(ending, ())[:1]:
                if (command := str(experiment.replay_command(index))) in wanted:
                    wanted.remove(command)
                    yield Example(experiment, index, f"{title} with {words}")


def games_behind(
    findings: Iterable[Finding], played: Sequence[Experiment], shown: Iterable[Example]
) -> Iterator[Example]:
    """The game that each grave finding tells the reader to replay, unless it is `shown` already."""
    known = {
        each.experiment.replay_command(each.game)
        for each in shown
        if each.game is not None and not each.beside
    }
    for command in dict.fromkeys(Command.parse(each.command) for each in findings if each.level in GRAVE):
        match command.words:
            case ["simulate", "replay", *flags, "--index", index] if (
                command not in known and "--with" not in flags
            ):
                if experiment := next((each for each in played if each.flags() == flags), None):
                    title = f"Unfinished game {int(index):,}{_special(experiment, played)}"
                    yield Example(experiment, int(index), title)


def _special(experiment: Experiment, others: Sequence[Experiment]) -> str:
    """What tells it from the others of its study."""
    rules = {
        name: value
        for name, value in experiment.changed.items()
        if any(each.rules.get(name) != value for each in others)
    }
    if any(each.players != experiment.players for each in others):
        rules["players"] = experiment.players
    words = [changes_text(rules)] if rules else []
    if any(set(each.lineup) != set(experiment.lineup) for each in others):
        words += dict.fromkeys(map(str, experiment.lineup))
    return f", with {names.listed(words, 'and')}" if words else ""


def readings_of(before: Experiment, changes: Mapping[str, Any]) -> tuple[str, str]:
    """Names for the rules before and after the changes."""
    known = {"players": before.players, **before.rules}
    usual = changes_text({name: known[name] for name in changes}) if changes.keys() <= known.keys() else ""
    return usual or "no change", changes_text(changes)


def record_all(examples: Iterable[Example]) -> list[dict[str, Any]]:
    return [replay for example in examples for replay in _recorded(example)]


def _recorded(example: Example) -> Iterator[dict[str, Any]]:
    """Of two that are shown side by side, the second says `beside`, with the command that shows both."""
    before, index, title, beside = example.experiment, _index(example), example.title, example.beside
    if beside is None:
        yield record(before, index, title=title, most_frames=MOST_FRAMES)
        return
    parting = parting_of(before, beside.experiment, index)
    marks: list[dict[str, Any]] = [{}, {"beside": beside.command}]
    for experiment, name, mark in zip((before, beside.experiment), beside.names, marks, strict=True):
        replay = record(experiment, index, title=title, most_frames=MOST_FRAMES_BESIDE, parting=parting)
        yield {**replay, "reading": name, "parts_at": parting, **mark}


def _index(example: Example) -> int:
    if example.game is not None:
        return example.game
    return int(abs(play_block(example.experiment, 0, example.among).turns - example.turns).argmin())
