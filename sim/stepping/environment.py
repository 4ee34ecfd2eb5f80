"""`sim.env`, which imports PettingZoo only when it is called."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Unpack

from sim.errors import BadInput
from sim.stepping.position import SharedGame
from sim.studies.shared.planning import AnyGame
from sim.studies.shared.settings import DEFAULT_GAME, PositionKeywords
from sim.text.values import Domain

if TYPE_CHECKING:
    from sim.stepping.pettingzoo_env import Environment


def env(
    game: AnyGame = DEFAULT_GAME,
    *,
    spare_actions: int | None = None,
    render_mode: str | None = None,
    **settings: Unpack[PositionKeywords],
) -> "Environment":
    """A PettingZoo AEC environment with action masks, in which each seat sees only what it may.

    The settings are those of `sim.start`. `spare_actions` is the room for moves that random play never met.
    """
    if find_spec("pettingzoo") is None:
        raise BadInput(
            'sim.env needs PettingZoo, which is not installed. Install the extra: pip install ".[env]"'
        )
    from sim.stepping.pettingzoo_env import Environment

    spare = None if spare_actions is None else int(Domain(int, 0).read(spare_actions, "spare_actions"))
    return Environment(SharedGame(game, settings, "env"), spare, render_mode)
