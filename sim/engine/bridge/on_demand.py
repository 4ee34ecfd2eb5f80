"""The way in to the bridge for an author's Numba code, which most games never load."""

from collections.abc import Mapping, Sequence
from typing import Any

from sim.compiler.helper_calls import CompiledHelper, Format
from sim.loading.source import Source


def make_safe(source: Source, names: tuple[str, ...]) -> None:
    """`names` are the members in use. Only those count in a notebook, which has much that is no game's."""
    if not source.stands_alone or any("numba" in text for text in source.texts.values()):
        from sim.engine.bridge import safety

        safety.make_safe(source, None if source.texts else names)


def compile_call(helper: Any, arguments: Sequence[Format], keywords: Mapping[str, Format]) -> CompiledHelper:
    from sim.engine.bridge import helpers

    return helpers.compile_call(helper, arguments, keywords)


def load(symbol: str) -> bool:
    from sim.engine.bridge import helpers

    return helpers.load(symbol)
