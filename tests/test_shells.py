"""Printed commands, and the docs' examples, in bash, cmd and PowerShell."""

import re
import shlex
import sys
from pathlib import Path

import pytest
import shellingham
from hypothesis import given, settings
from hypothesis import strategies as st

import sim
from sim.results.privacy import path_hider
from sim.text import shells
from sim.text.commands import Command
from sim.text.shells import CMD, POSIX, POWERSHELL, SHELLS

ROOT = Path(__file__).parents[1]


def as_cmd_reads(text):
    def unquoted(word):
        return re.sub(r'(\\+)\1(?="|\Z)', r"\1", word[1:-1]).replace('""', '"')

    words = re.findall(r'(?:"[^"]*"|\S)+', re.sub(r'(?<=%)"(\w+)"(?=[%:])', r"\1", text))
    return [unquoted(word) if word.startswith('"') else word for word in words]


def as_powershell_reads(text):
    words = re.findall(r"""((?:'[^']*')+)|"([^"]*)"|(\S+)""", text)
    return [re.sub(r"(['‘’‚‛])\1", r"\1", single[1:-1]) + double + bare for single, double, bare in words]


READERS = {POSIX: shlex.split, CMD: as_cmd_reads, POWERSHELL: as_powershell_reads}


@pytest.mark.parametrize(
    ("word", "cmd", "powershell"),
    [
        (r"C:\games\Дуб.py", r"C:\games\Дуб.py", None),
        ("seat_gap<0.02", '"seat_gap<0.02"', None),
        ("players=2,3", '"players=2,3"', None),
        ("cards.King's Court & Co.cost=3", '"cards.King\'s Court & Co.cost=3"', None),
        ("worth=-2%..2%", '"worth=-2%..2%"', None),
        ("", '""', None),
        ("Bob's $(cash)", '"Bob\'s $(cash)"', "'Bob''s $(cash)'"),
        ('a "b&c"', '"a ""b&c"""', "'a \"b&c\"'"),
        ("my runs\\", '"my runs\\\\"', "'my runs\\'"),
        ("%PATH% 2", '"%"PATH"% 2"', '"%PATH% 2"'),
    ],
)
def test_a_word_on_windows(word, cmd, powershell):
    assert (CMD(word), POWERSHELL(word)) == (cmd, powershell or cmd)


@pytest.mark.parametrize("shell", SHELLS)
@settings(derandomize=True, deadline=None, database=None)
@given(words=st.lists(st.text("a \\\"'$%^&’“:", max_size=6), max_size=3))
def test_a_command_reads_back(shell, words):
    assert READERS[shell](Command(tuple(words)).typed_in(shell)) == words


@pytest.mark.parametrize("printed_in", SHELLS)
@pytest.mark.parametrize("path", [r"C:\Users\me\game.py", r"D:\Bob's $ games\game.py"])
def test_a_path_is_hidden_whichever_shell_it_was_quoted_for(printed_in, path):
    command = Command.simulate("run", path, "--seed", "1")
    text = path_hider([command])(command.typed_in(printed_in))
    assert READERS[printed_in](text) == ["simulate", "run", "game.py", "--seed", "1"]


@pytest.mark.parametrize(("name", "shell"), [("cmd", CMD), ("pwsh", POWERSHELL), ("bash", POSIX)])
def test_the_shell_on_windows_is_the_one_that_started_us(name, shell, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(shellingham, "detect_shell", lambda: (name, f"{name}.exe"))
    assert shells.users_shell.__wrapped__() is shell


def test_a_result_is_quoted_for_the_users_shell(monkeypatch):
    monkeypatch.setattr(shells, "users_shell", lambda: CMD)
    assert '--metric "win.*"' in sim.run("pig", games=10, metrics="win.*").command


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_an_example_works_in_every_shell(page):
    """Use double quotes, keep it on one line, and put any comment on the line above."""
    text = page.read_text(encoding="utf-8")
    lines = re.findall(r"^(?:\$ )?((?:simulate|pip|dask) .*)", text, re.MULTILINE)
    for command in (*lines, *re.findall(r"`((?:simulate |--\w)[^`\n]*)`", text)):
        assert not re.search(r"['<*]| #| \\$", re.sub(r'"[^"]*"', "", command)), command
    assert "playtester[" not in text
