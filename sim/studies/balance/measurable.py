"""Refusing a target that no number of games could measure, before the search spends them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sim.engine.experiment import Experiment
from sim.engine.player import read_player
from sim.errors import BadInput, PlaytesterError
from sim.observers.block import play_block
from sim.observers.cards import CardCounts
from sim.results.wording import counted, some
from sim.runner.job import Job
from sim.studies.balance.space import Knob
from sim.studies.balance.trials import CardMetric, Trials
from sim.studies.components.acquisition import acquisitions
from sim.studies.components.worth import WORTH, CardEstimates
from sim.studies.moves.losses import LOSS
from sim.studies.shared.planning import Changes, Planner
from sim.studies.shared.study import sample_of
from sim.system.threads import interruptibly
from sim.text import names

PROBE_GAMES, STARTS_SEEN, MOST_NAMED = 2000, 100, 4


def extremes(knobs: Sequence[Knob]) -> list[Changes]:
    """The game as it is, and each option alone at each end of its values."""
    return [{}, *({knob.name: value} for knob in knobs for value in dict.fromkeys(_ends(knob)))]


def _ends(knob: Knob) -> Sequence[object]:
    numbers = [value for value in knob.values if not isinstance(value, str)]
    return [min(numbers), max(numbers)] if numbers else knob.values


def starter_varies(planner: Planner, players: int, changes: Sequence[Changes]) -> bool:
    """Whether the set-up decides who starts, under any of these changes. Only the first turn is played."""
    for change in changes:
        with suppress(PlaytesterError):  # The search will meet this failure, and report it.
            table = planner.plan({"players": players, **change})
            anyone = read_player(table.game, "random", table.rules)
            opening = replace(table, lineup=(anyone,) * players, max_turns=1)
            tally = interruptibly(partial(play_block, opening, 0, STARTS_SEEN)).tally
            if len(sample_of(opening, tally).starters) > 1 and not (
                table.start_flag or table.game.cooperative
            ):
                return True
    return False


def refuse_cards(trials: Trials, knobs: Sequence[Knob], cards: Mapping[str, CardMetric]) -> None:
    """Refuse the worth of a card that is never dealt, and the loss of one that is never offered."""
    for players in trials.goals.counts:
        wanted = {
            name: cards[name] for count, name in trials.goals.needed if count == players and name in cards
        }
        left = {name: card for name, card in wanted.items() if card.measure is WORTH or card.taking}
        for changes in extremes(knobs):
            if left and not isinstance(planned := trials.plan(changes), str):
                measured = set(_measured(trials, planned[players], left))
                left = {name: card for name, card in left.items() if name not in measured}
        if left:
            name, card = next(iter(left.items()))
            cause = "no player is ever offered the card. Put it in the game with --set, or leave it out"
            if card.measure is WORTH:
                other = f"{name.removesuffix(WORTH.name)}{LOSS.name}"
                instead = f"Aim at {other}" if other in cards else "Name the cards that are dealt"
                cause = f"chance never decides whether an opening hand holds the card. {instead}"
            raise BadInput(f"{some(list(left), MOST_NAMED)} cannot be measured: {cause}.")


def _measured(trials: Trials, experiment: Experiment, cards: Mapping[str, CardMetric]) -> Iterator[str]:
    for table in {card.table for card in cards.values()}:
        own = {name: card for name, card in cards.items() if card.table == table}
        if dealt := {name: card.row for name, card in own.items() if card.measure is WORTH}:
            anyone = read_player(experiment.game, "random", experiment.rules)  # Only the deal matters.
            job = Job.summing(
                CardCounts(replace(experiment, lineup=(anyone,) * experiment.players, max_turns=1), table)
            )
            worths = CardEstimates(job, job.play(0, PROBE_GAMES)).estimates(WORTH)
            yield from (name for name, row in dealt.items() if not math.isnan(worths[row].value))
        if taken := {name: card.row for name, card in own.items() if card.taking}:
            for taking in acquisitions(experiment, [table], trials.study.settings.watcher).values():
                yield from (name for name, row in taken.items() if taking.offers(experiment, row))


def refuse_unseen(trials: Trials, knobs: Sequence[Knob], first_games: int, most_games: int) -> None:
    """Refuse a metric that is a share of something that never happens, such as games with a leader."""
    left, games = trials.goals.needed, max(first_games, min(PROBE_GAMES, most_games))
    for changes, count in [({}, first_games), *((extreme, games) for extreme in extremes(knobs))]:
        (readings,) = trials.measure([changes], count)
        if isinstance(readings, str):
            continue
        if not (left := [key for key in left if math.isnan(readings[key].value)]):
            return
    metrics = list(dict.fromkeys(name for _, name in left))
    raise BadInput(
        f"{some(metrics, MOST_NAMED)} cannot be measured: what it is counted over never came up in "
        f"{counted(games, 'game')}, with {names.listed([knob.name for knob in knobs], 'or')} at either end. "
        "Aim at something else."
    )
