"""`run.json`: which study a folder holds, how to repeat it, and its result. See docs/saving.md."""

import json
from dataclasses import dataclass, field, fields
from types import GenericAlias
from typing import Any

from sim.errors import BadInput
from sim.store.files import Files, checksum, compact

NAME = "run.json"
FORMAT = 1  # Raise it when an older release would misread a folder, and keep reading the older formats.
_UNSUMMED = ("format", "version", "streams", "checksum")  # These say who wrote the rest.


@dataclass
class Manifest:
    version: str
    streams: int
    verb: str
    game: str
    seed: int
    identity: dict[str, Any]
    command: str = ""  # Known once there is a result.
    rules: dict[str, Any] = field(default_factory=dict)  # Of the first experiment, as are the strategies.
    strategies: list[str] = field(default_factory=list)
    settings: str = ""  # A hash of the settings and tables of the first experiments played.
    code: str = ""  # A hash of their games' and strategies' source.
    keep_games: bool = False
    experiments: list[dict[str, Any]] = field(default_factory=list)  # Those behind the result.
    result: dict | None = None

    @classmethod
    def read(cls, files: Files) -> "Manifest":
        with files.reading(NAME):
            data = json.loads(files.path(NAME).read_bytes())
            if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
                raise files.damaged(NAME, "has no format version, so Playtester may not have written it")
            if data["format"] > FORMAT:
                raise BadInput(
                    f"{files.root} was saved by a newer Playtester, in format {data['format']}; "
                    f"this one reads up to format {FORMAT}. Upgrade Playtester to open it."
                )
            for member in fields(cls):
                kind: Any = member.type.__origin__ if isinstance(member.type, GenericAlias) else member.type
                if member.name not in data or not isinstance(data[member.name], kind):
                    raise files.damaged(NAME, f"has no valid {member.name!r}")
            if data.get("checksum") != _checksum(data):
                raise files.damaged(NAME, "has been changed since it was saved")
            return cls(**{member.name: data[member.name] for member in fields(cls)})

    def write(self, files: Files) -> None:
        data = {"format": FORMAT, **vars(self)}
        data["checksum"] = _checksum(data)
        # A line for each key keeps the head of the file readable, above tables of any length.
        lines = ",\n".join(f"  {compact(key)}: {compact(value)}" for key, value in data.items())
        files.write(NAME, f"{{\n{lines}\n}}\n".encode())


def _checksum(data: dict[str, Any]) -> str:
    return checksum({key: value for key, value in data.items() if key not in _UNSUMMED})
