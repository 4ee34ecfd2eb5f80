"""Component tables: decks and the like, typed into a spreadsheet. See docs/tables.md."""

from sim.sheets.editing import write_changed
from sim.sheets.encoding import for_spreadsheets
from sim.sheets.formulas import guard, unguard
from sim.sheets.model import Column
from sim.sheets.reading import read_table
from sim.sheets.settings import FileSettings
from sim.sheets.table import Rows
from sim.sheets.writing import table_text, write_table

__all__ = [
    "Column", "FileSettings", "Rows", "for_spreadsheets", "guard", "read_table", "table_text", "unguard",
    "write_changed", "write_table",
]  # fmt: skip
