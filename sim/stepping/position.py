"""`sim.start`: a position of a game, to look at, copy and play on."""

import copy
import operator
import secrets
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, Unpack

from sim.engine import labels, loop
from sim.engine.asking import taking_names
from sim.engine.experiment import Experiment
from sim.engine.rule_functions import NUMBERED, functions_of
from sim.engine.seating import forbid
from sim.errors import BadInput, GameError
from sim.kit import asking, views
from sim.kit.codes import code_of, name_of
from sim.kit.dice import mix, stream
from sim.learning.preparing import with_learning
from sim.loading.tracebacks import user_error
from sim.observers.block import MOST_GAMES
from sim.replaying.state_text import plain_text
from sim.results.tally import ENDINGS
from sim.results.wording import some
from sim.runner.workers import usable_cores
from sim.stepping.chances import Chances, chances_of, choose_afresh
from sim.stepping.dealer import MOST_LISTED, Dealer
from sim.stepping.history import MoveChain, Retracer
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import DEFAULT_GAME, PositionKeywords, refuse_unknown
from sim.system.threads import interruptibly
from sim.text import names
from sim.text.values import LARGEST, Domain

if TYPE_CHECKING:
    from sim.stepping.stepper import Stepper

EDITED = "this position's state was edited, and {} needs a game that its moves alone lead to. Use `start=`."


class SharedGame:
    """What all the positions of one `sim.start` or `sim.env` share."""

    def __init__(self, game: AnyGame, settings: PositionKeywords, caller: str) -> None:
        refuse_unknown(settings, sorted(PositionKeywords.__optional_keys__), f"{caller} has no setting")
        self.planner = Planner(game, settings)
        given = self.planner.settings.seed
        self.seed = secrets.randbelow(10**9) if given is None else given
        self.dealer = Dealer(self.planner.plan(fixed_seats=True))
        self._retracers: dict[tuple[str, bool], Retracer] = {}

    def trained(self, experiment: Experiment) -> Experiment:
        settings = self.planner.settings
        return with_learning(experiment, settings.threads or usable_cores(), settings.watcher)

    def retracer(self, strategy: str, compiled: bool) -> Retracer:
        """A match with this strategy in every seat."""
        if (strategy, compiled) not in self._retracers:
            experiment = self.trained(self.planner.plan(strategies=[strategy], fixed_seats=True))
            self._retracers[strategy, compiled] = Retracer(experiment, compiled)
        return self._retracers[strategy, compiled]


