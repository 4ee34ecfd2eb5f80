import shutil
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import sim
from tests.plans.conftest import ARMIES
from tests.studies.games import LOTTERY

DOODLE = Path(__file__).with_name("doodle.py")
LONG = "hold:at=12,mistakes=0.25"
STUDIES = {
    "run": lambda: sim.run("pig", games=3000, players=3, strategies=["hold", LONG], seed=1),
    "odd names": lambda: sim.run(DOODLE, games=2000, rules={"jam": 0.01}, seed=1),
    "one game": lambda: sim.run("pig", games=1, seed=1),
    "nobody wins": lambda: sim.run(DOODLE, games=500, rules={"jam": 1}, seed=1),
    "solitaire": lambda: sim.run("pig", games=200, players=1, max_turns=12, seed=1),
    "replay": lambda: sim.replay("pig", seed=1, index=3),
    "one point": lambda: sim.sweep("pig", vary={"goal": [50]}, games=300, seed=1),
    "one option": lambda: sim.sweep("pig", vary={"goal": "20:100:20"}, games=300, players=6, seed=1),
    "one ruling": lambda: sim.sweep(DOODLE, vary={"host": ["plain", "favoured"]}, games=300, seed=1),
    "two options": lambda: sim.sweep(DOODLE, vary={"length": "2:4:1", "players": [2, 3]}, games=300, seed=1),
    "three options": lambda: sim.sweep(
        "pig",
        vary={"goal": [20, 40], "players": [2, 3], "player1.at": [9, 20]},
        metrics="turns.mean",
        games=99,
        seed=1,
    ),
    "compare": lambda: sim.compare("pig", changes={"goal": 50}, games=3000, seed=1),
    "no change": lambda: sim.compare(DOODLE, changes={"ink": "blue"}, games=300, seed=1),
    "audit": lambda: sim.audit(DOODLE, games=3000, seed=1),
    "no rulings": lambda: sim.audit("pig", games=10, seed=1),
    "tournament": lambda: sim.tournament("pig", strategies=["hold", LONG, "random"], games=200, seed=1),
    "lone players": lambda: sim.tournament("pig", strategies=["hold", LONG], players=1, games=200, seed=1),
    "ladder": lambda: sim.tournament(
        "pig", ladder=True, max_rollouts=4, rules={"goal": 20}, games=40, seed=1
    ),
    "balance": lambda: sim.balance(
        "pig", vary={"goal": "20:100:20"}, targets="turns.mean=9..16", players=[2, 3], games=1000, seed=1
    ),
    "components": lambda: sim.components(DOODLE, games=3000, seed=1),
    "where": lambda: sim.run("pig", where="turns > 20", games=300, seed=1),
    "by": lambda: sim.run(LOTTERY, by="last", games=3000, seed=1),
    "moves": lambda: sim.moves("pig", games=300, seed=1),
    "solve": lambda: sim.solve("kuhn_poker", precision=0.001),
    "each": lambda: sim.sweep("pig", each="*", games=300, seed=1),
    "playtests": lambda: sim.playtests("pig", Path(__file__).with_name("evenings.csv"), games=2000, seed=1),
    "unfold": lambda: sim.unfold("pig", games=300, seed=1),
    "learn": lambda: sim.learn("menagerie", effort=0.002, games=300, seed=1),
    "learn alone": lambda: sim.learn("pig", effort=0.002, players=1, games=300, seed=1),
    "plans": lambda: sim.plans(ARMIES, effort=0.02, games=2000, seed=1),
}


@cache
def study(name):
    return STUDIES[name]()


@pytest.fixture(scope="session")
def page_of(tmp_path_factory):
    """The report of some of STUDIES, drawn once."""

    @cache
    def page_of(*names):
        path = tmp_path_factory.mktemp("report") / "report.html"
        sim.report(map(study, names), path)
        return path

    return page_of


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "These tests drive a real browser. Install one: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a file in the browser. The test fails if the page logs, alerts or asks for anything."""
    trouble, pages = [], []

    def visit(path, **settings):
        page = browser.new_page(**settings)
        pages.append(page)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert trouble == []
