"""Recording one game as frames of text and pictures, for the terminal and for reports.

| a frame's | is |
|---|---|
| `number`, `turn`, `seat`, `caption` | Which move it is. A frame that `opens` a turn has no move. |
| `steps` | The pictures that the game asked for in the middle of the move, each with what it `told` first. |
| `told` | The lines that it told after those. |
| `text`, `picture` | The table after the move. With no `show_state`, the text is only what has changed, |
| `rows` | and then a recording for a page has all of it here, as a table. |
| `scores`, `events` | Only for a page: each seat's score after the move, and the events that it brought. |
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from sim import kit
from sim.engine.experiment import Experiment
from sim.errors import GameError
from sim.kit import narration, views
from sim.replaying import state_table, state_text
from sim.replaying.lines import LineGame, line_command
from sim.replaying.playthrough import Playthrough
from sim.replaying.roster import Roster
from sim.replaying.stuck_games import stuck_turn_of, what_repeats
from sim.results.frames import worth_keeping
from sim.text import names

Frame = dict[str, Any]
MOST_STEPS = 40  # Pictures in the middle of one move.
_ENDINGS = {
    "draw": "The game is drawn",
    "loss": "The players lose together",
    "deadlock": "Deadlock: the game became impossible to finish",
    "timeout": "Timeout: the game was cut off",
}


def show_state(game: Playthrough, seat: int | None = None, roster: Roster | None = None) -> str:
    """What `seat` sees, or with None everything."""
    if game.experiment.game.has("show_state"):
        return str(game.ask("show_state", seat))
    return state_text.plain_text(game.experiment.game, game.state, seat, roster)


def show_move(game: Playthrough, move: int, state: Any = None) -> str:
    """A move that is about to be made."""
    if game.experiment.game.has("show_move"):
        return str(game.ask_about(move, "show_move", state))
    return game.name_of(move, state) or f"move {move}"


def show_ending(game: Playthrough) -> str:
    seats = [seat + 1 for seat in game.winners]
    if game.ending == "timeout" and game.state.turn < game.experiment.max_turns:
        moves = game.match.moves_in_turn
        return f"Timeout: turn {game.state.turn + 1:,} never ended, and was cut off after {moves:,} moves."
    if game.stuck_among:
        return f"Deadlock: {what_repeats(game)}"
    if not game.ending:
        return f"The line stops here, after {game.turns:,} turn{'s' * (game.turns != 1)}."
    if game.ending != "win":
        words = _ENDINGS[game.ending]
    elif game.experiment.game.cooperative:
        words = "The players win together"
    elif team := _winning_team(game):
        words = f"The {team} team ({'seats' if seats[1:] else 'seat'} {names.listed(seats, 'and')}) wins"
    else:
        words = (
            f"Seat {seats[0]} wins"
            if len(seats) == 1
            else f"Seats {names.listed(seats, 'and')} share the win"
        )
    return f"{words} after {game.turns:,} turn{'s' * (game.turns != 1)}."


def _winning_team(game: Playthrough) -> str:
    """The team, or the role that several seats have, whose seats are just the winners."""
    rulebook, winners = game.experiment.game, game.winners
    roles = [str(game.state.role[seat]) for seat in range(game.state.players)] if rulebook.roles else []
    teams = {**rulebook.teams, **{role: (role,) for role in roles if roles.count(role) > 1}}
    seats_of = {team: [seat for seat, role in enumerate(roles) if role in own] for team, own in teams.items()}
    return next((team for team, seats in seats_of.items() if seats == winners), "")


def make_move(
    game: Playthrough, move: int | None, roster: Roster | None = None, shows_role: bool = False
) -> str:
    """Make a move, or with None open the next turn. Say what it was, and which events it brought."""
    seat, before = str(game.state.seat + 1), game.events
    if shows_role and game.experiment.game.roles and move is not None:
        seat += f" ({game.state.role[game.state.seat]})"
    if move is None:
        caption, notes = f"Seat {seat}'s turn begins", []
        game.open_turn()
    else:
        caption, notes = f"Seat {seat}: {show_move(game, move)}", ["in secret"] if game.state._secret else []
        caption += roster.note_on(game.state, move) if roster else ""
        game.make(move)
    gained = [(name, count - before[name]) for name, count in game.events.items()]
    notes += [name if count == 1 else f"{name} ×{count}" for name, count in gained if count]
    return f"{caption} ({', '.join(notes)})" if notes else caption


class Viewing:
    """One game, as someone who sees everything would watch it."""

    def __init__(
        self,
        experiment: Experiment,
        index: int,
        pictures: bool = False,
        stuck_turn: int = 0,
        line: str | None = None,
    ) -> None:
        """With a `line`, that is followed in place of the game with this index."""
        self.rulebook, self.pictures = experiment.game, pictures
        # Each comes with the state and its fields, if it was to be shown.
        self._heard: list[tuple[narration.Told, Any, Any]] = []
        self._roster = Roster()
        self._fields: Any = None  # As they were last shown, in a game with no `show_state`.
        self.game = (
            LineGame(experiment, line, self._hear)
            if line is not None
            else Playthrough(experiment, index, stepwise=True, listener=self._hear, stuck_turn=stuck_turn)
        )

    def _hear(self, told: narration.Told, state: Any) -> None:
        # The fields are read now, since the objects of a copy would be new to the roster.
        shown = (views.clone(state), self._shown_fields(state)) if told.show else (None, None)
        self._heard.append((told, shown[0], shown[1]))

    def frames(
        self, moves: Sequence[int | None] | None = None, wanted: Collection[int] | None = None
    ) -> Iterator[Frame]:
        """The set-up and each move, as they happen, so that a game which fails is shown up to the failure.

        If the `moves` are known, only the frames that are `wanted` need be made.
        """
        game = self.game
        yield self._frame({"number": 0, "turn": 0, "seat": None, "caption": "Set-up"})
        for number, move in enumerate(_moves_of(game) if moves is None else moves, 1):
            if wanted is not None and number not in wanted:
                game.listener = self._fields = None
                _make(game, move)
                continue
            game.listener, self._fields = self._hear, self._fields or self._shown_fields(game.state)
            turn, seat = 0 if game.is_setting_up else game.state.turn + 1, game.state.seat + 1
            before = views.clone(game.state) if move is None else None
            events, caption = game.events, make_move(game, move, self._roster, self.pictures)
            frame = self._frame({"number": number, "turn": turn, "seat": seat, "caption": caption})
            if self.pictures and game.events != events:
                frame["events"] = [name for name, count in game.events.items() if count > events[name]]
            if before is None or frame["told"] or frame["steps"] or game.ending or self._has_changed(before):
                yield frame if before is None else {**frame, "opens": True}
        game.finish()

    def _has_changed(self, before: Any) -> bool:
        was, now = (
            state_text.shown_fields(self.rulebook, state, None) for state in (before, self.game.state)
        )
        return was != now

    def _shown_fields(self, state: Any) -> Any:
        if self.rulebook.has("show_state"):
            return None
        return state_text.shown_fields(self.rulebook, state, None, self._roster)

    def _frame(self, frame: Frame) -> Frame:
        steps: list[Frame] = []
        lines, marks = [], []
        for told, state, fields in self._heard:
            lines += [told.text] if told.text else []
            marks += [] if told.mark is None else [told.mark]
            if state is not None and len(steps) < MOST_STEPS:
                steps.append({"told": lines, **self._table(state, fields, marks)})
                lines, marks = [], []
        self._heard.clear()
        table = self._table(self.game.state, self._shown_fields(self.game.state), marks)
        return {**frame, "steps": steps, "told": lines, **table, **self._scores()}

    def _scores(self) -> Frame:
        if self.pictures and self.rulebook.has("score"):
            # The engine never asks in the middle of a turn, so a game's `score` need not work then.
            with suppress(GameError):
                return {
                    "scores": [float(self.game.ask("score", seat)) for seat in range(self.game.state.players)]
                }
        return {}

    def _table(self, state: Any, fields: Any, marks: list[Any]) -> Frame:
        table: Frame = {"picture": None, "marked": True} if marks else {"picture": None}
        with narration.marking(marks):
            if self.pictures and self.rulebook.has("draw_state"):
                self.game.ask("draw_state", canvas := kit.Canvas(), state=state)
                table["picture"] = {"width": canvas.width, "height": canvas.height, "shapes": canvas.shapes}
            if self.rulebook.has("show_state"):
                return {**table, "text": str(self.game.ask("show_state", None, state=state))}
        before, self._fields = self._fields, fields
        if not self.pictures or table["picture"]:
            text = state_text.in_full(fields) if before is None else state_text.changes(before, fields)
            return {**table, "text": text}
        text = "" if before is None else state_text.changes(before, fields)
        return {**table, "text": text, "rows": state_table.rows_of(fields)}


def _moves_of(game: Playthrough) -> Iterator[int | None]:
    """Each is to be made before the next is asked for. None opens a turn."""
    while not game.is_over:
        if game.is_between_turns:
            yield None
        else:
            game.legal()
            yield game.choose()


def _make(game: Playthrough, move: int | None) -> None:
    if move is None:
        game.open_turn()
    else:
        game.make(move)


def _played(game: Playthrough) -> tuple[Playthrough, list[int | None], list[int]]:
    """The game at its end, its moves, and the number of the last frame of each turn."""
    moves, turn_ends = [], {}
    for move in _moves_of(game):
        moves.append(move)
        turn_ends[game.state.turn] = len(moves)
        _make(game, move)
    return game, moves, list(turn_ends.values())


def record(
    experiment: Experiment,
    index: int,
    *,
    title: str = "",
    most_frames: int | None = None,
    pictures: bool = True,
    parting: int | None = None,
    line: str | None = None,
) -> dict[str, Any]:
    """A game as plain data. Past `most_frames`, moves are left out, and counted in `skipped`.

    A frame that follows some has a count of its own. Those near the frame numbered `parting` are kept.
    """
    stuck_turn = 0
    game, moves, turn_ends = _played(
        LineGame(experiment, line) if line else Playthrough(experiment, index, stepwise=True)
    )
    if game.stuck_among and not line and (stuck_turn := stuck_turn_of(experiment, index)):
        game, moves, turn_ends = _played(Playthrough(experiment, index, stepwise=True, stuck_turn=stuck_turn))
    kept = worth_keeping(range(len(moves) + 1), most_frames or len(moves) + 1, parting, turn_ends)
    frames = list(Viewing(experiment, index, pictures, stuck_turn, line).frames(moves, kept))
    left_out = {number for number, move in enumerate(moves, 1) if move is not None} - kept
    for earlier, frame in pairwise(frames):
        if skipped := len(left_out.intersection(range(earlier["number"], frame["number"]))):
            frame["skipped"] = skipped
    return {
        "title": title,
        "index": index,
        "command": str(line_command(experiment, line) if line else experiment.replay_command(index)),
        "players": [game.name_in_seat(seat) for seat in range(experiment.players)],
        "ending": show_ending(game),
        "turns": game.turns,
        "skipped": len(left_out),
        "frames": frames,
    }
