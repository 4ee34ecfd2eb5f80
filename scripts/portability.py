"""Run the same jobs natively, in Windows Python under Wine and in Arm Python under QEMU, and compare them.

It needs Debian on x86-64 and micromamba, and installs Wine and QEMU if they are missing.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.13"  # Under Wine, Dask hangs in a clock that it uses before this version.
SPREADSHEET = "Name;Qty;Cost ($);Power\r\nДракон;20;$3;5\r\nÉlan;20;$1;1\r\n"
NOT_IN_WINE = 'import sys, _winapi\nsys.modules["_wmi"] = None\ndel _winapi.CopyFile2\n'
# Each gives the file that is compared. Without one, that is what it prints.
JOBS = {
    "main job": ("--games 1e5 --players 4 --seed 7 --format csv", ""),
    "Dominion": ("dominion -s money -s smithy --games 2000 --seed 7 --format csv", ""),
    "search": ("tic_tac_toe -s mcts -s lookahead --games 200 --seed 7 --format csv", ""),
    "spreadsheet": ("components menagerie --set cards=cards.csv --games 2000 --seed 7 --format csv", ""),
    "training": ("learn pig --effort 0.02 -o pig.player", "pig.player"),
    "report": ("pig --games 2000 --seed 7 --report pig.html", "pig.html"),
}


class Platform:
    """This machine's own Python. Each platform works in a folder of its own."""

    name = "native"

    def __init__(self, home: Path) -> None:
        self.folder = home / self.name

    def set_up(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def python(self) -> list[str]:
        return [sys.executable]

    def environment(self) -> dict[str, str]:
        return {}

    def play(self, flags: str, made: str) -> bytes:
        """What a job gives. It starts with no cache, so that this platform does all of the work."""
        work = self.folder / "work"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        (work / "cards.csv").write_bytes(SPREADSHEET.encode())
        command = [*self.python(), "-m", "sim", *flags.split()]
        environment = os.environ | self.environment() | {"PLAYTESTER_CACHE": "cache"}
        done = subprocess.run(command, cwd=work, env=environment, input=b"", capture_output=True, check=True)
        return (work / made).read_bytes() if made else done.stdout.removeprefix("\ufeff".encode())


class Foreign(Platform):
    """Python from conda-forge, with the libraries in `site`. Playtester itself is read from this clone."""

    conda: str
    wheels: tuple[str, ...]
    debian: tuple[str, ...]
    also: tuple[str, ...] = ()  # What pip leaves out, since it goes by the system that it runs on.

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.prefix, self.site = self.folder / "python", self.folder / "site"

    def set_up(self) -> None:
        super().set_up()
        if subprocess.run(["dpkg", "--status", *self.debian], capture_output=True).returncode:
            as_root = ["sudo"] if os.geteuid() else []
            quietly(*as_root, "apt-get", "update")
            quietly(*as_root, "apt-get", "install", "-y", "--no-install-recommends", *self.debian)
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        wanted = [*project["dependencies"], *project["optional-dependencies"]["cluster"], *self.also]
        wanted += ["pytest", "hypothesis", "scipy"]  # For --python -m pytest.
        stamp, facts = self.folder / "installed", "\n".join([PYTHON, *wanted])
        if not (stamp.exists() and stamp.read_text() == facts):
            print(f"Setting up {self.name} in {self.folder}.", file=sys.stderr)
            self.install(wanted)
            stamp.write_text(facts)
        record = self.site / "playtester-0.dist-info"  # The games are found through its entry points.
        record.mkdir(exist_ok=True)
        for name in ("METADATA", "entry_points.txt"):
            installed = metadata.distribution("playtester").read_text
            (record / name).write_text(installed(name) or installed("PKG-INFO") or "", encoding="utf-8")

    def install(self, libraries: Sequence[str]) -> None:
        for folder in (self.prefix, self.site):
            shutil.rmtree(folder, ignore_errors=True)
        where = "--prefix", self.prefix, "--platform", self.conda
        quietly("micromamba", "create", "--yes", *where, "--channel", "conda-forge", f"python={PYTHON}")
        tags = [f"--platform={each}" for each in self.wheels]
        target = f"--target={self.site}", f"--python-version={PYTHON}", "--only-binary=:all:", "--no-compile"
        quietly(sys.executable, "-m", "pip", "install", *target, *tags, *libraries)


class Arm(Foreign):
    name, conda = "arm", "linux-aarch64"
    wheels = ("manylinux_2_28_aarch64", "manylinux_2_27_aarch64", "manylinux2014_aarch64")
    debian = ("qemu-user-static", "libc6-arm64-cross", "libgcc-s1-arm64-cross", "libstdc++6-arm64-cross")

    def python(self) -> list[str]:
        program = self.prefix / "bin" / f"python{PYTHON}"
        return ["qemu-aarch64-static", "-cpu", "neoverse-n1", "-L", "/usr/aarch64-linux-gnu", str(program)]

    def environment(self) -> dict[str, str]:
        return {"PYTHONPATH": f"{ROOT}:{self.site}"}


class Windows(Foreign):
    name, conda, wheels = "windows", "win-64", ("win_amd64",)
    debian, also = ("wine", "wine64", "binutils"), ("colorama", "tzdata")

    def python(self) -> list[str]:
        return ["wine", str(self.prefix / "python.exe")]

    def environment(self) -> dict[str, str]:
        return {
            "WINEPREFIX": str(self.folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": f"Z:{self.prefix};Z:{self.prefix}/Library/bin".replace("/", "\\"),
            "PYTHONPATH": f"Z:{ROOT};Z:{self.site}".replace("/", "\\"),
        }

    def install(self, libraries: Sequence[str]) -> None:
        super().install(libraries)
        quietly("wineboot", "--init", environment=self.environment())
        # Wine 8 lacks this library of Windows, and Python must be kept from two things more.
        missing = self.folder / "wine/drive_c/windows/system32/bcryptprimitives.dll"
        if not missing.exists():
            exports = self.folder / "exports.def"
            exports.write_text(f"LIBRARY {missing.name}\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
            quietly("ld", "-m", "i386pep", "--shared", "-e", "0", exports, "-o", missing)
        (self.site / "sitecustomize.py").write_text(NOT_IN_WINE)


PLATFORMS = {each.name: each for each in (Windows, Arm)}


def quietly(*command: str | Path, environment: dict[str, str] | None = None) -> None:
    subprocess.run(command, env=os.environ | (environment or {}), capture_output=True, check=True)


def comparable(job: str, data: bytes) -> list[bytes]:
    """A report is compared by its words and figures. Its charts' outlines depend on the font library."""
    if job == "report":
        return re.sub(rb"<style.*?</style>|<[^>]*>", b"\n", data, flags=re.DOTALL).split()
    return data.split(b"\n")


def agrees(job: str, platform: Platform, expected: bytes) -> bool:
    try:
        found = platform.play(*JOBS[job])
    except subprocess.CalledProcessError as error:
        print(f"{job} on {platform.name}: FAILED, status {error.returncode}")
        print(error.stderr.decode(errors="replace"), flush=True)
        return False
    changes = list(
        difflib.diff_bytes(difflib.unified_diff, comparable(job, expected), comparable(job, found))
    )
    verdict = "the same bytes" if found == expected else "DIFFERENT" if changes else "the same text"
    shown = (repr(line[:200]) for line in changes[2:20])
    print(f"{job} on {platform.name}: {verdict}", *shown, sep="\n", flush=True)
    return not changes


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/portability", description=__doc__)
    add = parser.add_argument
    add("--platform", action="append", choices=PLATFORMS, help="default: both")
    add("--job", action="append", choices=JOBS, help="default: all")
    add("--folder", type=Path, default=ROOT / ".platforms", help="where they are installed: about 3 GB")
    add("--python", nargs=argparse.REMAINDER, help="in place of the jobs, run Python with these arguments")
    given = parser.parse_args()
    native = Platform(given.folder.resolve())
    others = [PLATFORMS[name](given.folder.resolve()) for name in given.platform or PLATFORMS]
    for platform in (native, *others):
        platform.set_up()
    if given.python:
        commands = (([*each.python(), *given.python], os.environ | each.environment()) for each in others)
        return max(
            abs(subprocess.run(command, env=environment).returncode) for command, environment in commands
        )
    verdicts = []
    for job in given.job or JOBS:
        expected = native.play(*JOBS[job])
        verdicts += [agrees(job, platform, expected) for platform in others]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as error:
        sys.exit(f"error: {error.filename} is missing. See: scripts/portability --help")
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {' '.join(map(str, error.cmd))} failed:\n{error.stderr.decode(errors='replace')}")
