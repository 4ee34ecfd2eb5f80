"""From a file of any format to its sheets. The format is told from the bytes, because people rename files."""

import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from sim.errors import BadInput
from sim.sheets import delimited, encoding
from sim.sheets.model import Edits, Row, Sheet
from sim.sheets.settings import NO_SETTINGS, FileSettings, Flags
from sim.text import names
from sim.text.values import Value

MAX_MB, MAX_UNPACKED_MB = 5, 20
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class WorkbookFormat(Protocol):
    """The functions that the modules `xlsx` and `ods` both have."""

    def visible_sheets(self, data: bytes) -> list[str]: ...
    def read_rows(self, data: bytes, title: str, name: str) -> Iterator[Row]: ...
    def workbook_bytes(self, rows: Iterable[Iterable[Value]], name: str) -> bytes: ...
    def edited(self, data: bytes, title: str, edits: Edits) -> bytes | None: ...


@dataclass(frozen=True)
class TableFile:
    """A file that has been opened. A text file has an `encoding`, and a workbook has `titles`."""

    name: str
    data: bytes
    encoding: str = ""
    titles: tuple[str, ...] = ()

    def sheets(self, title: str = "") -> list[Sheet]:
        """The visible sheets, or the one with this `title`; or a text as each separator would split it."""
        if not self.encoding:
            titles = [names.match(title, self.titles, f"{self.name} has no visible sheet")] if title else None
            return [self._sheet(title) for title in titles or self.titles]
        if title:
            raise BadInput(f"{self.name} is a text file, so it has no sheet {title!r}.")
        try:
            text = self.data.decode(self.encoding)
        except UnicodeError:
            raise BadInput(f"{self.name} is not {encoding.label(self.encoding)} text.") from None
        return delimited.splittings(text, self.name)

    def _sheet(self, title: str) -> Sheet:
        name = f"{self.name}, sheet {title!r}" if len(self.titles) > 1 else self.name

        def rows() -> Iterator[Row]:
            yield from _workbook_rows(self.data, title, name)

        return Sheet(name, rows(), title=title)

    def encoding_note(self, flags: Flags) -> str:
        if self.encoding in ("", encoding.UTF_8):
            return ""
        return f"The file was read as {encoding.label(self.encoding)}. To change that, use {flags.encoding}."

    def sheet_note(self, flags: Flags, read: str = "") -> str:
        """How to choose another sheet than the one that was `read`."""
        if len(self.titles) < 2:
            return ""
        others = names.listed([repr(title) for title in self.titles if title != read], "and")
        return f"The workbook {'also has' if read else 'has'} {others}: choose with {flags.sheet}."

    @contextmanager
    def explaining_errors(self, flags: Flags, title: str) -> Iterator[None]:
        """Add to a refusal how we chose to read the file, since that may be its cause."""
        try:
            yield
        except BadInput as error:
            is_settled = title or flags.sheet in str(error)
            if note := self.encoding_note(flags) or ("" if is_settled else self.sheet_note(flags)):
                raise BadInput(f"{error} {note}") from error.__cause__
            raise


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


def open_file(
    data: bytes, name: str, given: FileSettings = NO_SETTINGS, usual: FileSettings = NO_SETTINGS
) -> TableFile:
    """Text is in the `given` encoding. Without one, it may be Unicode or in the `usual` encoding."""
    if not data.strip():
        raise BadInput(f"{name} is empty. It needs a header row and the rows below it.")
    if data.startswith(_OLE):
        raise BadInput(f"{name} is an old .xls file or has a password. Save it as plain .xlsx or CSV.")
    if data.startswith(_ZIP):
        return TableFile(name, data, titles=_workbook_titles(data, name))
    codec = given.encoding or encoding.detect(data)
    if usual.encoding and not given.encoding and codec not in encoding.UNICODE:
        codec = usual.encoding
    return TableFile(name, data, codec)


@lru_cache(maxsize=4)  # A search plans hundreds of experiments from one file.
def _workbook_titles(data: bytes, name: str) -> tuple[str, ...]:
    with _refusing_damage(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 10**6:
            raise BadInput(f"{name} unpacks to more than {MAX_UNPACKED_MB} MB. Save the table alone, as CSV.")
        return tuple(workbook_format(suffix_of(data)).visible_sheets(data))


@lru_cache(maxsize=64)
def _workbook_rows(data: bytes, title: str, name: str) -> list[Row]:
    with _refusing_damage(name):
        return list(workbook_format(suffix_of(data)).read_rows(data, title, name))


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (BadInput, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # It may come from zipfile, zlib, an XML parser, or a panic in calamine.
        why = "is damaged, has a password, or is not a workbook"
        raise BadInput(f"{name} {why}. Save it again as .xlsx or CSV.") from error


def suffix_of(workbook: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return ".ods" if "content.xml" in archive.namelist() else ".xlsx"


def workbook_format(suffix: str) -> WorkbookFormat:
    """The module for a kind of workbook. Both are slow to import."""
    if suffix == ".ods":
        from sim.sheets import ods

        return ods
    from sim.sheets import xlsx

    return xlsx
