"""From a file of any format to its sheets. The format is told from the bytes, because people rename files."""

import io
import os
import zipfile
from functools import lru_cache
from typing import Any

from sim.errors import BadInput
from sim.sheets import delimited
from sim.sheets.model import Row, Sheet

MAX_MB, MAX_UNPACKED_MB = 5, 20
_ZIP = b"PK\x03\x04"


def contents(name: str) -> bytes:
    path = os.path.expanduser(name)  # A shell leaves the ~ in `--set deck=~/deck.csv`.
    try:
        if os.path.isdir(path):
            raise BadInput(f"{name} is a folder. Give a CSV, TSV, .xlsx or .ods file.")
        with open(path, "rb") as file:
            data = file.read(MAX_MB * 10**6 + 1)
    except FileNotFoundError:
        raise BadInput(f"{name} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise BadInput(f"{name} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_MB * 10**6:
        raise BadInput(f"{name} is larger than {MAX_MB} MB, the limit for a table. Save the table alone.")
    return data


def sheets_of(data: bytes, name: str) -> list[Sheet]:
    """A workbook's visible sheets, or a text file as each separator would split it."""
    if not data.strip():
        raise BadInput(f"{name} is empty. It needs a header row and the rows below it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(f"{name} is an old .xls file or has a password. Save it as plain .xlsx or CSV.")
    if not data.startswith(_ZIP):
        return delimited.splittings(data, name)
    found = _workbook(data, name)
    return [
        Sheet(f"{name}, sheet {title!r}" if len(found) > 1 else name, iter(rows), title=title)
        for title, rows in found.items()
    ]


@lru_cache(maxsize=4)  # A search plans hundreds of experiments from one file.
def _workbook(data: bytes, name: str) -> dict[str, list[Row]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 10**6:
                raise BadInput(
                    f"{name} unpacks to more than {MAX_UNPACKED_MB} MB. Save the table alone, as CSV."
                )
        return library_for(suffix_of(data)).sheets(data, name)
    except BadInput:
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, the XML parser or the library.
        why = "is damaged, has a password, or is not a workbook"
        raise BadInput(f"{name} {why}. Save it again as .xlsx or CSV.") from error


def suffix_of(workbook: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return ".ods" if "content.xml" in archive.namelist() else ".xlsx"


def library_for(suffix: str) -> Any:
    """The module for a kind of workbook. Both are slow to import."""
    if suffix == ".ods":
        from sim.sheets import opendocument

        return opendocument
    from sim.sheets import workbook

    return workbook
