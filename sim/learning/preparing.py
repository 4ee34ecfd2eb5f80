"""Giving an experiment's learned players what they have learnt: from a file, the cache or a new training."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from weakref import WeakValueDictionary

from sim.engine.compiling import is_compiled
from sim.engine.experiment import USUAL_TURNS, Experiment, plan
from sim.engine.player import Player, inner_text, read_player
from sim.engine.rule_functions import functions_of
from sim.engine.rules import card_names
from sim.errors import BadInput, BadRules, Unsuited
from sim.learning.cache import TrainingCache
from sim.learning.entries import entries_of
from sim.learning.features import features_of
from sim.learning.mentors import (
    can_imagine,
    is_from_a_file,
    named_mentor,
    own_strategies,
    read_mentor,
    with_learnt,
)
from sim.learning.network import with_bits
from sim.learning.plans.repertoire import Repertoire
from sim.learning.plans.search import PlanSearch
from sim.learning.player_file import TrainedPlayer, from_bytes
from sim.learning.policy import BEST, NO_PLAN
from sim.learning.readings import OBJECTS, PARTS, TRACKS, tracks_read
from sim.learning.resources import Progress, Resources
from sim.learning.trainer import ThreadPool
from sim.learning.training import Training, TrainingRequest
from sim.loading.identity import digest, shipped_digest
from sim.results.wording import changes_text, counted
from sim.system.threads import interruptibly
from sim.system.watcher import Watcher
from sim.text import names
from sim.text.commands import Command
from sim.text.values import Value, spelt

ITSELF, NO_FIRST, USUAL_RULES = "itself", "none", "usual"
LARGEST_FILE = 2**26
_FIRST_SEED = (
    2**61
)  # Far from any seed that a study plays, so that no player is judged on its training games.
_in_use: "WeakValueDictionary[str, TrainedPlayer]" = WeakValueDictionary()
# Two threads that want the same player must not both train it.
_locks: "WeakValueDictionary[str, threading.Lock]" = WeakValueDictionary()
REPERTOIRES_KEPT = 4
_repertoires: dict[str, Repertoire] = {}


def with_learning(
    experiment: Experiment, threads: int, watcher: Watcher, for_bans: bool = False
) -> Experiment:
    """The experiment with its players trained on this machine."""
    return all_with_learning([experiment], Resources(threads, watcher), for_bans)[0]


def all_with_learning(
    experiments: Sequence[Experiment], resources: Resources, for_bans: bool = False
) -> list[Experiment]:
    """If one learner has a ban, all that are like it learn bans too, so that the ban alone sets it apart.

    `for_bans` says that the first player is going to be given some.
    """

    def trained(experiment: Experiment, player: Player, resources: Resources) -> Player:
        if player.guide:
            player = replace(player, guide=trained(experiment, player.guide, resources))
        under_bans = [one for one in experiment.lineup if one.ban] + [experiment.lineup[0]] * for_bans
        banned = {(one.strategy, one.values) for one in under_bans}
        with_bans = (player.strategy, player.values) in banned and not player.strategy.file
        if not player.strategy.learns or (player.learnt and (player.learnt.bans or not with_bans)):
            return player
        if player.strategy.file:
            return with_learnt(experiment, player, load(player.strategy.file, experiment))
        return with_learnt(experiment, player, _trained(experiment, player, with_bans, resources))

    learners = [
        (experiment, player)
        for experiment in experiments
        for player in dict.fromkeys(experiment.lineup)
        if player.strategy.learns or player.guide
    ]
    ready = dict(zip(learners, resources.each([partial(trained, *pair) for pair in learners]), strict=True))
    return [
        replace(table, lineup=tuple(ready.get((table, player), player) for player in table.lineup))
        for table in experiments
    ]


def refuse_bad_players(experiment: Experiment) -> None:
    """Raise an error for whatever can be seen to be wrong before any training."""
    for player in experiment.everyone:
        if player.strategy.file:
            load(player.strategy.file, experiment)
        elif player.strategy.learns:
            _table(experiment, player, experiment.changed)
            _plan_number(player)
            if (first := _first_rules(player)) is not None:
                plan(experiment.game, seed=0, rules=first, players=experiment.players)


def adapting(experiment: Experiment, given: Mapping[str, Any]) -> Experiment:
    """The experiment, with learned players that first learn the rules that --set gave, and then adapt."""
    if not any(player.strategy.learns for player in experiment.lineup):
        return experiment
    try:
        baseline = plan(experiment.game, seed=0, rules=given, players=experiment.players)
    except BadRules:
        return experiment
    if (baseline.rules, baseline.tables) == (experiment.rules, experiment.tables):
        return experiment
    pairs = (f"{_escaped(name)}={_escaped(spelt(value))}" for name, value in baseline.changed.items())
    first = ";".join(pairs) or USUAL_RULES

    def adapted(player: Player) -> Player:
        if player.strategy.learns and not player.strategy.file and player.params.first == NO_FIRST:
            values = tuple({**dict(player.values), "first": first}.items())
            return replace(player, values=values, unsaid={"first": first})
        return player

    return replace(experiment, lineup=tuple(map(adapted, experiment.lineup)))


def _escaped(text: str) -> str:
    return "".join(f"%{ord(letter):02X}" if letter in "%,;=" else letter for letter in text)


def _first_rules(player: Player) -> dict[str, str] | None:
    if player.params.first in (NO_FIRST, USUAL_RULES):
        return None if player.params.first == NO_FIRST else {}
    pairs = (pair.partition("=") for pair in player.params.first.split(";"))
    return {unquote(name): unquote(value) for name, _, value in pairs}


def _table(experiment: Experiment, player: Player, rules: Mapping[str, Value]) -> Experiment:
    """The table at which it trains. It owes nothing to what only a study chooses, such as its seed."""
    given, game = player.params, experiment.game
    settings = (f"{name}={dict(player.values)[name]}" for name in ("effort", "seed", "against", "from"))
    strategies = [f"{player.strategy.name}:{','.join(settings)}"]
    named_mentor(experiment, player)
    if given.against != ITSELF:
        if experiment.players == 1 or game.cooperative:
            raise BadInput(f"a player can train against {given.against} only in a game where it has rivals.")
        strategies.append(inner_text(given.against))
        if read_player(game, strategies[-1], experiment.rules).ban:
            raise BadInput(f"a player cannot train against one with a ban, as {given.against} has.")
    seed = _FIRST_SEED + 2 * given.seed
    if rules is experiment.changed:  # Its tables may have come through a pipe, which cannot be read again.
        lineup = [read_player(game, text, experiment.rules) for text in strategies]
        seated = (*lineup, *[lineup[-1]] * (experiment.players - len(lineup)))
        return Experiment(
            game, rules, experiment.tables, seated, len(lineup), seed, USUAL_TURNS, False, False, True
        )
    return plan(game, seed=seed, rules=rules, players=experiment.players, strategies=strategies)


def _plan_number(player: Player) -> int | None:
    """The plan that a learner asks for, counted from 1."""
    text = str(player.params.plan).strip().lower()
    if text == NO_PLAN:
        return None
    if player.params.against != ITSELF:
        raise BadInput(f"{player}: a plan is trained against the other plans, so leave out `against`.")
    if text != BEST and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise BadInput(
            f"{player.strategy.name}'s plan must be {BEST}, or the number of one that `simulate plans` "
            f"lists, not {player.params.plan!r}."
        )
    return 1 if text == BEST else int(text)


def _trained(experiment: Experiment, player: Player, with_bans: bool, resources: Resources) -> TrainedPlayer:
    table, first = _table(experiment, player, experiment.changed), _first_rules(player)
    before = table if first is None else _table(experiment, player, first)
    request = TrainingRequest(before, player.params.effort, player.params.seed)
    if (number := _plan_number(player)) is None:
        learnt = _fulfilled(request, resources)
    else:
        learnt = _repertoire(request, resources).numbered(number, player, before.game.name).learnt
    request = replace(request, table=table, earlier=learnt, rules_differ=before.key != table.key)
    if with_bans or request.rules_differ:
        return _fulfilled(replace(request, with_bans=with_bans, keeps_plan=number is not None), resources)
    return learnt


def plans_of(experiment: Experiment, player: Player, resources: Resources) -> Repertoire:
    """The plans among which this learner's `plan` chooses."""
    first = _first_rules(player)
    table = _table(experiment, player, experiment.changed if first is None else first)
    return _repertoire(TrainingRequest(table, player.params.effort, player.params.seed), resources)


