"""Every verb, on games that are put together at random from the kit's parts, gives an answer and a page.

For a long run, set PLAYTESTER_FUZZ to a number of games.
"""

import json
import os
import random

import pytest

import sim
from sim.errors import Unsuited

GAMES = int(os.environ.get("PLAYTESTER_FUZZ", 2))
TABLES = ["1, 1", "1, 2", "2, 2", "2, 3", "3, 3"]
DECLARATIONS = ["", "", "COOPERATIVE = True", "FOR_SCORE = True", 'ROLES = ("elf", "orc", "imp")']
SET_UPS = ["pass", "state.seat = dice.below(state.players)", 'state.pot = state.ask(0, "ante", range(3))']
CHOICES = [
    'state.ask(seat, "step", (1, 2, 3))',
    'state.ask(seat, "step", [1])',
    'state.ask(seat, "place", [(0, 1), (1, 2)])[1]',
    'len(state.ask(seat, "say", ["hum", "shout"], secret=True)) - 2',
    'rules.cards[state.ask(seat, "buy", [card.card() for card in rules.cards])].power',
    '1 + (state.ask(seat, "dare", [True], optional=True) is None)',
    'max(state.ask_all("bid", range(1, 3)))',
]
LUCK = ["0", "dice.below(2)", "dice.chance(0.1)"]
ENDS = [
    "state.win(seat)",
    "state.win(seat) if dice.chance(0.8) else state.end_in_draw()",
    "state.win_together()",
]
EXTRAS = [
    "",
    "@kit.track\ndef pot(state, rules, seat):\n    return state.pot",
    "@kit.measure\ndef left(state, rules):\n    return state.pot / 2",
    "@kit.move_name\ndef kind(state, rules, move):\n    return move[0]",
    "@kit.strategy\ndef last(state, rules, legal, dice):\n    return legal[-1]",
]
GAME = """
from sim import kit

PLAYERS = kit.players({table})
CARDS = [{{"name": "A<b>", "power": 1}}, {{"name": "B+", "power": 2}}]
{declaration}

class Card(kit.Row):
    name: str
    power: int

class Rules(kit.Rules):
    goal: int = kit.option(5, low=1, high=9)
    bonus: str = kit.ruling("Is there a bonus?", "no", "yes")
    cards: kit.Table = kit.table(Card, {{"usual": CARDS}})

class Events(kit.Events):
    stall: int = kit.event("Little progress")

class State(kit.State):
    points: kit.PerSeat
    pot: int

def setup(state, rules, dice):
    {set_up}

def turn(state, rules, dice):
    seat = state.seat
    gain = {first} + {second} + {luck} + (rules.bonus == "yes")
    state.events.stall += gain < 3
    state.points[seat] += gain
    if state.points[seat] >= rules.goal + state.pot:
        {end}

def score(state, rules, seat):
    return state.points[seat]

{extra}
"""
VERBS = [
    ("run", {}),
    ("run", {"by": "pot"}),
    ("run", {"where": "turns > 1"}),
    ("sweep", {"vary": {"goal": "4,5"}}),
    ("compare", {"changes": {"goal": 7}}),
    ("audit", {}),
    ("moves", {}),
    ("components", {}),
    ("unfold", {}),
    ("tournament", {"strategies": ["random", "mcts:rollouts=5"]}),
    ("balance", {"vary": {"goal": "4,5"}, "targets": ["turns.mean<3"]}),
    ("learn", {"effort": 0.002}),
    ("plans", {"effort": 0.002}),
    ("sweep", {"each": True}),
    ("review", {"effort": 0.002}),
]


def game_text(number):
    pick = random.Random(number).choice
    declaration = pick(DECLARATIONS)
    return GAME.format(
        table=pick(TABLES), declaration=declaration, set_up=pick(SET_UPS), first=pick(CHOICES),
        second=pick(CHOICES), luck=pick(LUCK), end=pick(ENDS[2:] if "COOP" in declaration else ENDS),
        extra=pick(EXTRAS),
    )  # fmt: skip


@pytest.mark.parametrize("number", range(GAMES))
def test_every_verb_answers(number, tmp_path):
    path, results = tmp_path / f"made{number}.py", []
    path.write_text(game_text(number), encoding="utf-8")
    assert sim.check(path, games=20, threads=1).ok
    assert sim.describe(path).to_text() and sim.replay(path, seed=1, index=0).to_text()
    calls = [(verb, {"games": 120, **settings}) for verb, settings in VERBS] + [("solve", {})]
    for verb, settings in calls:
        try:
            result = getattr(sim, verb)(path, seed=1, threads=1, **settings)
        except Unsuited:
            assert verb in ("components", "solve")
            continue
        assert result.to_text() and result.to_csv() and json.loads(result.to_json())["findings"]
        assert not [finding.text for finding in result.findings if finding.topic == "lost"]
        results.append(result)
    # The review's page has a section of most verbs. Drawing the rest too is for the long run.
    shown = results if "PLAYTESTER_FUZZ" in os.environ else [one for one in results if one.verb == "review"]
    sim.report(shown, tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size > 10_000
