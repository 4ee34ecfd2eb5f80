"""Component tables: decks and the like, typed into a spreadsheet. See docs/tables.md."""

from sim.kit.sheets.formulas import guard, unguard
from sim.kit.sheets.model import Column
from sim.kit.sheets.reading import read_table
from sim.kit.sheets.writing import table_text, write_table

__all__ = ["Column", "guard", "read_table", "table_text", "unguard", "write_table"]