def _repertoire(request: TrainingRequest, resources: Resources) -> Repertoire:
    first = _fulfilled(request, resources)
    key, kept = _cache_for(request, "plans")
    with _locks.setdefault(key, threading.Lock()):
        if not (repertoire := _repertoires.get(key) or Repertoire.read(kept)):
            resources.watcher.note(
                f"Scouts are looking for other plans in {request.table.game.name}. "
                "This takes up to four more trainings, and happens once."
            )
            with closing(ThreadPool(resources.threads)) as pool:
                repertoire = PlanSearch(request, kept, resources, pool).run(first)
            resources.watcher.training(1.0)
            repertoire.write(kept)
        _repertoires[key] = repertoire
        if len(_repertoires) > REPERTOIRES_KEPT:
            del _repertoires[next(iter(_repertoires))]
        return repertoire


def _cache_for(request: TrainingRequest, *more: str) -> tuple[str, TrainingCache]:
    table, earlier = request.table, request.earlier and request.earlier.digest
    # The strategies that it meets, or may build on, have a part in what it learns.
    met = [
        player.strategy for player in (named_mentor(table, table.lineup[0]), *own_strategies(table)) if player
    ]
    key = digest(
        table.key, table.code, _own_code(), earlier, request.with_bans, request.keeps_plan,
        [strategy.digest for strategy in met], *more,
    )  # fmt: skip
    sources = (*table.sources, *(strategy.source for strategy in met))
    return key, TrainingCache(None if any(source.opaque for source in sources) else key)


