"""Component tables: decks and the like, typed into a spreadsheet. See docs/tables.md."""

from sim.sheets.formulas import guard, unguard
from sim.sheets.model import Column
from sim.sheets.reading import read_table
from sim.sheets.writing import table_text, write_table

__all__ = ["Column", "guard", "read_table", "table_text", "unguard", "write_table"]
