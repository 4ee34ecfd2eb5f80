"""Giving an experiment's learned players what they have learnt: from a file, the cache or a new training."""

from collections.abc import Mapping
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
from sim.learning.player_file import TrainedPlayer, from_bytes
from sim.learning.readings import OBJECTS, PARTS, TRACKS, tracks_read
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


def with_learning(
    experiment: Experiment, threads: int, watcher: Watcher, for_bans: bool = False
) -> Experiment:
    """If one learner has a ban, all that are like it learn bans too, so that the ban alone sets it apart.

    `for_bans` says that the first player is going to be given some.
    """
    under_bans = [player for player in experiment.lineup if player.ban] + [experiment.lineup[0]] * for_bans
    banned = {(player.strategy, player.values) for player in under_bans}

    def trained(player: Player) -> Player:
        if player.guide:
            player = replace(player, guide=trained(player.guide))
        with_bans = (player.strategy, player.values) in banned and not player.strategy.file
        if not player.strategy.learns or (player.learnt and (player.learnt.bans or not with_bans)):
            return player
        if player.strategy.file:
            return with_learnt(experiment, player, load(player.strategy.file, experiment))
        return with_learnt(experiment, player, _trained(experiment, player, with_bans, threads, watcher))

    players = {player: trained(player) for player in experiment.lineup}
    return replace(experiment, lineup=tuple(players[player] for player in experiment.lineup))


def refuse_bad_players(experiment: Experiment) -> None:
    """Raise an error for whatever can be seen to be wrong before any training."""
    for player in experiment.everyone:
        if player.strategy.file:
            load(player.strategy.file, experiment)
        elif player.strategy.learns:
            _table(experiment, player, experiment.changed)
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


def _trained(
    experiment: Experiment, player: Player, with_bans: bool, threads: int, watcher: Watcher
) -> TrainedPlayer:
    table, first = _table(experiment, player, experiment.changed), _first_rules(player)
    before = table if first is None else _table(experiment, player, first)
    request = TrainingRequest(before, player.params.effort, player.params.seed)
    learnt = _fulfilled(request, threads, watcher)
    request = replace(request, table=table, earlier=learnt, rules_differ=before.key != table.key)
    if with_bans or request.rules_differ:
        return _fulfilled(replace(request, with_bans=with_bans), threads, watcher)
    return learnt


def _fulfilled(request: TrainingRequest, threads: int, watcher: Watcher) -> TrainedPlayer:
    if rival := request.rival:
        others = with_learning(
            replace(request.table, lineup=(rival,) * request.table.players), threads, watcher
        )
        request = replace(
            request, table=replace(request.table, lineup=(request.table.lineup[0], *others.lineup[1:]))
        )
    table = request.table
    earlier = request.earlier and request.earlier.digest
    # The strategies that it meets, or may build on, have a part in what it learns.
    met = [
        player.strategy for player in (named_mentor(table, table.lineup[0]), *own_strategies(table)) if player
    ]
    key = digest(table.key, table.code, _own_code(), earlier, request.with_bans, [one.digest for one in met])
    sources = (*table.sources, *(strategy.source for strategy in met))
    kept = TrainingCache(None if any(source.opaque for source in sources) else key)
    if learnt := _in_use.get(key) or kept.read_player():
        return _in_use.setdefault(key, learnt)
    learner = replace(table.lineup[0], mentor=named_mentor(table, table.lineup[0]))
    if not interruptibly(
        partial(is_compiled, replace(table, lineup=(learner, *table.lineup[1:])), watcher.compiling)
    ):
        raise Unsuited(
            f"a player can learn only a game that compiles, and {table.game.name} is played as plain Python. "
            "Mend what the note above names."
        )
    watcher.note(_announcement(request))
    with closing(ThreadPool(threads)) as pool:
        learnt = Training(request, pool, kept, watcher.training).run()
    watcher.training(1.0)
    kept.finish(learnt)
    return _in_use.setdefault(key, learnt)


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