def _fulfilled(request: TrainingRequest, resources: Resources) -> TrainedPlayer:
    table, watcher = request.table, resources.watcher
    if rival := request.rival:
        (others,) = all_with_learning([replace(table, lineup=(rival,) * table.players)], resources)
        table = replace(table, lineup=(table.lineup[0], *others.lineup[1:]))
        request = replace(request, table=table)
    key, kept = _cache_for(request)
    with _locks.setdefault(key, threading.Lock()):
        if learnt := _in_use.get(key) or kept.read_player():
            return _in_use.setdefault(key, learnt)
        learner = replace(table.lineup[0], mentor=named_mentor(table, table.lineup[0]))
        if not interruptibly(
            partial(is_compiled, replace(table, lineup=(learner, *table.lineup[1:])), watcher.compiling)
        ):
            raise Unsuited(
                f"a player can learn only a game that compiles, and {table.game.name} is played as plain "
                "Python. Mend what the note above names."
            )
        watcher.note(_announcement(request))
        learnt = resources.run(partial(_train, request, kept), table, watcher.training)
        watcher.training(1.0)
        kept.finish(learnt)
        return _in_use.setdefault(key, learnt)


def _train(
    request: TrainingRequest, kept: TrainingCache, pool: ThreadPool, progress: Progress
) -> TrainedPlayer:
    return Training(request, pool, kept, progress).run()


@cache
def _own_code() -> str:
    """After any change to the learner, players are trained again and not taken from the cache."""
    return shipped_digest("sim.learning")


def _announcement(request: TrainingRequest) -> str:
    table = request.table
    if request.with_bans:
        rules = f", with {changes_text(table.changed)}" if table.changed else ""
        return f"A player is learning to do without each of its moves{rules}."
    if request.earlier:
        return f"A player is adapting to {changes_text(table.changed) or 'the usual rules'}."
    effort = "" if request.effort == 1 else f", at effort {request.effort:g}"
    return (
        f"A player is teaching itself {table.game.name} for {counted(table.players, 'player')}{effort}. "
        "This happens once, and again after an edit."
    )


def load(path: str, experiment: Experiment) -> TrainedPlayer:
    """A saved player, if it is for this game."""
    try:
        with Path(path).expanduser().open("rb") as file:
            learnt = from_bytes(file.read(LARGEST_FILE), path)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        raise BadInput(
            f"there is no file {path}." if missing else f"cannot read {path}: {error.strerror}."
        ) from None
    if cause := _misfit(learnt, experiment):
        game, players = experiment.game.reference, str(experiment.players)
        again = Command.simulate("learn", game, "--players", players, "-o", "FILE.player")
        raise BadInput(f"{path} {cause}. Train one for this game with: {again}")
    return learnt


def _misfit(learnt: TrainedPlayer, experiment: Experiment) -> str:
    game = experiment.game
    if learnt.game != game.name:
        return f"is a player of {learnt.game}, not of {game.name}"
    if learnt.players != experiment.players:
        return f"learnt at a table of {learnt.players}, not of {experiment.players}"
    for name, rows in experiment.tables.items():
        if learnt.cards.get(name) != card_names(game.options[name], rows):
            return f"learnt with other cards in the table {name}, or with them in another order"
    plan, entries = learnt.plan, {entry.name for entry in entries_of(experiment, 0)}
    features = {feature.name for feature in with_bits(features_of(experiment, 0))}
    missing = {
        *(slot.feature for slot in plan.slots if slot.feature not in features),
        *set(plan.entries) - entries,
    }
    if gone := sorted({name.partition(":")[0] for name in missing}):
        return f"learnt another draft of {game.name}, in which it saw {names.listed(gone[:3], 'and')}"
    readable = {TRACKS: tracks_read(game), OBJECTS: game.catalog}
    if not all(
        functions_of(experiment).naming if name == PARTS else readable[name] for name in plan.readings
    ):
        return f"learnt another draft of {game.name}, which had other kinds of fields or moves"
    if (plan.imagines or learnt.mentor) and not can_imagine(game):
        return f"tries its moves on copies, and {game.name} no longer has a redeal to make them with"
    if is_from_a_file(learnt.mentor):
        return f"builds on {learnt.mentor}, and a saved player may not run a file"
    try:
        if learnt.mentor:
            read_mentor(experiment, learnt.mentor)
    except BadInput:
        return f"builds on the strategy {learnt.mentor}, which {game.name} no longer has in that form"
    return ""
