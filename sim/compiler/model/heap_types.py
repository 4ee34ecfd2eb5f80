"""What the heap may hold. It is inferred from all that a game stores, so no attribute needs an annotation."""

from dataclasses import dataclass, field, replace
from typing import Any

from sim.compiler.catalog import Catalog, attributes_in
from sim.compiler.model.types import Cell, Compound, ListOf, OneOf, Str, TupleOf, Type, Union

CLASSES = "__class__"  # Stands for an attribute in the key of the cell that has a family's classes.


@dataclass
class HeapTypes:
    # By the name of a `Boxed` field, or by a family of classes and the name of an attribute.
    cells: dict[Any, Cell] = field(default_factory=dict)
    held_views: set[Any] = field(default_factory=set)  # The shapes of the flat lists that objects hold.
    tags: dict[int, Type] = field(default_factory=dict)  # A type that has each tag.
    constants: dict[int, Any] = field(default_factory=dict)  # By their codes.
    # By a family of classes, the attributes that are set only from outside, as in `card.owner = player`.
    added: dict[type, tuple[str, ...]] = field(default_factory=dict)

    def slots_of(self, family: type, catalog: Catalog | None) -> tuple[str, ...]:
        return attributes_in(family, catalog) + self.added.get(family, ())

    def cell(self, key: Any) -> Cell:
        return self.cells.setdefault(key, Cell(in_heap=True)).root

    def copy(self) -> "HeapTypes":
        """One that a kernel may widen without changing how any other is translated."""
        copies: dict[Cell, Cell] = {}

        def of_cell(cell: Cell) -> Cell:
            if cell not in copies:
                copies[cell] = replace(cell, relied_on=False)
                copies[cell].item = of_type(cell.item)
            return copies[cell]

        def of_type(type_: Type) -> Type:
            if isinstance(type_, ListOf):
                return ListOf(of_cell(type_.cell), type_.cls)
            if isinstance(type_, Union):
                return Union(tuple(map(of_type, type_.alternatives)))
            return (
                TupleOf(tuple(map(of_type, type_.items)), type_.cls) if isinstance(type_, TupleOf) else type_
            )

        cells = {key: of_cell(cell.root) for key, cell in self.cells.items()}
        return HeapTypes(cells, set(self.held_views), dict(self.tags), dict(self.constants), dict(self.added))

    def summary(self) -> list[Any]:
        """A value that stays the same until some type widens."""
        numbers: dict[Cell, int] = {}

        def of_type(type_: Type) -> Any:
            if isinstance(type_, ListOf):
                if type_.cell in numbers:
                    return numbers[type_.cell]
                numbers[type_.cell] = len(numbers)
                return type_.cls, type_.cell.constant, type_.cell.made, of_type(type_.cell.item)
            if isinstance(type_, Compound):
                return list(map(of_type, type_.items))
            return type_.among if isinstance(type_, Str | OneOf) else type_

        return [
            len(self.held_views),
            dict(self.added),
            *(of_type(cell.root.item) for cell in self.cells.values()),
        ]
