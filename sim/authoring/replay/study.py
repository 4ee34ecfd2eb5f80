"""What happened, move by move, in one game of a run? And where does it go otherwise under other rules?"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import islice, zip_longest
from typing import Any, Unpack

import pandas as pd
from rich.cells import cell_len, set_cell_size

from sim.authoring.replay.result import FrameRecord, NarratedStep, ReplayFacts, ReplayReading
from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.observers.block import MOST_GAMES
from sim.replaying.divergence import parting_of
from sim.replaying.lines import line_command, table_of
from sim.replaying.recording import Frame, Viewing, record, show_ending
from sim.replaying.stuck_games import stuck_turn_of
from sim.results.answer import Line, Passage
from sim.results.estimate import ESTIMATE
from sim.results.finding import Finding
from sim.results.result import Result
from sim.results.wording import changes_text
from sim.solving.solution import LineOfPlay
from sim.studies.shared.examples import MOST_FRAMES_ALONE, Example, both_ways, example_game, readings_of
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import DEFAULT_GAME, Pairs, StudyKeywords, read_pairs
from sim.studies.shared.study import Study
from sim.studies.shared.vary import settled
from sim.system.threads import interruptibly
from sim.text.terminal import printable
from sim.text.values import Domain, Value

FRAME = ["turn", "seat", "caption", "text"]
PATIENCE = 5.0  # Seconds. A game that seems to hang when it is played unseen is shown at once.
MOVES_BESIDE = 2  # This many moves are shown side by side, from where the games diverge.
PIPE_COLUMNS, NARROWEST, DIVIDER = 160, 30, " │ "


class Replay(Result[ReplayFacts]):
    """A result that is one game. `about` has its `index`, `seats`, `turns`, `ending` and `frames`."""

    def to_dict(self) -> dict[str, Any]:
        return self.about | {"command": self.command, "version": self.version}

    def to_frame(self) -> pd.DataFrame:
        games = [(reading.name, reading.frames) for reading in self.facts.readings] or [
            ("", self.facts.frames)
        ]
        rows = [
            vars(frame)
            | {"told": "\n".join(line for step in frame.all_steps for line in step["told"]), "reading": name}
            for name, frames in games
            for frame in frames
        ]
        columns = [*FRAME, "told", *(["reading"] if self.facts.readings else [])]
        return pd.DataFrame(rows, columns=columns).astype({"seat": "Int64"})

    def parts(self) -> Iterator[Passage]:
        yield from _opening(self.facts)
        if self.facts.readings:
            yield from _parting(self.facts)
        else:
            for frame in self.facts.frames:
                yield from _frame(frame)
        yield from self._closing()

    def _closing(self) -> Iterator[Passage]:
        for game in self.facts.readings:
            yield Line()
            yield Line(f"With {game.name}: {game.ending} See it all with:", "heading")
            yield Line(f"  {game.command}", "command")
        if not self.facts.readings:
            yield from (Line(), Line(self.facts.ending, "heading"))
        yield from (
            Line(finding.text, finding.level) for finding in self.findings if finding.topic == "learned"
        )
        yield from (Line(assumption, "aside") for assumption in self.assumptions)


def _opening(facts: ReplayFacts) -> Iterator[Passage]:
    if facts.line:
        yield Line(f"{facts.game}: a line of play", "heading")
        return
    yield Line(f"{facts.game}: game {facts.index} of seed {facts.seed}", "heading")
    yield Line(", ".join(f"Seat {seat}: {player}" for seat, player in enumerate(facts.seats, 1)))


def _heading(frame: FrameRecord) -> str:
    return f"Turn {frame.turn}. {frame.caption}" if frame.turn else frame.caption


def _frame(frame: FrameRecord) -> Iterator[Line]:
    yield from (Line(), Line(_heading(frame), "heading"))
    for step in frame.all_steps:
        yield from _step(step)


def _step(step: NarratedStep) -> Iterator[Line]:
    yield from (Line(f"- {line}") for line in step["told"])
    if step["text"]:
        yield Line(step["text"], "drawing")


def _parting(facts: ReplayFacts) -> Iterator[Line]:
    if facts.parts_at is None:
        yield from (Line(), Line(_verdict(facts), "heading"))
        return
    if shared := [frame for frame in facts.frames if frame.number < facts.parts_at]:
        last = shared[-1]
        yield from (Line(), Line(f"Both games are alike up to here. {_heading(last)}", "heading"))
        yield from _step({"told": [], "text": last.text})
    yield from (Line(), Line(_verdict(facts), "warning"))
    rows = [[[f"With {game.name}"] for game in facts.readings]]
    onward = [[frame for frame in game.frames if frame.number >= facts.parts_at] for game in facts.readings]
    for pair in islice(zip_longest(*onward), MOVES_BESIDE):
        rows.append([["", _heading(frame) if frame else "The game is over."] for frame in pair])
        for steps in zip_longest(*(frame.all_steps if frame else [] for frame in pair)):
            shown = [list(_step(step)) if step else [] for step in steps]
            for style in ("", "drawing"):
                rows.append([[line.text for line in lines if line.style == style] for lines in shown])
    yield Line(_side_by_side(rows), "drawing")


def _verdict(facts: ReplayFacts) -> str:
    if facts.parts_at is None:
        return "This game goes the same way under both."
    turn = next((frame.turn for frame in facts.frames if frame.number >= facts.parts_at), facts.turns)
    return f"They part in turn {turn:,}." if turn else "They part in the set-up."


def _side_by_side(rows: Sequence[Sequence[Sequence[str]]]) -> str:
    """Each row has some texts for either side. A line too wide for its column is folded."""
    sides = [[printable("\n".join(texts)).splitlines() for texts in row] for row in rows]
    room = (shutil.get_terminal_size((PIPE_COLUMNS, 0)).columns - len(DIVIDER)) // 2
    width = min(max(room, NARROWEST), max(cell_len(line) for row in sides for side in row for line in side))
    lines = [
        f"{set_cell_size(left, width)}{DIVIDER}{right}".rstrip()
        for row in sides
        for pair in zip_longest(*(_notes_below(side, width) for side in row), fillvalue="")
        for left, right in zip_longest(*(_folded(line, width) for line in pair), fillvalue="")
    ]
    return "\n".join(lines)


def _notes_below(lines: Sequence[str], width: int) -> list[str]:
    """What stands after a gap, to the right of a drawing that is too wide, goes under it."""
    cuts = [line.rfind("  ", width // 2, width) if cell_len(line) > width else -1 for line in lines]
    kept = [line[:cut] if cut > 0 else line for line, cut in zip(lines, cuts, strict=True)]
    return kept + [line[cut:].strip() for line, cut in zip(lines, cuts, strict=True) if cut > 0]


def _folded(line: str, width: int) -> Iterator[str]:
    while cell_len(line) > width:
        fits = max(place for place in range(width + 1) if cell_len(line[:place]) <= width)
        cut = line.rfind(" ", fits // 2, fits + 1) + 1 or fits
        yield line[:cut].rstrip()
        line = f"  {line[cut:]}"
    yield line


def replay(
    game: AnyGame = DEFAULT_GAME,
    *,
    index: int | str | None = None,
    changes: Pairs = None,
    line: str | None = None,
    live: Callable[[Iterable[Passage]], object] | None = None,
    **settings: Unpack[StudyKeywords],
) -> Replay:
    """Game `index`, from 0, of the run with this `seed` and these settings.

    `changes` is --with: the same game is played with them too, and is shown from where the two part.
    `line` is a game that `solve` gave by its moves and rolls, and takes the place of `seed` and `index`.
    `live` is handed each move as it is made, so that a game which fails or hangs can be followed that far.
    """
    show = live or (lambda parts: None)
    if line is not None:
        if index is not None or changes:
            raise BadInput("--line gives a whole game, so it cannot go with --index or --with.")
        return _replay_line(Planner(game, {**settings, "seed": 0}), str(line), show)
    planner = Planner(game, settings)
    experiments = [planner.plan()]
    if index is None or planner.settings.seed is None:
        raise BadInput("replay needs the --seed of a run, and the --index of one of its games, from 0.")
    number = int(Domain(int, 0, MOST_GAMES - 1).read(index, "--index"))
    if wanted := read_pairs(changes, "--with", planner.game):
        experiments.append(planner.plan({"players": experiments[0].players, **wanted}))
        wanted = settled(experiments[1], wanted)
    with Study(
        "replay", planner, experiments, {"--index": number, **({"--with": wanted} if wanted else {})}
    ) as study:
        experiment, *others = map(study.seeded, experiments)
        # A thread of ours has a stack that is large enough for the deepest calls that a game may make.
        viewing = interruptibly(lambda: _viewing(experiment, number))
        seats = [str(viewing.game.player(seat)) for seat in range(experiment.players)]
        facts = ReplayFacts(**vars(study.facts(experiment, 1)), index=number, frames=[], seats=seats)
        show(_opening(facts))
        interruptibly(lambda: _follow(viewing, facts, (lambda parts: None) if others else show))
        example, command = (
            Example(experiment, number, f"Game {number}", most_frames=MOST_FRAMES_ALONE),
            experiment.replay_command(number),
        )
        if others:
            _put_beside(facts, experiment, others[0], wanted)
            show(_parting(facts))
            example = both_ways(experiment, others[0], wanted, number, changes_text(wanted))
            command = example_game(experiment, number, wanted).command
        findings = [Finding(_verdict(facts) if others else facts.ending, "fine", "replay")]
        rows = pd.DataFrame(columns=["metric", *ESTIMATE])
        result = study.finish(facts, rows, findings, {}, examples=[example], command=command)
    return _closed(result, show)


def _replay_line(planner: Planner, line: str, show: Callable[[Iterable[Passage]], object]) -> Replay:
    """No strategy is asked for a move, so -s matters only for the options that are a player's own."""
    planned = planner.plan(fixed_seats=True)
    experiment = table_of(planned, LineOfPlay(0, ()))
    with Study("replay", planner, [experiment], {"--line": line}) as study:
        viewing = interruptibly(lambda: Viewing(experiment, 0, line=line))
        facts = ReplayFacts(**vars(study.facts(experiment, 1)), line=line)
        facts.strategies = []
        show(_opening(facts))
        interruptibly(lambda: _follow(viewing, facts, show))
        rows, command = pd.DataFrame(columns=["metric", *ESTIMATE]), line_command(experiment, line)
        result = Result.of("replay", facts, rows, command, findings=[Finding(facts.ending, "fine", "replay")])
        result.recorder = lambda: [
            record(experiment, 0, title="The line", most_frames=MOST_FRAMES_ALONE, line=line)
        ]
        if planner.settings.out is not None:
            study.session.claim([experiment])
            result.try_recording_replays()
        return _closed(study.session.finish(result), show)


