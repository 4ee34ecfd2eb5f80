"""The kinds of training that a search for plans uses. Each is one task, which may run on any machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sim.engine.player import Player
from sim.learning.actor_critic import SHARDS
from sim.learning.cache import TrainingCache
from sim.learning.evaluation import is_contested
from sim.learning.hyperparameters import SHARP
from sim.learning.player_file import TrainedPlayer
from sim.learning.resources import Progress
from sim.learning.trainer import SELF_PLAYING_SHARDS, Bonus, League, ThreadPool
from sim.learning.training import Training, TrainingRequest

OPPONENTS_COST = 0.45  # An opponent's decision takes this share of the time of one that is learnt from.


@dataclass(frozen=True)
class Method:
    share: float  # Its time, as a share of a usual training's.
    entropy_coefficient: float
    td_lambda: float
    rate: float = 1.0  # The learning rate, as a multiple of the usual one.
    purse: float = 0.0
    until: float = 0.7
    self_playing: int = SELF_PLAYING_SHARDS
    mixes: bool = False  # Whether it must stay as hard to foresee as `learned` does.


# A scout starts from nothing, and is paid for a while to make moves that the best players neglect.
SCOUT = Method(0.42, entropy_coefficient=0.06, td_lambda=0.85, purse=1.0)
SHORT_SCOUT = replace(SCOUT, share=0.05, purse=2.0)
# The champion is the most promising scout, trained on without pay. The runner-up is the next.
CHAMPION = Method(0.8, entropy_coefficient=0.05, td_lambda=0.9, rate=0.77, mixes=True)
RUNNER_UP = replace(CHAMPION, share=0.3)
# The defender is the first plan, trained on against the scouts.
DEFENDER = replace(CHAMPION, share=0.12, rate=0.4, entropy_coefficient=0.02)
# The counter is a scout that meets only a new best plan, and is paid for moves that no plan makes.
COUNTER = replace(SHORT_SCOUT, share=0.12, self_playing=0)
# A specialist is the best player, paid to the end to take one of its own forks in every game.
SPECIALIST = Method(0.08, entropy_coefficient=0.03, td_lambda=0.9, purse=0.6, until=2.0, self_playing=0)


@dataclass(frozen=True)
class Course:
    number: int  # It gives the course its own dice, and its own checkpoints.
    method: Method
    like: TrainedPlayer  # The player whose inputs it has.
    carries_on: bool  # Whether it starts with that player's weights too.
    opponents: Sequence[Player]
    paid: tuple[int, ...]
    max_turns: int  # A paid player would otherwise put off the end, to go on earning.


def follow(
    request: TrainingRequest, cache: TrainingCache, course: Course, pool: ThreadPool, progress: Progress
) -> TrainedPlayer:
    training, method = Training(request, pool, cache, progress), course.method
    table, design, mentor = training.table, *training.design_of(course.like)
    if not course.carries_on and not training.survey.has_map:  # A mentor would hold it to the mentor's plan.
        design, mentor = design._replace(has_mentor=False), None
    # In a long game it need not bluff, and a stray move in each long turn would wreck an engine.
    bluffs = method.mixes and training.task.sharpness < SHARP
    task = training.task if bluffs else training.task.for_a_plan
    opponents = course.opponents if is_contested(table) else ()
    rivals = (SHARDS - method.self_playing) * (table.players - 1) * bool(opponents)
    cost = 1 + OPPONENTS_COST * rivals / (SHARDS * table.players - rivals)
    usual = task.hyperparameters(design, request.effort * method.share / cost, adapts=False)
    hyperparameters = replace(
        usual,
        learning_rate=usual.learning_rate * method.rate,
        entropy_coefficient=usual.entropy_coefficient if mentor else method.entropy_coefficient,
        td_lambda=method.td_lambda,
    )
    league = League(opponents, method.self_playing, Bonus(course.paid, method.purse, method.until))
    trainer = training.new_trainer(
        course.number, design, hyperparameters, mentor, course.like if course.carries_on else None,
        replace(table, max_turns=min(table.max_turns, course.max_turns)), league,
    )  # fmt: skip
    learnt = replace(training.train(course.number, trainer, 1.0), sharpness=task.sharpness)
    return training.following(learnt) if mentor else learnt
