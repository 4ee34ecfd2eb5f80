"""Dataclasses as JSON objects and as rows of tables, and back. cattrs does the converting."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

import pandas as pd
from cattrs import Converter
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from sim.results.estimate import ESTIMATE, Estimate
from sim.text.commands import Command

T = TypeVar("T")


@dataclass(frozen=True)
class ResultRecord:
    """A row of a table, or an object in a list of the JSON.

    A field that is an `Estimate` takes three columns: `value`, `low` and `high` if it is called `estimate`,
    and otherwise its name, `NAME_low` and `NAME_high`.
    """


def to_data(value: object) -> Any:
    """A dataclass as dicts, lists and plain values. A `Command` becomes its text."""
    return _converter.unstructure(value)


def from_data(data: object, kind: type[T]) -> T:
    return _converter.structure(data, kind)


def table_of(records: Iterable[ResultRecord], kind: type[ResultRecord]) -> pd.DataFrame:
    columns = [column for spans in _columns(kind).values() for column in spans]
    return pd.DataFrame([to_data(record) for record in records], columns=columns)


def rows_of_table(table: pd.DataFrame) -> list[dict[str, object]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.itertuples(index=False)]


def records_of(table: pd.DataFrame, kind: type[T]) -> list[T]:
    """The records that a table was made from. A saved folder holds only the table."""
    return [from_data(row, kind) for row in rows_of_table(table)]


def row_estimates(table: pd.DataFrame) -> list[Estimate]:
    """The estimate in each row of a tidy table."""
    return [Estimate(*row) for row in table[ESTIMATE].to_numpy(float).tolist()]


def estimates_by_metric(table: pd.DataFrame) -> dict[str, Estimate]:
    return dict(zip(table["metric"], row_estimates(table), strict=True))


def _columns(kind: type) -> dict[str, list[str]]:
    """The columns that each field takes."""

    def of_estimate(name: str) -> list[str]:
        return ESTIMATE if name == "estimate" else [name, f"{name}_low", f"{name}_high"]

    return {
        member.name: of_estimate(member.name) if member.type is Estimate else [member.name]
        for member in fields(kind)
    }


def _renamed(kind: type) -> dict[str, Any]:
    """A field such as `with_` ends in an underscore only because its name is a keyword."""
    return {member.name: override(rename=member.name.rstrip("_")) for member in fields(kind)}


def _writer(kind: type) -> Callable[[Any], dict[str, object]]:
    write: Callable[[Any], dict[str, Any]] = make_dict_unstructure_fn(kind, _converter, **_renamed(kind))
    if not issubclass(kind, ResultRecord):
        return lambda value: {key: item for key, item in write(value).items() if item is not None}
    columns = _columns(kind)
    return lambda record: {
        column: cell
        for name, item in write(record).items()
        for spans in [columns[name]]
        for column, cell in zip(spans, item if len(spans) > 1 else [item], strict=True)
    }


def _reader(kind: type) -> Callable[[Mapping[str, object], type], object]:
    read: Callable[[Mapping[str, object], type], object]
    read = make_dict_structure_fn(kind, _converter, **_renamed(kind))
    columns = _columns(kind) if issubclass(kind, ResultRecord) else {}
    estimates = {name: spans for name, spans in columns.items() if len(spans) > 1}
    return lambda row, _: read(
        {**row, **{name: [row.get(column) for column in spans] for name, spans in estimates.items()}}, kind
    )


def _is_choice(kind: object) -> bool:
    """Whether it is a union such as `Value`, or a `Literal`, to which a later release may add words."""
    is_optional = len(get_args(kind)) == 2 and type(None) in get_args(kind)
    return get_origin(kind) is Literal or (isinstance(kind, UnionType) and not is_optional)


_converter = Converter(detailed_validation=False)
_converter.register_unstructure_hook_factory(is_dataclass, _writer)
_converter.register_structure_hook_factory(is_dataclass, _reader)
_converter.register_structure_hook_func(_is_choice, lambda value, _: value)
_converter.register_structure_hook(float, lambda value, _: math.nan if value is None else float(value))
_converter.register_unstructure_hook(Command, str)
_converter.register_structure_hook(Command, lambda text, _: Command.from_text(text or ""))
