"""Who takes part in a tournament, and in which seats."""

from collections.abc import Sequence

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.errors import BadInput
from sim.loading.strategy import strategies_of
from sim.studies.shared.planning import Planner
from sim.text.values import Domain

CLIMBER, BUDGET = "mcts", "rollouts"
USUAL_TOP, FEWEST_DOUBLINGS = 1024, 4


def field(planner: Planner) -> tuple[list[Player], list[str]]:
    """The strategies given, and a note of each that is left out. With none or one, the game's own join."""
    given = [planner.player(text) for text in planner.settings.strategies]
    for place, player in enumerate(given):
        if player in given[:place]:
            raise BadInput(
                f"{player} is entered twice. Give each strategy once, or change a setting, "
                f"as in -s {player.changed('mistakes', 0.1)}"
            )
    if len(given) > 1:
        return given, []
    notes = []
    for name, strategy in strategies_of(planner.game).items():
        if strategy.learns or strategy.solves:  # These take a while to get ready, so enter only if named.
            continue
        if lacking := strategy.lacks(planner.game):
            notes.append(f"{name} is left out: it needs a {lacking[0]} function, and the game has none.")
        elif (own := planner.player(name)) not in given:
            given.append(own)
    if len(given) < 2:
        raise BadInput(
            f"a tournament needs two strategies, and only {given[0]} can play {planner.game.name}. "
            f"{' '.join(notes)} Add that, or a strategy of your own: -s my_bots.py:careful"
        )
    return given, notes


def rungs(planner: Planner, top: int | str | None) -> list[Player]:
    """One search player at doubling budgets. With one rollout, `mcts` sees only a win or a loss in one."""
    first, *others = [planner.player(text) for text in planner.settings.strategies or [CLIMBER]]
    if others or BUDGET not in first.strategy.params:
        raise BadInput(
            f"--ladder plays one search strategy at doubling {BUDGET}. "
            f"Leave out -s, or give the lowest rung, as in -s {CLIMBER}:{BUDGET}=25"
        )
    foot = int(first.settings.get(BUDGET, max(1, first.strategy.params[BUDGET].domain.low or 1)))
    limit = int(first.strategy.params[BUDGET].domain.high or 2**30)
    if not 2 <= 2 * foot <= limit:
        raise BadInput(f"a ladder's lowest rung must have from 1 to {limit // 2:,} {BUDGET}, not {foot:,}.")
    if top is None:
        top = min(limit, max(USUAL_TOP, foot << FEWEST_DOUBLINGS))
    top = int(Domain(int, 2 * foot, limit).read(top, "--max-rollouts"))
    return [planner.player(first.changed(BUDGET, foot << step)) for step in range((top // foot).bit_length())]


def experiments_for(planner: Planner, sides: Sequence[Player], seats: int) -> list[Experiment]:
    """Two strategies share the seats evenly: at an odd table, each has the spare seat in turn.

    One strategy has the table to itself.
    """
    first, last = str(sides[0]), str(sides[-1])
    splits = sorted({seats // 2, seats - seats // 2}) if len(sides) > 1 else [0]
    return [planner.plan(strategies=[first] * split + [last], same_deals=True) for split in splits]


def rollouts_of(player: Player) -> int:
    return int(dict(player.values)[BUDGET])
