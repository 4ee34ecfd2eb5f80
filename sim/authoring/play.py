"""Is this file really my game? A person takes one seat, and bots take the rest."""

import shutil
from collections.abc import Callable
from typing import Unpack

from sim.authoring.seat import SeatView
from sim.errors import BadInput
from sim.observers.block import prepare
from sim.replaying.playthrough import Playthrough
from sim.replaying.recording import show_ending, show_move
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.players import doubts_of_learners
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords
from sim.studies.shared.study import Study
from sim.system.threads import interruptibly
from sim.text import names
from sim.text.terminal import printable
from sim.text.values import Domain

LEAVE = ("q", "quit", "exit")
LEAK = "show_state shows this seat something hidden, so the fields are listed instead. See: simulate check"


def play(
    game: AnyGame = DEFAULT_GAME,
    *,
    seat: int | str | None = None,
    ask: Callable[[str], str] | None = None,
    **settings: Unpack[StudyKeywords],
) -> None:
    """Play one game by hand from `seat`, counted from 1. `strategies` are the bots', in seat order."""
    planner = Planner(game, settings)
    bots, usual = planner.settings.strategies, planner.plan(strategies=None)
    yours = int(Domain(int, 1, usual.players).read(1 if seat is None else seat, "--seat")) - 1
    if len(bots) >= usual.players:
        raise BadInput(f"a table of {usual.players} has room for you and {usual.players - 1}. Give fewer -s.")
    lineup = [*bots, *[bots[-1] if bots else str(usual.lineup[0])] * usual.players][: usual.players - 1]
    lineup.insert(yours, "random")  # It only keeps the seat, and is never asked.
    experiment = planner.plan(strategies=lineup, fixed_seats=True)
    with Study("play", planner, [experiment]) as study:
        experiment = study.seeded(experiment)
    interruptibly(lambda: prepare(experiment, study.settings.watcher.compiling))

    person = SeatView(experiment, yours)
    played, lineup[yours] = person.game, "you"
    _say(f"{study.game.name}, seed {experiment.seed}. Type a move's number or its words, or q to leave.")
    _say(", ".join(f"Seat {number}: {who}" for number, who in enumerate(lineup, 1)))
    for assumption in (*experiment.assumptions, *(doubt.text for doubt in doubts_of_learners([experiment]))):
        _say(assumption)
    if _play_out(played, person, ask or input):
        _say(show_ending(played) + (" You win!" if yours in played.winners else ""))
        if study.game.has("score"):
            scores = list(played.match.scores)[: experiment.players]
            _say("Scores: " + ", ".join(f"seat {number} {score:g}" for number, score in enumerate(scores, 1)))
    else:
        _say("You left the game unfinished.")


def _play_out(game: Playthrough, seat: SeatView, ask: Callable[[str], str]) -> bool:
    """False if the person leaves."""
    while not game.state.ending:
        for line in seat.news():
            _say(line)
        legal = game.legal()
        if game.state.seat != seat.seat:
            move = game.choose()
        else:
            when = "Set-up" if game.is_setting_up else f"Turn {game.state.turn + 1}"
            _show(seat, f"{when}. Your move, seat {seat.seat + 1}.")
            notes = {move: seat.roster.note_on(game.state, move) for move in legal}
            if (chosen := _choose({move: show_move(game, move) for move in legal}, notes, ask)) is None:
                return False
            move = chosen
        seat.make(move, legal)
    for line in seat.news():
        _say(line)
    game.finish()
    _show(seat, "The game is over.")
    return True


def _show(seat: SeatView, heading: str) -> None:
    known, text = seat.leaks, seat.state()
    leak = f"{LEAK}\n" if seat.leaks and not known else ""
    _say(f"\n{leak}{heading}\n{text}")


def _choose(moves: dict[int, str], notes: dict[int, str], ask: Callable[[str], str]) -> int | None:
    numbered = {str(number): move for number, move in enumerate(moves, 1)}
    entries = [f"{number:>3}) {moves[move]}{notes[move]}" for number, move in numbered.items()]
    width = max(map(len, entries)) + 2
    across = max(shutil.get_terminal_size().columns // width, 1)
    for start in range(0, len(entries), across):
        _say("".join(entry.ljust(width) for entry in entries[start : start + across]).rstrip())
    while True:
        try:
            answer = ask("Enter to go on> " if len(moves) == 1 else "> ").strip()
        except EOFError:
            _say("")
            return None
        except UnicodeDecodeError:
            answer = "?"
        if answer in numbered or (not answer and len(moves) == 1):
            return numbered[answer or "1"]
        typed = names.fold(answer.replace(".", " "))
        named = [move for move, words in moves.items() if typed in _spellings(words)]
        if len(named) == 1:
            return named[0]
        if answer.lower() in LEAVE:
            return None
        _say(f"Type a number from 1 to {len(moves)}, or q to leave.")


def _spellings(words: str) -> list[str]:
    """`buy.Witch` may be typed as `buy witch`, or as `witch`."""
    return [names.fold(spelling.replace(".", " ")) for spelling in (words, words.partition(".")[2] or words)]


def _say(text: str) -> None:
    print(printable(text), flush=True)
