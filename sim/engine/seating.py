"""Making an experiment's `Match`: its rules, its players and their functions, ready for the loop."""

from typing import Any

from sim.engine import kernels, loop
from sim.engine.experiment import Experiment
from sim.engine.kernels import Compiling
from sim.engine.match import Chair, Match
from sim.engine.observers.standard import follows_lead
from sim.engine.strategy import Player
from sim.kit import bits, layout, views
from sim.kit.dice import mix
from sim.kit.primitives import resize, word
from sim.kit.search import COPIES


def compile_players_and_game(experiment: Experiment, compiling: Compiling) -> None:
    strategies = [kernels.strategy_kernel(player.strategy, experiment.game) for player in experiment.lineup]
    for kernel in (*kernels.hooks_of(experiment.game, experiment.searches).values(), *strategies):
        kernel.address(compiling)


def new_match(experiment: Experiment) -> Match:
    game, seats = experiment.game, experiment.players
    match = views.new(kernels.MATCH)
    for name, kernel in kernels.hooks_of(game, experiment.searches).items():
        setattr(match.hooks, name, kernel.function(experiment.jit))
    match.blank = layout.blank(game.state_shape, seats)
    match.blank.players = seats
    resize(match.blank.role, seats)
    match.state, match.state_size = views.clone(match.blank), game.state_shape.size
    match.rules = views.clone(experiment.rules_record)
    match.seed, match.max_turns = mix(bits.signed(experiment.seed)), experiment.max_turns
    match.seatings, match.same_deals = experiment.seatings, experiment.same_deals
    match.has_score, match.follows_lead = game.has("score"), follows_lead(game, seats)
    match.for_score, match.measure_count = game.for_score, len(game.measures)
    match.leaders = layout.scratch("h", experiment.max_turns + 1)
    match.orders = layout.scratch("B", experiment.seatings * seats)
    layout.as_array(match.orders).reshape(-1, seats)[:] = experiment.orders
    for role in game.role_cards:
        match.role_cards.add(game.roles.index(role))
    for name in game.personal:
        offset, shape = game.rules_shape.members[name]
        match.personal_offsets.add(offset + getattr(shape, "start", 0))
    for seat, place in enumerate(experiment.orders[0]):
        _sit(match, match.chairs[place], experiment.lineup[place], experiment)
        for number, offset in enumerate(match.personal_offsets):
            match.chairs[place].personal[number] = word(match.rules, offset + 8 * seat)
    loop.take_seats(match, 0)
    views.freeze(match.rules)
    return match


def _sit(match: Match, chair: Chair, player: Player, experiment: Experiment) -> None:
    strategy = player.strategy
    chair.decide = kernels.strategy_kernel(strategy, experiment.game).function(experiment.jit)
    chair.mistakes, chair.trusted = player.params.mistakes, experiment.jit and not strategy.source.checked
    chair.errs = chair.mistakes > 0
    for field, extra in zip(("params", "search"), strategy.extras, strict=False):
        setattr(chair, field, _params(player) if extra == "params" else _search(match, player, experiment))


def _params(player: Player) -> Any:
    params = views.new(layout.shape_of(player.strategy.mark.params))
    for name in player.strategy.params:
        setattr(params, name, getattr(player.params, name))
    views.freeze(params)
    return params


def _search(match: Match, player: Player, experiment: Experiment) -> Any:
    search = views.new(kernels.search_shape(player.strategy, experiment.game))
    search.hooks, search.rules, search.state_size = match.hooks, match.rules, match.state_size
    search.max_turns, search.has_score = match.max_turns, match.has_score
    search.cooperative, search.for_score = experiment.game.cooperative, experiment.game.for_score
    for number in range(COPIES):
        search.copies[number] = views.clone(match.blank)
    memory = player.strategy.mark.memory(player.params)
    search.ints, search.floats = layout.scratch("q", memory), layout.scratch("d", memory)
    if not getattr(player.strategy.source.module, "CLEARS_ITS_MEMORY", False):
        _clear_between_games(match, search)
    return search


def _clear_between_games(match: Match, search: Any) -> None:
    # Of the legal moves, which come last and have much room, only the count need be cleared.
    _add_scratch(match, search, views.clone(search), views.address(search.legal) - views.address(search) + 8)
    for copy in search.copies:
        _add_scratch(match, copy, match.blank, match.state_size)
    zeros = layout.scratch("q", len(search.ints))
    for row in (search.ints, search.floats):
        _add_scratch(match, row, zeros, len(views.raw(zeros)))


def _add_scratch(match: Match, memory: Any, blank: Any, size: int) -> None:
    scratch = match.scratches[match.scratch_count]
    scratch.memory, scratch.blank, scratch.size = memory, blank, size
    match.scratch_count += 1
