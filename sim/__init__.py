"""Playtester: Monte Carlo rules analysis and balancing for tabletop games.

>>> import sim
>>> sim.run("bejeweled", games=1e6, players=4, seed=7).metrics
"""

from importlib import import_module
from typing import Any

# The public API, and where each name lives. Nothing is imported until it is used, so --help is instant.
_HOMES = {
    "run": "sim.studies.run",
    "describe": "sim.authoring.describe",
    "replay": "sim.authoring.replay",
    "tournament": "sim.studies.tournament.playing",
    "sweep": "sim.studies.sweep",
    "compare": "sim.studies.compare.playing",
    "audit": "sim.studies.audit.playing",
    "balance": "sim.studies.balance.playing",
    "components": "sim.studies.components.playing",
    "report": "sim.studies.report",
    "new": "sim.authoring.new",
    "check": "sim.authoring.check.verb",
    "play": "sim.authoring.play",
    "load": "sim.store",
    "Result": "sim.results.result",
    "Finding": "sim.results.result",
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
