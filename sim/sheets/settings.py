"""What a user or a game may say about a file, where it cannot be told from the file itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.errors import BadInput
from sim.sheets.encoding import codec_name


@dataclass(frozen=True)
class FileSettings:
    """The `header` is for a file that has none. Whatever is left empty is worked out from the file."""

    sheet: str = ""
    encoding: str = ""
    header: tuple[str, ...] = ()

    @classmethod
    def of(cls, sheet: str = "", encoding: str = "", header: str | Sequence[str] = ()) -> "FileSettings":
        """From what a user gave, where a header may be one text with commas between its names."""
        names = tuple(
            str(name).strip() for name in (header.split(",") if isinstance(header, str) else header)
        )
        if header and not any(names):
            raise BadInput(f"a header names the columns in order, as in name,cost,count, not {header!r}.")
        return cls(sheet, encoding and codec_name(encoding), names if header else ())


NO_SETTINGS = FileSettings()


@dataclass(frozen=True)
class Flags:
    """How a message tells the user to give each setting."""

    sheet: str = "--sheet NAME"
    encoding: str = "--encoding NAME"
    header: str = "--header A,B,C"

    @classmethod
    def for_table(cls, option: str) -> "Flags":
        start = f"--set {option}."
        return cls(f"{start}sheet=NAME", f"{start}encoding=NAME", f"{start}header=A,B,C")
