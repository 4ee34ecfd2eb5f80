"""Adapters that show the loop games that ask, and games whose moves have names, as integer moves."""

from collections import namedtuple
from typing import Any

from sim import kit
from sim.errors import GameError
from sim.kit import asking, layout
from sim.kit.bits import wrapping_sum
from sim.kit.codes import code_of
from sim.kit.moves import Moves, with_code
from sim.kit.object_options import has_objects, labelled
from sim.loading.game import Game, unjitted


def _no_setup(state: Any, rules: Any, dice: Any) -> None:
    pass


def play_by_asking(game: Game) -> Any:
    """The `play` of a game that has a `turn`. Between turns it begins the next, whatever the move."""
    setup, turn = game.setup or _no_setup, game.part("turn")

    def setup_or_turn(state: Any, rules: Any, dice: Any) -> None:
        stage, state._between_turns = state._between_turns, 0
        if stage == asking.BEFORE_SETUP:
            setup(state, rules, dice)
            state.in_turn = False
        else:
            state._turn_began = state.turn
            turn(state, rules, dice)
            if state.turn == state._turn_began and state.in_turn:
                state.end_turn()
            elif state.turn == state._turn_began:
                state.seat = state.after(state.seat)
            state.in_turn = False
        state._between_turns = asking.BEFORE_TURN

    def play(state: Any, rules: Any, move: int, dice: Any) -> None:
        asking.carry_on(setup_or_turn, state, rules, move, dice)

    return play


def offer_answers(state: Any, rules: Any, legal: kit.Legal) -> None:
    asking.offer(state, legal)


def label_of_answer(state: Any, rules: Any, move: int) -> int:
    """The move itself, but `Orc.2` has the label of `Orc`, so that bans and counts cover every orc."""

    def among(options: Any) -> int:
        answer = asking.answer_for(state, options, move)
        return wrapping_sum(state._question, code_of(labelled(answer))) if has_objects(answer) else move

    return asking.with_options(state, among)


class Answers:
    """Converts between the integer moves of a game that asks and the options of its question."""

    @staticmethod
    def given(state: Any, rules: Any, function: Any) -> Any:
        return asking.with_options(state, function)

    @staticmethod
    def move_for(state: Any, options: Any, answer: Any) -> int:
        return asking.move_for(state, options, answer)

    @staticmethod
    def named(state: Any, options: Any, move: int) -> Any:
        return options.question, asking.answer_for(state, options, move)

    @staticmethod
    def fewer(options: Any, left: list[Any]) -> Any:
        return Moves(left, options.question)


def named_moves(moves: Any) -> Any:
    """Converts between integer moves and their names, for a game whose `moves` gives names."""

    class NamedMoves:
        @staticmethod
        def given(state: Any, rules: Any, function: Any) -> Any:
            options = Moves([])
            moves(state, rules, options)
            return function(options)

        @staticmethod
        def move_for(state: Any, options: Any, answer: Any) -> int:
            return asking.offered_code(options, answer)

        @staticmethod
        def named(state: Any, options: Any, move: int) -> Any:
            return with_code(options, move)

        @staticmethod
        def fewer(options: Any, left: list[Any]) -> Any:
            return Moves(left)

    return NamedMoves


def offer_named(naming: Any) -> Any:
    def moves(state: Any, rules: Any, legal: kit.Legal) -> None:
        naming.given(state, rules, lambda options: legal.extend(code_of(move) for move in options))

    return moves


def taking_names(naming: Any, function: Any) -> Any:
    """Wrap `function(state, rules, move, ...)`, which takes a named move, so that it takes an integer."""

    def by_number(state: Any, rules: Any, move: int, *more: Any) -> Any:
        named = naming.given(state, rules, lambda options: naming.named(state, options, move))
        return function(state, rules, named, *more)

    return by_number


def deciding(naming: Any, strategy: Any, narrowed: bool, compiled: bool) -> Any:
    """A strategy that chooses among options as the game gave them, as one that chooses a whole number.

    If it is `narrowed`, it is shown only the options that are in `legal`.
    """
    choose = _answering(strategy, compiled)

    def decide(state: Any, rules: Any, legal: kit.Legal, dice: kit.Dice, *extras: Any) -> int:
        def with_options(options: Any) -> int:
            return naming.move_for(state, options, choose(state, rules, options, dice, *extras))

        return naming.given(state, rules, with_options)

    def decide_narrowly(state: Any, rules: Any, legal: kit.Legal, dice: kit.Dice, *extras: Any) -> int:
        def with_options(options: Any) -> int:
            left = [option for option in options if naming.move_for(state, options, option) in legal]
            answer = choose(state, rules, naming.fewer(options, left), dice, *extras)
            return naming.move_for(state, options, answer)

        return naming.given(state, rules, with_options)

    return decide_narrowly if narrowed else decide


def _at_random(state: Any, rules: Any, legal: Any, dice: kit.Dice) -> Any:
    return dice.choice(legal)


def _answering(strategy: Any, compiled: bool) -> Any:
    """A strategy, with the one to which `kit.answers` leaves the other questions.

    One that is wrapped by `@njit` is left to Numba only in compiled play.
    """
    function = unjitted(strategy)
    choose = strategy if compiled else function
    mark = getattr(function, "strategy", None)
    if mark is None or mark.questions is None:
        return choose
    questions, other = mark.questions, mark.otherwise or _at_random
    defaults, otherwise = _default_params(unjitted(other)), _answering(other, compiled)

    def answer(state: Any, rules: Any, legal: Any, dice: kit.Dice, *extras: Any) -> Any:
        asking.must_be_asked(questions, function)
        if legal.question in questions:
            return choose(state, rules, legal, dice, *extras)
        return otherwise(state, rules, legal, dice, *defaults)

    return answer


def _default_params(function: Any) -> tuple[Any, ...]:
    extras = function.__code__.co_varnames[4 : function.__code__.co_argcount]
    if extras == ("search",) or len(extras) > 1:
        raise GameError(
            f"{function.__name__} searches, so it cannot be an `otherwise`. Call it with your own search."
        )
    options = layout.options_of(function.strategy.params) if extras else {}
    params = namedtuple("params", options)  # type: ignore[misc]
    return (params(*(option.default for option in options.values())),) if extras else ()


def named_search(naming: Any) -> type:
    """A search whose `moves` gives options as the game gave them, and whose `play` takes one."""

    class Search(kit.Search):
        def moves(self, state: Any) -> Any:
            return naming.given(state, self.rules, lambda options: Moves(list(options), options.question))

        def play(self, state: Any, move: Any, dice: kit.Dice) -> None:
            number = naming.given(state, self.rules, lambda options: naming.move_for(state, options, move))
            self._make(state, number, dice)

    return Search
