"""How strong `learned` is at the usual effort, for three training seeds. It takes about an hour.

Each ratio is of a figure to its goal. Players meet on the same deals in both seats, or play alone.
Name other seeds in `TRAINING_SEEDS`, to measure only those.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sim
from benchmarks.kuhn_reply import best_reply
from benchmarks.timing import Ratio, training_seeds
from sim.engine.experiment import plan
from sim.learning.preparing import with_learning
from sim.results.estimate import Estimate
from sim.results.wording import span
from sim.runner.workers import usable_cores
from sim.studies.shared.settings import Watcher

HERE = Path(__file__).parent
NIM = HERE.parent / "tests/solving/games/nim.py"
WITCHES = {"kingdom": "witches"}
# The game, its rules, the learner's settings, the games to play, and the share to win against each rival.
CONTESTS: tuple[tuple[str, dict[str, str], str, int, dict[str, float]], ...] = (
    ("pig", {}, "", 1_000_000, {"hold": 0.53}),
    ("pig", {}, ",against=hold", 1_000_000, {"hold": 0.545}),
    ("dominion", WITCHES, "", 10_000, {"money:copies=0": 0.9, "money": 0.75, "money:card=Witch": 0.6}),
    ("dominion", {"kingdom": "first_game"}, "", 10_000, {"money": 0.55}),
    ("dominion", {"kingdom": "random"}, "", 10_000, {"money": 0.55}),
    ("menagerie", {}, "", 20_000, {"thrifty": 0.6}),
    ("bejeweled", {}, "", 20_000, {"collector": 0.5}),
    ("forest", {}, "", 20_000, {"planner": 0.52}),
)
# The game, its rules, the rollouts and the games to play.
SEARCHES: tuple[tuple[str, dict[str, str], int, int], ...] = (
    ("connect_four", {}, 200, 200),
    ("dominion", WITCHES, 50, 40),
)


def measured(game: str | Path, metric: str, *strategies: str, **settings: Any) -> Estimate:
    result = sim.run(game, strategies=strategies, seed=1, **{"players": 2, "same_deals": True, **settings})
    return Estimate(*result.metrics.loc[metric, ["value", "low", "high"]])


def share_of(name: str, estimate: Estimate, goal: float) -> Ratio:
    return Ratio(name, 100 * estimate.value, 100 * goal, f"% ({span(estimate)})", at_least=1)


def _with_seed(seed: int) -> Iterator[Ratio]:
    learned = f"learned:seed={seed}"
    for game, rules, more, games, goals in CONTESTS:
        for rival, goal in goals.items():
            estimate = measured(game, "win.player1", learned + more, rival, rules=rules, games=games)
            yield share_of(f"{' '.join([game, *rules.values()])}: {learned}{more} / {rival}", estimate, goal)
    turns = measured("pig", "turns.mean", learned, players=1, games=1_000_000)
    yield _turns(f"pig alone: {learned}", turns, 12.65)
    yield share_of(f"orchard: {learned}", measured("orchard", "end.win", learned, games=1_000_000), 0.765)
    kuhn = with_learning(plan("kuhn_poker", seed=1, strategies=[learned]), usable_cores(), Watcher())
    yield Ratio(f"kuhn_poker: a best reply to {learned}", best_reply(kuhn), 0.03, "chips", at_most=1)
    for game, rules, rollouts, games in SEARCHES:
        plain = f"mcts:rollouts={rollouts}"
        estimate = measured(game, "win.player1", f"{plain},guide={learned}", plain, rules=rules, games=games)
        yield share_of(f"{game}: {plain},guide={learned}", estimate, 0.65)


def _turns(name: str, estimate: Estimate, goal: float) -> Ratio:
    return Ratio(name, estimate.value, goal, f"turns ({span(estimate, 'turns')})", at_most=1)


def _on_maps(learned: str) -> Iterator[Ratio]:
    for player, share, turns in ((learned, 0.3, 75), (f"{learned},from=nothing", 0.2, 90)):
        estimate = measured("catan", "win.player1", player, "greedy", players=4, games=4000)
        yield share_of(f"catan: {player} / three of greedy", estimate, share)
        yield _turns(
            f"catan: a table of {player}",
            measured("catan", "turns.mean", player, players=4, games=400),
            turns,
        )
    for players in range(2, 7):
        ours, planners = (
            measured("forest", "turns.mean", player, players=players, games=10_000)
            for player in (learned, "planner")
        )
        yield _turns(f"forest for {players}: {learned} / twice planner", ours, 2 * planners.value)


def _against_exact_play(learned: str) -> Iterator[Ratio]:
    score = measured(HERE / "yahtzee.py", "score.seat1", learned, players=1, games=20_000)
    yield Ratio(f"yahtzee: {learned}", score.value, 238, f"points ({span(score, 'number')})", at_least=1)
    reply = sim.solve(HERE / "leduc.py", against=learned).metrics.value["score.player1"]
    yield Ratio(f"leduc: a best reply to {learned}", reply, 0.15, "chips", at_most=1)
    estimate = measured(
        NIM, "win.seat1", learned, "perfect", fixed_seats=True, same_deals=False, games=20_000
    )
    yield share_of(f"nim: {learned}, from seat 1 / perfect", estimate, 0.95)


def measure() -> Iterator[Ratio]:
    for seed in training_seeds():
        yield from _with_seed(seed)
        yield from _on_maps(f"learned:seed={seed}")
        yield from _against_exact_play(f"learned:seed={seed}")
