"""Figures that another implementation of the rules gave, as (value, standard error). None: never seen."""

import math
import random
import statistics

import pytest

import sim
from sim.engine.experiment import plan
from sim.observers.block import play_block
from tests.games.bejeweled_model import play_random_game
from tests.games.forest_model import play_eager_game

# fmt: off
BEJEWELED = {
    "win.seat1":          [(0.298, 0.001),       (0.554, 0.002),     (0.281, 0.002)],
    "win.seat2":          [(0.2626, 0.0010),     (0.446, 0.002),     (0.264, 0.002)],
    "win.seat3":          [(0.2329, 0.0009),     (),                 (0.239, 0.002)],
    "win.seat4":          [(0.2066, 0.0009),     (),                 (0.215, 0.002)],
    "end.deadlock":       [None,                 None,               None],
    "turns.mean":         [(32.06, 0.01),        (18.86, 0.01),      (31.32, 0.03)],
    "stall.games":        [(0.1886, 0.0009),     (0.1094, 0.0010),   (0.594, 0.002)],
    "stall.per_game":     [(0.277, 0.002),       (0.154, 0.002),     (1.238, 0.006)],
    "cascade.per_game":   [(4.133, 0.005),       (2.405, 0.005),     (2.805, 0.007)],
    "crossing.per_game":  [(0.1090, 0.0007),     (0.0677, 0.0008),   (0.113, 0.001)],
    "long_line.per_game": [(0.000010, 0.000007), (0.00002, 0.00001), (0.00007, 0.00003)],
    "unpaid.per_game":    [(0.310, 0.002),       (0.0011, 0.0001),   (0.264, 0.003)],
    "short_bag.per_game": [None,                 None,               None],
    "pass.per_game":      [(1.109, 0.006),       (0.308, 0.003),     (16.57, 0.04)],
    "claim.per_game":     [None,                 None,               (1.162, 0.004)],
}
FOREST = {
    "win.seat1":           [(0.2495, 0.0010),   (0.512, 0.002),   (0.146, 0.001)],
    "win.seat2":           [(0.2498, 0.0010),   (0.488, 0.002),   (0.154, 0.001)],
    "win.seat3":           [(0.2505, 0.0010),   (),               (0.164, 0.001)],
    "win.seat4":           [(0.2501, 0.0010),   (),               (0.169, 0.001)],
    "win.seat5":           [(),                 (),               (0.176, 0.001)],
    "win.seat6":           [(),                 (),               (0.191, 0.001)],
    "end.deadlock":        [None,               None,             None],
    "turns.mean":          [(30.23, 0.05),      (22.60, 0.05),    (42.4, 0.1)],
    "stall.games":         [(0.8272, 0.0008),   (0.804, 0.001),   (0.776, 0.001)],
    "stall.per_game":      [(3.876, 0.010),     (4.30, 0.02),     (3.84, 0.01)],
    "blocked.per_game":    [(1.486, 0.004),     (0.962, 0.004),   (2.277, 0.009)],
    "ring.per_game":       [(0.1388, 0.0009),   (0.093, 0.001),   (0.212, 0.002)],
    "mountains.per_game":  [(3.421, 0.010),     (2.47, 0.01),     (4.71, 0.02)],
    "reshuffle.per_game":  [(0.1443, 0.0010),   (0.0160, 0.0004), (1.252, 0.008)],
    "raid_tie.per_game":   [(0.934, 0.002),     (0.322, 0.002),   (1.512, 0.005)],
    "empty_draw.per_game": [(0.00031, 0.00009), None,             (0.399, 0.007)],
}
# fmt: on
GAMES = {"bejeweled": ("random", BEJEWELED, play_random_game), "forest": ("eager", FOREST, play_eager_game)}
SIGMAS = 4  # About 90 figures are compared, so chance alone fails one seed in 200.


@pytest.mark.parametrize(
    ("game", "column", "players", "rules", "their_games"),
    [
        ("bejeweled", 0, 4, {}, 200_000),
        ("bejeweled", 1, 2, {}, 100_000),
        ("bejeweled", 2, 4, {"sight": 0.2, "overlook": 0.3}, 60_000),
        ("forest", 0, 4, {}, 200_000),
        ("forest", 1, 2, {}, 100_000),
        ("forest", 2, 6, {}, 100_000),
    ],
)
def test_the_kernel_reproduces_the_figures(game, column, players, rules, their_games):
    strategy, figures, _ = GAMES[game]
    found = sim.run(game, games=200_000, players=players, strategies=[strategy], rules=rules, seed=1).metrics
    for metric, columns in figures.items():
        if columns[column] is None:
            assert found.low[metric] < 6 / their_games, metric
        elif columns[column]:
            value, error = columns[column]
            our_error = (found.high[metric] - found.low[metric]) / (2 * 1.96)
            assert abs(found.value[metric] - value) < SIGMAS * math.hypot(error, our_error), metric


@pytest.mark.parametrize(
    ("game", "games", "events"),
    [
        ("bejeweled", 100, ["cascade", "pass"]),
        ("forest", 1500, ["stall", "blocked", "mountains", "raid_tie"]),
    ],
)
def test_the_model_alone_reproduces_the_commoner_figures(game, games, events):
    _, figures, play = GAMES[game]
    rng = random.Random(1)
    played = [play(4, rng) for _ in range(games)]
    samples = {f"{event}.per_game": [model.events[event] for model in played] for event in events}
    samples["turns.mean"] = [model.turns for model in played]
    samples["win.seat1"] = [int(model.winners == [0]) for model in played]
    for metric, sample in samples.items():
        error = statistics.stdev(sample) / math.sqrt(games)
        assert abs(statistics.mean(sample) - figures[metric][0][0]) < SIGMAS * error, metric


@pytest.mark.parametrize(
    ("game", "games", "strategies", "rules"),
    [
        ("bejeweled", 2, ["collector", "greedy", "blocker", "random"], {}),
        ("bejeweled", 6, ["blocker", "random:sight=0.1"], {
            "colours": 4, "gems_per_colour": 17, "super_gems": 2, "power_coin": "chosen", "overlook": 0.3,
            "crossing": "longest_line", "head_start": 1, "finish_round": True, "sets": "distinct",
        }),
        ("forest", 12, ["planner", "eager", "random"], {}),
        ("forest", 12, ["planner", "eager"], {
            "deck": "bends", "hand_size": 14, "ring_symbols": "match", "give_two": "different",
            "raid_tie": "next", "extra_turns": "single", "mountains_draw": "instead",
        }),
    ],
)  # fmt: skip
def test_plain_python_gives_the_tally_of_the_compiled_kernel(game, games, strategies, rules):
    compiled, plain = (
        play_block(
            plan(game, seed=1, strategies=strategies, rules=rules, max_turns=80, jit=jit), 0, games
        ).tally
        for jit in (True, False)
    )
    assert compiled == plain and compiled.total("end.win") > 0