class Position:
    """A game at one decision, or at its end. Seats count from 0 here, as they do in the rules."""

    def __init__(self, table: SharedGame, seed: int, index: int) -> None:
        self._table, self._dealer, self._game = table, table.dealer, table.planner.game
        self._history, self._moves_in_turn = MoveChain(seed, index), 0
        self._state, self._dice = self._dealer.begin(seed, index)
        self._reach_decision()

    @property
    def state(self) -> Any:
        """The game's own `State`, hidden fields and all. It may be changed."""
        return self._state

    @property
    def rules(self) -> Any:
        return self._dealer.rules

    @property
    def seat(self) -> int:
        """Who is to move."""
        return int(self._state.seat)

    @property
    def over(self) -> bool:
        return bool(self._state.ending)

    @property
    def ending(self) -> str:
        """`win`, `draw`, `loss`, `deadlock` or `timeout`. It is empty while the game goes on."""
        return ENDINGS[self._state.ending - 1] if self.over else ""

    @property
    def winners(self) -> list[int]:
        return [seat for seat in range(self._state.players) if self._state.has_won(seat)]

    @property
    def scores(self) -> list[float]:
        """Each seat's score just now. It is empty in a game that keeps none."""
        seats = range(self._state.players if self._game.has("score") else 0)
        return [float(self._ask("score", seat)) for seat in seats]

    @property
    def question(self) -> str:
        """What the seat is being asked, in a game that asks."""
        return asking.waiting(self._state).question if self._game.asks and not self.over else ""

    @property
    def legal(self) -> list[Any]:
        """The moves, or the options of the question, as the game gave them."""
        return list(self._dealer.moves(self._state).values())

    @property
    def names(self) -> list[str]:
        """What `play` and replays call each of the `legal` moves."""
        return [self._name_of(code, move) for code, move in self._labels().items()]

    def play(self, move: Any) -> Self:
        """Make one of the `legal` moves, which may be given by its name. It returns this same position."""
        self._make(self._code_of(move))
        return self

    def copy(self, seed: int | None = None) -> Self:
        """The same position, to play on apart. Its dice will fall the same way, unless a `seed` is given."""
        other = copy.copy(self)
        other._state = views.clone(self._state)
        if seed is not None:
            other._dice = stream(mix(int(Domain(int, 0, LARGEST).read(seed, "seed"))), self._dice)
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def chances(self, strategy: str, samples: int | None = None) -> Chances:
        """How likely a strategy, as -s would name it, is to make each legal move here."""
        if self.over:
            raise BadInput("the game is over, so there is no move to choose.")
        samples = None if samples is None else int(Domain(int, 1).read(samples, "samples"))
        retracer = self._table.retracer(strategy, True)
        if not retracer.go_to(self._state, self._history):
            if retracer.experiment.lineup[0].strategy.solves:
                raise BadInput(EDITED.format(strategy))
            return self._chances(self._plainly(strategy), samples)
        try:
            return self._chances(retracer, samples)
        except GameError:
            if retracer.is_compiled:  # Compiled code says only that it failed.
                self._chances(self._plainly(strategy), samples)
            raise

    def stepper(self) -> "Stepper":
        """A copy of this position in compiled form, to pass to an `@njit` function."""
        from sim.stepping.stepper import new_stepper

        experiment = self._table.trained(replace(self._dealer.experiment, seed=self._history.seed, jit=True))
        if any(player.ban for player in experiment.lineup):
            raise BadInput("a kernel cannot tell moves by their names, so its strategies cannot have a ban.")
        retracer = Retracer(experiment, True)
        if not retracer.is_compiled:
            raise BadInput(f"{self._game.name} cannot be compiled, so no kernel can step it.")
        if not retracer.go_to(self._state, self._history):
            raise BadInput(EDITED.format("a kernel"))
        return new_stepper(experiment, retracer.match, self._dice)

    def show(self, seat: int | None = None) -> str:
        """What a seat sees, as text; or with None, everything."""
        if self._game.has("show_state"):
            return str(self._ask("show_state", seat))
        return plain_text(self._game, self._state, seat)

    __str__ = show

    def __repr__(self) -> str:
        now = f"over: {self.ending}" if self.over else f"seat {self.seat + 1} to move"
        return f"<{self._game.name}, seed {self._history.seed}, turn {self._state.turn + 1}, {now}>"

    def _ask(self, part: str, *arguments: Any) -> Any:
        return self._dealer.attempt(f"in {part}", self._state, self._game.part(part), *arguments)

    def _labels(self) -> dict[int, Any]:
        """The legal moves by their codes, with a label in place of each object."""
        moves = self._dealer.moves(self._state)
        return moves | asking.waiting(self._state).names if self._game.asks and moves else moves

    def _with_question(self, move: Any) -> Any:
        return (self.question, move) if self._game.asks else move

    def _name_of(self, code: int, label: Any) -> str:
        if not self._game.has("show_move"):
            return name_of(self._with_question(label)) if self._dealer.naming else f"move {code}"
        show, naming = self._game.part("show_move"), self._dealer.naming
        show = taking_names(naming, show) if naming else show
        return str(self._dealer.attempt("in show_move", self._state, show, code))

    def _named(self) -> dict[int, Any]:
        """What `simulate moves` and a ban know each legal move as, by its code."""
        labelled = self._labels()
        if namer := functions_of(self._dealer.experiment).namer:
            return {
                code: self._dealer.attempt("naming a move", self._state, namer, code) for code in labelled
            }
        if self._dealer.naming:
            return {code: self._with_question(label) for code, label in labelled.items()}
        return {code: (NUMBERED, code) for code in labelled}

    def _lasting_names(self) -> dict[int, str]:
        """A name for each legal move, by its code, which owes less to the position than `show_move` may."""
        if not self._dealer.naming:
            return {code: name_of(name) for code, name in self._named().items()}
        return {code: name_of(self._with_question(label)) for code, label in self._labels().items()}

    def _code_of(self, move: Any) -> int:
        if self.over:
            raise BadInput(f"the game is over, so {move!r} cannot be played.")
        moves = self._dealer.moves(self._state)
        with suppress(TypeError, OverflowError, asking.NotOffered):
            if self._game.asks:
                return asking.move_for(self._state, asking.waiting(self._state).options, move)
            if (code := code_of(move) if self._dealer.naming else operator.index(move)) in moves:
                return code
        labelled, full = self._labels(), {name: code for code, name in self._lasting_names().items()}
        ends = Counter(name.partition(".")[2] for name in full)
        spellings = {end: code for name, code in full.items() if ends[end := name.partition(".")[2]] == 1}
        spellings = spellings | full if len(full) == len(moves) else {}  # A name may stand for several moves.
        spellings |= {self._name_of(code, label): code for code, label in labelled.items()}
        if isinstance(move, str) and move and (spelling := names.find(move, spellings)):
            return spellings[spelling]
        near = names.nearest(move if isinstance(move, str) else name_of(move), spellings)
        hint = f" Did you mean {near!r}?" if near and (self._dealer.naming or isinstance(move, str)) else ""
        listed = some(list(map(name_of, labelled.values())), MOST_LISTED)
        raise BadInput(f"{move!r} is not a legal move for seat {self.seat + 1}.{hint} Those are {listed}.")

    def _make(self, code: int) -> None:
        self._apply(code)
        self._reach_decision()

    def _reach_decision(self) -> None:
        while self._state._between_turns and not self._state.ending:
            self._apply(0)

    def _apply(self, code: int) -> None:
        turn, self._history = self._state.turn, self._history.then(code, self._dice)
        self._dice = self._dealer.apply(self._state, code, self._dice, self._moves_in_turn)
        self._moves_in_turn = self._moves_in_turn + 1 if self._state.turn == turn else 0

    def _plainly(self, strategy: str) -> Retracer:
        retracer = self._table.retracer(strategy, False)
        retracer.go_to(self._state, self._history)
        return retracer

    def _chances(self, retracer: Retracer, samples: int | None) -> Chances:
        match, moves = retracer.match, self._dealer.moves(self._state)
        try:
            is_keyed = len(set(moves.values())) == len(moves)
        except TypeError:
            is_keyed = False
        if not is_keyed:  # Some of the moves are objects that cannot be the keys of a dict.
            moves = {code: name_of(label) for code, label in self._labels().items()}
        player = retracer.experiment.lineup[self.seat]
        if any(player.ban):
            forbid(match.chairs[self.seat].ban, player, self._ban_labels())
        decide = partial(choose_afresh if retracer.is_compiled else choose_afresh.python, match)
        try:
            return interruptibly(lambda: chances_of(decide, moves, player.budget, samples, self._dice))
        except loop.IllegalMove as error:
            raise self._dealer.failure(self._state, f"{player} chose a move that is not legal.") from error
        except Exception as error:
            cause = user_error(error, retracer.experiment.sources, "choosing", player.strategy.function)
            raise self._dealer.failure(self._state, f"The strategy {player} failed.\n{cause}") from error

    def _ban_labels(self) -> dict[int, labels.Name]:
        renames = functions_of(self._dealer.experiment).namer
        return {
            code_of(name) if renames else code: labels.parts_of(name) for code, name in self._named().items()
        }


def start(game: AnyGame = DEFAULT_GAME, *, index: int = 0, **settings: Unpack[PositionKeywords]) -> Position:
    """The first decision of a game, which is dealt as game `index` of a run with this `seed` is.

    >>> position = sim.start("pig", seed=7)
    >>> while not position.over:
    ...     position.play(position.legal[0])

    `players`, `rules`, `seed`, `max_turns` and `start` are as for `run`. `strategies` keep their seats, and
    matter only for their own options and for a stepper's `choice`.
    """
    number = int(Domain(int, 0, MOST_GAMES - 1).read(index, "index"))
    table = SharedGame(game, settings, "start")
    return Position(table, table.seed, number)
