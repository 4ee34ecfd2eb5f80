"""Playtester: Monte Carlo rules analysis and balancing for tabletop games.

>>> import sim
>>> sim.run("bejeweled", games=1e6, players=4, seed=7).metrics
"""

from importlib import import_module
from typing import TYPE_CHECKING

# To register a study, import its function here and add its name to `__all__`. Its folder has all the rest.
if TYPE_CHECKING:
    from sim.authoring.check.checking import check
    from sim.authoring.describe import describe
    from sim.authoring.new import new
    from sim.authoring.play import play
    from sim.authoring.replay.study import replay
    from sim.errors import BadInput, BadRules, GameError, PlaytesterError
    from sim.results.finding import Finding
    from sim.results.result import Result
    from sim.reviewing.study import review
    from sim.stepping.environment import env
    from sim.stepping.position import start
    from sim.store import load
    from sim.store.reporting import report
    from sim.studies.audit.study import audit
    from sim.studies.balance.study import balance
    from sim.studies.compare.study import compare
    from sim.studies.components.study import components
    from sim.studies.learn.study import learn
    from sim.studies.moves.study import moves
    from sim.studies.plans.study import plans
    from sim.studies.playtests.study import playtests
    from sim.studies.run.study import run
    from sim.studies.solve.study import solve
    from sim.studies.sweep.study import sweep
    from sim.studies.tournament.study import tournament
    from sim.studies.unfold.study import unfold

    __version__: str

# The public API, with the verbs in the order of --help.
__all__ = [  # noqa: RUF022
    "run", "review", "describe", "replay", "tournament", "sweep", "compare", "audit", "balance", "components",
    "learn", "plans", "moves", "unfold", "solve", "playtests", "report", "new", "check", "play", "start",
    "env", "load", "Result", "Finding", "PlaytesterError", "BadInput", "BadRules", "GameError",
]  # fmt: skip

# The module of each name that is not the function of a folder in `sim/studies/`.
_HOMES = {
    "review": "sim.reviewing.study",
    "describe": "sim.authoring.describe",
    "replay": "sim.authoring.replay.study",
    "report": "sim.store.reporting",
    "new": "sim.authoring.new",
    "check": "sim.authoring.check.checking",
    "play": "sim.authoring.play",
    "start": "sim.stepping.position",
    "env": "sim.stepping.environment",
    "load": "sim.store",
    "Result": "sim.results.result",
    "Finding": "sim.results.finding",
    "PlaytesterError": "sim.errors",
    "BadInput": "sim.errors",
    "BadRules": "sim.errors",
    "GameError": "sim.errors",
}

if not TYPE_CHECKING:  # A type checker would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        """Import a name when it is first used, so that --help is instant."""
        if name == "__version__":
            value = import_module("importlib.metadata").version("playtester")
        elif name in __all__:
            value = getattr(import_module(_HOMES.get(name, f"sim.studies.{name}.study")), name)
        else:
            raise AttributeError(f"module 'sim' has no attribute {name!r}")
        globals()[name] = value
        return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
