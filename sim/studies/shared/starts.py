"""`--start`: finding the position that every game is to begin from, and refusing a bad one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from sim.engine.compiling import can_compile
from sim.engine.experiment import Experiment, Opening, plan
from sim.errors import BadInput, BadRules, GameError
from sim.kit import views
from sim.learning.preparing import with_learning
from sim.loading.game import Game
from sim.loading.start import find_start, invariant_holds
from sim.loading.tracebacks import user_error
from sim.observers.block import MOST_GAMES
from sim.replaying.playthrough import Playthrough
from sim.replaying.set_ups import sample_set_up
from sim.runner.workers import usable_cores
from sim.studies.shared.settings import Settings
from sim.system.threads import interruptibly
from sim.text import names
from sim.text.values import Domain

TRIED_SET_UPS = 20  # Before any study, so many of a start function's positions are made as plain Python.
# What may follow INDEX@TURN to say which run the game is from, with the setting that each gives.
ORIGIN = {"seed": "seed", "players": "players", "s": "strategies", "set": "rules", "max-turns": "max_turns"}
ORIGIN_SWITCHES = {"fixed-seats": "fixed_seats", "same-deals": "same_deals"}


def names_a_turn(text: str) -> bool:
    """Whether it is meant as INDEX@TURN, and not as a function."""
    return not re.search(r"^[^,]+\.py(:|$)", text, re.IGNORECASE) and ("@" in text or text[:1].isdigit())


def with_start_function(game: Game, text: str, settings: Settings) -> Game:
    """The game with this function after its `setup`. If it can be, the invariant is then tested each time."""
    start = find_start(text, game.source)
    started = game.starting(start)
    if not game.has("invariant"):
        return started
    guarded = game.starting(replace(start, is_guarded=True))
    table = plan(guarded, seed=0, players=settings.players, rules=settings.rules, strategies=["random"])
    is_free = not settings.jit or interruptibly(lambda: can_compile(table, settings.watcher.compiling))
    return guarded if is_free else started


def refuse_bad_positions(experiment: Experiment) -> None:
    """Make a few of the start function's positions, so that a fault in it is put down to it."""
    game, start = experiment.game, experiment.game.start
    assert start
    unguarded = replace(experiment, game=game.starting(replace(start, is_guarded=False)))
    for index in range(TRIED_SET_UPS):
        played = sample_set_up(unguarded, index)
        if game.has("invariant"):
            _test_invariant(played, start.name)
        dealt = list(played.match.roles)[: experiment.players] if game.roles else []
        if game.secret_roles and _shown_roles(played) != _roles(played):
            raise BadInput(f"--start {start.name} changes secret roles, which seats have already looked at.")
        if game.roles and dealt != _roles(played):
            raise BadInput(f"--start {start.name} changes roles, which it cannot once a set-up has asked.")


def _roles(game: Playthrough) -> list[int]:
    return list(map(int, game.state.role))


def _shown_roles(game: Playthrough) -> list[int]:
    return [int(game.state.roles_seen[seat][seat]) for seat in range(game.state.players)]


def _test_invariant(game: Playthrough, name: str) -> None:
    complaint = f"--start {name} makes a position that breaks the game's invariant."
    try:
        result = game.experiment.game.part("invariant")(views.clone(game.state), game.rules)
    except Exception as error:
        cause = user_error(error, game.experiment.sources, "testing it")
        raise GameError(f"{complaint}\n{cause}") from error
    if not invariant_holds(result):
        raise GameError(f"{complaint} invariant() returned {result!r}.")


