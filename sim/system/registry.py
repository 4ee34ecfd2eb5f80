"""Finding a study's files from its verb, as plug-ins are found. None of them imports its finder."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

_ELSEWHERE = {"review": "sim.reviewing", "replay": "sim.authoring.replay"}


def study_module(verb: str, name: str) -> ModuleType | None:
    """A module of a study's folder, such as its `charts`. None if it has none, or there is no such study."""
    package = _ELSEWHERE.get(verb, f"sim.studies.{verb}")
    if verb.isidentifier() and find_spec(package) and find_spec(f"{package}.{name}"):
        return import_module(f"{package}.{name}")
    return None
