"""Recording one game as frames of text and pictures, for the terminal and for reports."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from sim import kit, names
from sim.engine import telling
from sim.engine.experiment import Experiment
from sim.engine.playthrough import Playthrough
from sim.kit import views

_ENDINGS = {
    "draw": "The game is drawn",
    "loss": "The players lose together",
    "deadlock": "Deadlock: the game became impossible to finish",
    "timeout": "Timeout: the game was cut off",
}


def show_state(game: Playthrough, seat: int | None = None) -> str:
    """What `seat` sees, or with None everything."""
    if game.experiment.game.has("show_state"):
        return str(game.ask("show_state", seat))
    return telling.plain_text(game.experiment.game, game.state, seat)


def show_move(game: Playthrough, move: int) -> str:
    """A move that is about to be made."""
    return str(game.ask("show_move", move)) if game.experiment.game.has("show_move") else f"move {move}"


def show_ending(game: Playthrough) -> str:
    seats = [seat + 1 for seat in game.winners]
    if game.ending == "timeout" and game.state.turn < game.experiment.max_turns:
        moves = game.match.moves_in_turn
        return f"Timeout: turn {game.state.turn + 1:,} never ended, and was cut off after {moves:,} moves."
    if game.ending != "win":
        words = _ENDINGS[game.ending]
    elif game.experiment.game.cooperative:
        words = "The players win together"
    else:
        words = (
            f"Seat {seats[0]} wins"
            if len(seats) == 1
            else f"Seats {names.listed(seats, 'and')} share the win"
        )
    return f"{words} after {game.turns:,} turn{'s' * (game.turns != 1)}."


def make_move(game: Playthrough, move: int) -> str:
    """Make a move, and say what it was and which events it brought."""
    caption, before = f"Seat {game.state.seat + 1}: {show_move(game, move)}", game.events
    game.make(move)
    gained = [(name, count - before[name]) for name, count in game.events.items()]
    happened = ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in gained if count)
    return f"{caption} ({happened})" if happened else caption


def _moments(game: Playthrough) -> Iterator[dict[str, Any]]:
    yield {"turn": 0, "seat": None, "caption": "Set-up"}
    while not game.state.ending:
        game.legal()
        turn, seat = game.state.turn + 1, game.state.seat + 1
        yield {"turn": turn, "seat": seat, "caption": make_move(game, game.choose())}
    game.finish()


def _drawn(game: Playthrough, moment: dict[str, Any], pictures: bool) -> dict[str, Any]:
    picture = None
    if pictures and game.experiment.game.has("draw_state"):
        game.ask("draw_state", canvas := kit.Canvas())
        picture = {"width": canvas.width, "height": canvas.height, "shapes": canvas.shapes}
    return {**moment, "text": show_state(game), "picture": picture}


def frames(game: Playthrough, pictures: bool = False) -> Iterator[dict[str, Any]]:
    """The set-up and each move, as they happen, so that a game which fails is shown up to the failure."""
    for moment in _moments(game):
        yield _drawn(game, moment, pictures)


def record(
    experiment: Experiment,
    index: int,
    *,
    title: str = "",
    most_frames: int | None = None,
    pictures: bool = True,
) -> dict[str, Any]:
    """A game as plain data. Past `most_frames`, the middle is left out, and counted in `skipped`."""
    game = Playthrough(experiment, index)
    first: list[tuple[dict[str, Any], Any]] = []
    last: deque[tuple[dict[str, Any], Any]] = deque(maxlen=most_frames and most_frames // 2)
    count = 0
    for moment in _moments(game):
        count += 1
        early = most_frames is None or len(first) < most_frames - most_frames // 2
        (first if early else last).append((moment, views.raw(game.state).copy()))
    about = {
        "title": title,
        "index": index,
        "command": str(experiment.replay_command(index)),
        "players": [str(game.player(seat)) for seat in range(experiment.players)],
        "ending": show_ending(game),
        "turns": game.turns,
        "skipped": count - len(first) - len(last),
    }
    drawn = []
    for moment, state in (*first, *last):
        views.raw(game.state)[:] = state
        drawn.append(_drawn(game, moment, pictures))
    return {**about, "frames": drawn}