def find_opening(game: Game, text: str, settings: Settings) -> Opening:
    """Play the game that INDEX@TURN names, up to that turn."""
    place, *words = text.split(",")
    if not (match := re.fullmatch(r"\s*([^@]+)@([^@]+)", place)):
        raise BadInput(
            f"--start {text} names no position. Write INDEX@TURN, as in 0@10 for turn 10 of game 0."
        )
    index = int(Domain(int, 0, MOST_GAMES - 1).read(match[1], "--start's game"))
    turn = int(Domain(int, 1).read(match[2], "--start's turn"))
    run = Settings.read(_origin_settings(words), game) if words else settings
    if run.seed is None:
        raise BadInput(f"--start {index}@{turn} needs the --seed of the run that game {index} is from.")
    table = plan(game, seed=run.seed, players=run.players, rules=run.rules)
    origin = plan(
        game, seed=run.seed, players=run.players, rules=run.rules, strategies=run.strategies[: table.players],
        max_turns=run.max_turns, fixed_seats=run.fixed_seats, same_deals=run.same_deals, jit=settings.jit,
    )  # fmt: skip
    trained = with_learning(origin, settings.threads or usable_cores(), settings.watcher)
    return Opening(origin, index, turn, interruptibly(lambda: _moves_before(trained, index, turn)))


def _origin_settings(words: list[str]) -> Mapping[str, Any]:
    given: dict[str, Any] = {"strategies": [], "rules": []}
    for word in words:
        name, _, value = word.strip().partition("=")
        name = names.match(name, [*ORIGIN, *ORIGIN_SWITCHES], "--start: a run has no setting")
        if name in ORIGIN_SWITCHES:
            given[ORIGIN_SWITCHES[name]] = True
        elif name in ("s", "set"):
            given[ORIGIN[name]].append(unquote(value))
        else:
            given[ORIGIN[name]] = value
    return given


def _moves_before(origin: Experiment, index: int, turn: int) -> tuple[int, ...]:
    game, moves, last_start = Playthrough(origin, index, stepwise=True), list[int](), 1
    while not game.ending:
        is_at_a_start = game.is_between_turns if origin.game.asks else True
        if is_at_a_start and game.state.turn + 1 >= turn:
            break
        last_start = game.state.turn + 1 if is_at_a_start else last_start
        if game.is_between_turns:
            game.open_turn()
            moves.append(0)
        else:
            game.legal()
            moves.append(game.choose())
            game.make(moves[-1])
    if game.ending:
        raise BadInput(
            f"--start {index}@{turn}: game {index} of seed {origin.seed} never reached turn {turn:,}. "
            f"It ended in turn {game.turns:,}, so the nearest is {index}@{last_start}."
        )
    if game.state.turn + 1 > turn:
        raise BadInput(
            f"--start {index}@{turn}: turn {turn:,} of game {index} went by within a move. "
            f"The nearest are {index}@{last_start} and {index}@{game.state.turn + 1}."
        )
    return tuple(moves)


def from_opening(experiment: Experiment, opening: Opening) -> Experiment:
    """The experiment, begun from this position, if the position makes sense under its rules."""
    origin, name = opening.origin, f"--start {opening.index}@{opening.turn}"
    if experiment.game is not origin.game:
        raise BadInput(
            f"{name} is a position of {origin.game.name}, and {experiment.game.name} may lay out its state "
            "otherwise. Give a function that makes the position in both, as --start FILE.py:NAME."
        )
    if experiment.players != origin.players:
        raise BadRules(f"{name} is a position of {origin.players} players, not {experiment.players}.")
    if experiment.max_turns < opening.turn:
        raise BadInput(f"{name} lies beyond --max-turns {experiment.max_turns}, which counts from turn 1.")
    if not opening.has_cards_of(experiment):
        raise BadRules(f"{name} holds cards of the table that it was played with, and this is another.")
    return replace(experiment, opening=opening)


def start_assumptions(experiment: Experiment) -> list[str]:
    game, opening = experiment.game, experiment.opening
    if game.start:
        return [f"Every game starts from the position that {game.start.name} makes."]
    if not opening:
        return []
    said = (
        f"Every game starts before turn {opening.turn:,} of game {opening.index:,} of seed "
        f"{opening.origin.seed}. Lengths and counts include the turns before, and no option changes those."
    )
    if game.has_secrets and game.redeal:
        said += " What the seat to move cannot see is dealt again for each game."
    if game.needs_redeal and not game.has("redeal"):
        said += " The game has no redeal, so what is hidden lies just as it did then."
    return [said]