def _follow(viewing: Viewing, facts: ReplayFacts, show: Callable[[Iterable[Passage]], object]) -> None:
    for frame in viewing.frames():
        facts.frames.append(_without_pictures(frame))
        show(_frame(facts.frames[-1]))
    facts.turns, facts.ending = viewing.game.turns, show_ending(viewing.game)


def _closed(result: Result[ReplayFacts], show: Callable[[Iterable[Passage]], object]) -> Replay:
    replayed = Replay(**{member.name: getattr(result, member.name) for member in fields(result)})
    show(replayed._closing())
    return replayed


def _viewing(experiment: Experiment, index: int) -> Viewing:
    """To end a stuck game where a run does, it is played once unseen. That would confuse a debugger."""
    stuck_turn = stuck_turn_of(experiment, index, PATIENCE) if experiment.jit else 0
    return Viewing(experiment, index, stuck_turn=stuck_turn)


def _without_pictures(frame: Frame) -> FrameRecord:
    steps = [NarratedStep(told=step["told"], text=step["text"]) for step in frame["steps"]]
    return FrameRecord(**{name: frame[name] for name in (*FRAME, "number", "told")}, steps=steps)


def _put_beside(
    facts: ReplayFacts, before: Experiment, after: Experiment, changes: Mapping[str, Value]
) -> None:
    other = _viewing(after, facts.index)
    frames = list(map(_without_pictures, other.frames()))
    games = (before, facts.frames, facts.ending), (after, frames, show_ending(other.game))
    facts.parts_at = parting_of(before, after, facts.index)
    facts.readings = [
        ReplayReading(name, experiment.replay_command(facts.index), ending, frames)
        for name, (experiment, frames, ending) in zip(readings_of(before, changes), games, strict=True)
    ]
