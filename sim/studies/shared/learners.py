"""What `learn` and `plans` share: the learner's flags, whom it meets, and for how many games."""

import math
from collections.abc import Mapping, Sequence

from sim.engine.player import Player
from sim.errors import BadInput
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import LEAST_EFFORT, MOST_EFFORT
from sim.loading.strategy import learner_of, strategies_of
from sim.runner.job import Job
from sim.studies.shared.planning import Planner, significant, usual_games
from sim.studies.shared.study import Study
from sim.system.destination import Destination
from sim.text.values import Domain, Value

PLAYER_FILE = Destination("player", (".player",), "known by the end of its name")
FEWEST_USUAL_GAMES, FEWEST_DEALS = 2000, 10
UNUSED = {"fixed_seats": "--fixed-seats", "same_deals": "--same-deals", "metrics": "--metric"}


def refuse_unused(verb: str, planner: Planner) -> None:
    for name in (name for name in UNUSED if getattr(planner.settings, name)):
        raise BadInput(f"{verb} has no use for {UNUSED[name]}. Leave it out.")


def learner_settings(effort: float | str | None, seed: int | str | None) -> dict[str, Value]:
    own: dict[str, Value] = {}
    if effort is not None:
        own["effort"] = Domain(float, LEAST_EFFORT, MOST_EFFORT).read(effort, "--effort")
    if seed is not None:
        own["seed"] = Domain(int, 0, 10**9).read(seed, "--training-seed")
    return own


def learner_with(planner: Planner, own: Mapping[str, Value]) -> Player:
    name, pairs = learner_of(planner.game), ",".join(f"{key}={value}" for key, value in own.items())
    return planner.player(f"{name}:{pairs}")


def rivals_of(planner: Planner, *first: Player | None) -> list[Player]:
    """The strategies to meet. Generic searches are slow, so they come only when they are named."""
    offered = strategies_of(planner.game).items()
    own = [name for name, strategy in offered if not (strategy.mark.generic or strategy.lacks(planner.game))]
    named = [planner.player(text) for text in (*planner.settings.strategies, *own, "random")]
    return list(dict.fromkeys(filter(None, [*first, *named])))


def games_of_a_meeting(study: Study, learnt: TrainedPlayer, jobs: Sequence[Job], share: float) -> int:
    """This share of a usual training's games, in whole deals. A part of one would favour a seat."""
    games, stride = study.games, math.lcm(*(job.stride for job in jobs))
    if not (study.settings.games or study.settings.precision):
        most = usual_games(experiment for job in jobs for experiment in job.experiments)
        affordable = int(learnt.games / max(learnt.effort, 0.1) * share)
        games = min(most, max(FEWEST_USUAL_GAMES, significant(affordable)))
    return max(FEWEST_DEALS, -(-games // stride)) * stride
