"""Secret roles and teams, and who sees which part of a state."""

from collections import Counter

import pytest

import sim
from sim.engine import observation
from sim.engine.experiment import plan
from sim.kit import views
from sim.loading.game import load_game
from sim.loading.visibility import parts_of
from sim.replaying import state_text
from sim.replaying.playthrough import Playthrough
from tests.asking.secret_games import written

COURT = """\
from sim import kit

PLAYERS = 5
ROLES = kit.roles(
    ["seer", "guard", "servant", "witch", "thug", "fool"],
    secret=True,
    teams={"good": ["seer", "guard", "servant", "fool"], "evil": ["witch", "thug"]},
    sees={"seer": "evil", "evil": ["witch", "thug"], "guard": "seer or witch"},
)

class State(kit.State):
    pass

def turn(state, rules, dice):
    if state.turn == 1:
        state.show_role(4)
        state.show_role(3, to=0)
    if state.ask(state.seat, "end", range(4)) == 0 or state.turn < 2:
        if state.turn >= 2:
            state.win_team("evil" if dice.chance(0.25) else "good")
"""
MATS = """\
from dataclasses import dataclass
from sim import kit

PLAYERS = 2

class Card(kit.Row):
    name: str

class Rules(kit.Rules):
    cards = kit.table(Card, {"usual": [{"name": "Ace"}, {"name": "King"}]})

@dataclass
class Player:
    hand: list[Card] = kit.private()
    bid: int | None = kit.private()
    plan: Card | None = None
    goods: dict[int, int] = kit.private()
    deck: list[Card] = kit.hidden()

class Mat(kit.Record):
    tiles = kit.pile(3, private=True)

class State(kit.State):
    people = kit.per_seat(Player)
    mats = kit.per_seat(Mat)

def setup(state, rules, dice):
    for seat, player in enumerate(state.people):
        player.hand.append(rules.cards[seat])
        player.deck.append(rules.cards[0])
        player.goods[seat] = 2
        state.mats[seat].tiles.add(7)

def turn(state, rules, dice):
    state.win(state.ask(0, "who", range(2)))
"""


def first_with(path, *roles):
    """A game whose first seats have these roles."""
    experiment = plan(path, seed=1, jit=False)
    games = (Playthrough(experiment, index) for index in range(5000))
    return next(game for game in games if list(map(str, game.state.role))[: len(roles)] == list(roles))


def deals(game, seat, count=600):
    disguiser, found = observation.Disguiser(game.experiment.game), Counter()
    for _ in range(count):
        disguiser.redeal(state := views.clone(game.state), game.rules, seat)
        assert observation.seen(state, seat) == observation.seen(game.state, seat)
        found[tuple(map(str, state.role))] += 1
    return found


def test_each_role_sees_what_the_game_says(tmp_path):
    game = first_with(written(tmp_path, COURT), "seer", "guard", "witch", "thug")
    lines = [state_text.plain_text(game.experiment.game, game.state, seat) for seat in range(3)]
    assert lines == [
        "role: [seer, unknown, evil, evil, unknown]",
        "role: [seer or witch, guard, seer or witch, unknown, unknown]",
        "role: [unknown, unknown, witch, thug, unknown]",
    ]


def test_a_redeal_keeps_what_a_seat_knows_and_deals_the_rest_evenly(tmp_path):
    game = first_with(written(tmp_path, COURT), "seer", "guard", "witch", "thug")
    # The seer knows who is evil, but not as what. Any two of the three other good cards may be in play.
    found = deals(game, 0)
    assert len(found) == 2 * 6 and min(found.values()) > 25
    assert all({roles[2], roles[3]} == {"witch", "thug"} for roles in found)
    assert {roles[2:4] for roles in deals(game, 2)} == {("witch", "thug")}


def test_a_role_that_was_shown_stays_known_to_those_who_saw_it(tmp_path):
    game = first_with(written(tmp_path, COURT), "servant", "fool")
    game.make(game.legal()[1])
    truth = tuple(map(str, game.state.role))
    assert {roles[3:] for roles in deals(game, 0, 50)} == {truth[3:]}
    found = deals(game, 1, 50)
    assert {roles[4] for roles in found} == {truth[4]} and len({roles[3] for roles in found}) > 1


def test_a_team_wins_together_and_each_of_its_roles_wins_whole(tmp_path):
    path = written(tmp_path, COURT)
    result = sim.run(path, games=20_000, seed=1)
    for role, chance in {"seer": 0.75, "fool": 0.75, "witch": 0.25}.items():
        assert result.metrics["value"][f"win.role.{role}"] == pytest.approx(chance, abs=0.015)
    assert any(
        each.text.startswith("The teams are not evenly matched: good wins 7") for each in result.findings
    )
    settings = {"games": 20, "seed": 1, "strategies": ["mcts:rollouts=5"]}
    assert sim.run(path, **settings).metrics.equals(sim.run(path, jit=False, **settings).metrics)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"seer": "evil"', '"seer": "evl"', "'evl', which is not dealt. Did you mean 'evil'"),
        ('"evil": ["witch", "thug"]}', '"evil": ["wich"]}', "Did you mean 'witch'"),
        ("secret=True,", "", "add secret=True"),
        ("PLAYERS = 5", "PLAYERS = 7", "at least one for each of 7 players"),
        ('win_team("evil"', 'win_team("evl"', "line 20: .*'evl'"),
        ("    pass", "    hand: list[int] = kit.private()", "State.hand is private, but belongs to no seat"),
    ],
)
def test_a_slip_is_named(tmp_path, old, new, words):
    with pytest.raises(sim.GameError, match=words):
        sim.run(written(tmp_path, COURT, (old, new)), games=100, seed=1)


def test_a_secret_may_be_a_field_of_a_players_record(tmp_path):
    game = Playthrough(plan(written(tmp_path, MATS), seed=1, jit=False), 0)
    assert " ".join(state_text.plain_text(game.experiment.game, game.state, 1).split()) == (
        "people, seat 1: hand: [1 hidden] bid: ? plan: none goods: ? deck: [1 hidden] "
        "people, seat 2: hand: [King] bid: none plan: none goods: {1: 2} deck: [1 hidden] "
        "mats, seat 1: tiles: [1 hidden] mats, seat 2: tiles: [7]"
    )
    assert len(list(observation.hidden_places(game.state, 1))) == 6


def test_the_parts_of_a_state_say_who_sees_them(tmp_path):
    found = {part.path: part.seen_by for part in parts_of(load_game(written(tmp_path, MATS)).state_shape, 2)}
    assert [found["people", 1, name] for name in ("hand", "plan", "deck")] == [0b10, -1, 0]
    assert found["mats", 0, "tiles"] == 0b01
