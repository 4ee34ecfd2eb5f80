"""The code by which a dict or a set knows a constant key. `translate.identities` gives the rest the same."""

import dataclasses
import functools
from typing import Any

from sim.compiler.diagnostics import Mismatch, Uncompiled
from sim.compiler.model.program import Program
from sim.kit import codes
from sim.kit.annotations import is_generated
from sim.kit.object_options import is_object

OWN_HASH = "the compiler knows {}'s own __hash__ only in a dict or a set that is made during play"


def number_of(program: Program, constant: Any) -> int:
    """It is the same in every pass, and in every kernel that could meet the constant in the heap."""
    if program.world.catalog:
        return program.module.code_of(constant)
    return program.identities.setdefault(id(constant), (len(program.identities), constant))[0]


def has_own_hash(cls: Any) -> bool:
    """Whether two keys of this class that are equal may be two objects with other fields."""
    if cls.__eq__ is object.__eq__ or cls.__hash__ in (None, object.__hash__):
        return False
    if codes.is_frozen(cls):
        return not (is_generated(cls.__eq__) and is_generated(cls.__hash__))
    return is_object(cls) and not issubclass(cls, type)


def refuse_unhashable(cls: Any) -> None:
    if cls.__hash__ is None:
        advice = "`@dataclass(eq=False)`" if dataclasses.is_dataclass(cls) else "a __hash__"
        raise Mismatch(f"a {cls.__name__} cannot be a key. Give its class {advice}")
    if codes.is_frozen(cls) and cls.__eq__ is object.__eq__:
        raise Uncompiled(f"the compiler cannot tell one frozen {cls.__name__} from another. Drop eq=False")


def compared_fields(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls) if field.compare]


def key_code(program: Program, key: Any) -> int:
    cls = type(key)
    if isinstance(key, tuple):
        return functools.reduce(codes.joined, (key_code(program, item) for item in key), codes.TUPLE)
    if cls is frozenset:
        return functools.reduce(codes.with_member, (key_code(program, item) for item in key), codes.FROZENSET)
    if not (is_object(cls) or codes.is_frozen(cls)):
        return codes.code_of(key)
    refuse_unhashable(cls)
    if has_own_hash(cls):
        raise Uncompiled(OWN_HASH.format(cls.__name__))
    if is_object(cls):
        return codes.joined(codes.NONE, number_of(program, key))
    fields = (key_code(program, getattr(key, name)) for name in compared_fields(cls))
    return functools.reduce(codes.joined, fields, key_code(program, cls))
