"""Testing that what a seat cannot see stays hidden: from its redeal, its view and its strategy."""

from collections.abc import Callable, Collection
from typing import Any

from sim.authoring.check.faults import Fault
from sim.authoring.check.following import Follower
from sim.authoring.check.variables import Variables
from sim.engine import observation
from sim.engine.loop import forget
from sim.errors import GameError
from sim.kit import shapes, views
from sim.kit.primitives import copy
from sim.loading.start import invariant_holds
from sim.loading.tracebacks import user_error
from sim.replaying.playthrough import Moment, Playthrough
from sim.replaying.recording import show_move, show_state


class SecretTests:
    """It remembers which fields have held something hidden, and which of those a redeal has changed."""

    def __init__(self, disguiser: observation.Disguiser) -> None:
        self.disguiser, self.game = disguiser, disguiser.game
        self.hidden: set[str] = set()
        self.redealt: set[str] = set()
        self.warnings: list[Fault] = []

    def test_redeal(self, follower: Follower, most: int) -> None:
        self._at_moments(follower, most, self._redeal)

    def test_view(self, follower: Follower, most: int) -> None:
        self._at_moments(follower, most, self._view)

    def test_strategy(self, follower: Follower, most: int) -> None:
        self._at_moments(follower, most, self._strategy)

    def test_variables(self, follower: Follower, most: int) -> None:
        self._at_moments(follower, most, self._variables)

    def _variables(self, game: Playthrough, moment: Moment) -> None:
        self.warnings += filter(None, [Variables(game, self.disguiser).test()])

    def _at_moments(self, follower: Follower, most: int, test: Callable[[Playthrough, Moment], None]) -> None:
        def test_each() -> None:
            game, moments = None, follower.moments
            places = {self.disguiser.dice.below(len(moments)) for _ in range(most if moments else 0)}
            for moment in (moments[place] for place in sorted(places)):
                follower.watch.alive()
                follower.index = moment.index
                if game is None or game.index != moment.index:
                    game = Playthrough(follower.plain, moment.index)
                game.go_to(moment)
                test(game, moment)

        follower.watched(test_each)

    def _deal_again(self, game: Playthrough, seat: int) -> None:
        try:
            self.disguiser.redeal(game.state, game.rules, seat)
        except Exception as error:
            raise Fault.at(game, "redeal", user_error(error, [self.game.source], "redealing")) from error

    def _disguise(self, game: Playthrough, seat: int) -> None:
        self._deal_again(game, seat)
        self.disguiser.scramble(game.state, seat, spared=self.redealt)

    def _redeal(self, game: Playthrough, moment: Moment) -> None:
        mover, truth, legal = game.state.seat, observation.seen(game.state, None), set(game.legal())
        for seat in dict.fromkeys((mover, game.state.after(mover))):
            game.go_to(moment)
            before = observation.seen(game.state, seat)
            self.hidden |= {name for name, *_ in observation.hidden_places(game.state, seat)}
            self._deal_again(game, seat)
            after, dealt = observation.seen(game.state, seat), observation.seen(game.state, None)
            self.redealt |= {name for name in truth if truth[name] != dealt[name]}
            changed = [f"state.{name}" for name in before if before[name] != after[name]]
            if not changed and seat == mover and set(game.legal()) != legal:
                changed = ["the legal moves"]
            if changed:
                raise Fault.at(game, "redeal", f"redeal changes {changed[0]}, which seat {seat + 1} can see.")
            if self.game.has("invariant") and not _succeeds(lambda: invariant_holds(game.ask("invariant"))):
                raise Fault.at(game, "redeal", "redeal breaks the invariant. It may lose or copy a card.")

    def _view(self, game: Playthrough, moment: Moment) -> None:
        seat, legal = game.state.seat, game.legal()[:20]
        shows = {
            "show_state": lambda: show_state(game, seat),
            "show_move": lambda: [show_move(game, move) for move in legal],
        }
        truth = {part: show() for part, show in shows.items()}
        self._disguise(game, seat)
        for part, show in shows.items():
            if _succeeds(show) not in (None, truth[part]):
                text = f"{part} shows seat {seat + 1} something that State declares to be hidden from it."
                raise Fault.at(game, "view", text)

    def _strategy(self, game: Playthrough, moment: Moment) -> None:
        seat = game.state.seat
        seat_rngs = game.match.seat_rngs[seat]
        position = seat_rngs.position

        def choice(state: Any) -> int | None:
            game.go_to(moment)
            game.legal()
            copy(state, game.state, state._shape.size)
            seat_rngs.position = position
            forget(game.match)  # Or a strategy that remembers its last choice would seem to peek.
            return _succeeds(game.choose)

        if not game.experiment.searches:
            self._disguise(game, seat)
        elif not self._forgets(game, seat):
            return
        disguised = views.clone(game.state)
        if (honest := choice(moment.state)) == choice(disguised):
            return
        read = []
        for name in () if game.experiment.searches else sorted(self.hidden):
            start, shape = self.game.state_shape.members[name]
            mixed, part = views.clone(moment.state), slice(start, start + shape.size)
            views.raw(mixed)[part] = views.raw(disguised)[part]
            for box in shapes.boxes_in(shape):
                mixed._memory.objects[start + box] = disguised._memory.objects.get(start + box)
            if choice(mixed) != honest:
                read.append(f"state.{name}")
        game.go_to(moment)
        what = read[0] if read else "the state"
        raise Fault.at(
            game,
            "peeking",
            f"the strategy {game.player(seat)} reads hidden state: it chooses otherwise when only a part of "
            f"{what} that seat {seat + 1} cannot see is changed.",
        )

    def _forgets(self, game: Playthrough, seat: int) -> bool:
        """Redeal the state. True if a redeal owes nothing to the last one, so a search must not either."""
        dice, deals = self.disguiser.dice, []
        position = dice.bits()
        for _ in range(2):
            dice.position = position
            self._deal_again(game, seat)
            deals.append(observation.seen(game.state, None))
        return deals[0] == deals[1]

    @property
    def never_redealt(self) -> Collection[str]:
        return sorted(self.hidden - self.redealt) if self.game.has("redeal") else ()


def _succeeds(task: Callable[[], Any]) -> Any:
    """What `task` gives, or None if the game's code fails."""
    try:
        return task()
    except GameError:
        return None
