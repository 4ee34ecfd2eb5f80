"""Playtester: Monte Carlo rules analysis and balancing for tabletop games.

>>> import sim
>>> sim.run("bejeweled", games=1e6, players=4, seed=7).metrics
"""

from importlib import import_module
from typing import Any

# The public API, and where each name lives. Nothing is imported until it is used, so --help is instant.
_HOMES = {
    "run": "sim.studies.run.study",
    "review": "sim.reviewing.study",
    "describe": "sim.authoring.describe",
    "replay": "sim.authoring.replay",
    "tournament": "sim.studies.tournament.study",
    "sweep": "sim.studies.sweep.study",
    "compare": "sim.studies.compare.study",
    "audit": "sim.studies.audit.study",
    "balance": "sim.studies.balance.study",
    "components": "sim.studies.components.study",
    "learn": "sim.studies.learn.study",
    "moves": "sim.studies.moves.study",
    "unfold": "sim.studies.unfold.study",
    "report": "sim.store.reporting",
    "new": "sim.authoring.new",
    "check": "sim.authoring.check.checking",
    "play": "sim.authoring.play",
    "load": "sim.store",
    "Result": "sim.results.result",
    "Finding": "sim.results.finding",
    "PlaytesterError": "sim.errors",
    "BadInput": "sim.errors",
    "BadRules": "sim.errors",
    "GameError": "sim.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        found = version("playtester")
    elif name in _HOMES:
        found = getattr(import_module(_HOMES[name]), name)
    else:
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
