import re
from pathlib import Path

from sim import kit

DOCS = Path(__file__).parents[2] / "docs"


def test_the_tutorial_does_what_it_shows(simulate, tmp_path):
    """Each piece of code is added to the file, where a later definition replaces an earlier one."""
    game, commands = tmp_path / "brim.py", 0
    for kind, text in re.findall(r"```(python|console)\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.S):
        if kind == "python":
            with game.open("a") as file:
                file.write(f"{text}\n\n")
            continue
        command, *shown = text.splitlines()
        ran, commands = simulate(command.removeprefix("$ ")), commands + 1
        assert ran.status == 0, ran.err
        assert " ".join(" ".join(shown).rstrip("…").split()) in " ".join(ran.out.split())
    assert commands == 6
    assert "exactly full" in (tmp_path / "brim.html").read_text()


def test_the_reference_names_all_that_a_game_can_call():
    reference = (DOCS / "kit.md").read_text()
    methods = {name for cls in (kit.State, kit.Pile, kit.Legal, kit.Dice, kit.Canvas) for name in dir(cls)}
    missing = {name for name in methods if name[0] != "_" and not re.search(rf"[`.]{name}\b", reference)}
    assert missing <= {"bits", "forget_order"}
