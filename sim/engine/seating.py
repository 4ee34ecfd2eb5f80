"""Making an experiment's `Match`: its rules, its players and their functions, ready for the loop."""

from functools import lru_cache
from itertools import accumulate, chain
from pkgutil import resolve_name
from typing import Any

from sim.compiler.context import MORE_GARBAGE, Context
from sim.engine import history, labels, loop, rule_functions
from sim.engine.copying import copy_steps
from sim.engine.experiment import Experiment, Opening
from sim.engine.match import Ban, Chair, Match, context_of
from sim.engine.patterns import fits
from sim.engine.player import Player
from sim.kit import asking, bits, heap, layout, narration, secrets, views
from sim.kit.dice import mix
from sim.kit.graph import ObjectGraph
from sim.kit.primitives import resize, word
from sim.kit.search import COPIES, MOST_MOVES_IN_A_TURN, SECRETS
from sim.loading import visibility
from sim.loading.tracebacks import allow_deep_calls

BAN_ROOM = 2**16  # A ban has room for the labels of this many moves.


def new_match(experiment: Experiment, compiled: bool) -> Match:
    game, seats = experiment.game, experiment.players
    if not compiled:
        allow_deep_calls()
    match = views.new(rule_functions.MATCH)
    context = Context() if compiled else None
    for name, function in rule_functions.functions_of(experiment).hooks_for(experiment.redeals).items():
        setattr(match.hooks, name, function.bound_to(context))
    match.asks = game.asks
    if game.asks:
        match.hooks.setup = match.hooks.play
    match.rules = views.clone(experiment.rules_record)
    match.blank = layout.blank(game.state_shape, seats)
    match.blank._memory.cards = match.rules._memory.cards
    if game.catalog:
        match.blank._memory.graph = ObjectGraph(game.state_shape, game.catalog.numbers)
    match.blank.players, match.blank._between_turns = seats, asking.BEFORE_SETUP if game.asks else 0
    resize(match.blank.role, seats)
    match.state, match.state_size = new_state(match, compiled), game.state_shape.size
    match.keeps_options = compiled and game.asks
    match.keeps_secrets, match.secrets = game.asks and experiment.searches, views.new(SECRETS)
    if match.keeps_secrets:
        _ready_secrets(match, compiled)
        if game.catalog:
            match.secrets.has_objects, match.secrets.rules = True, match.rules
            match.secrets.digest = rule_functions.functions_of(experiment).digest.bound_to(context)
    # A search for secrets compares whole states, so no room in them may hold what an earlier game left.
    lines: Any = layout.lines_in_use(match.blank) if compiled and not match.keeps_secrets else []
    match.blank_lines = _row_of(lines)
    match.seed, match.max_turns = mix(bits.signed(experiment.seed)), experiment.max_turns
    match.first_look = loop.NEVER
    match.seatings, match.same_deals = experiment.seatings, experiment.same_deals
    match.has_score, match.follows_lead = game.has("score"), game.has_leaders(seats)
    match.for_score, match.measure_count = game.for_score, len(game.measures)
    match.leaders = layout.scratch("h", experiment.max_turns + 1)
    match.orders = layout.scratch("B", experiment.seatings * seats)
    layout.as_array(match.orders).reshape(-1, seats)[:] = experiment.orders
    match.has_teams = bool(game.teams)
    for role in game.role_cards(seats):
        match.role_cards.add(game.roles.index(role))
    for name in game.personal:
        offset, shape = game.rules_shape.members[name]
        match.personal_offsets.add(offset + getattr(shape, "start", 0))
    for seat, place in enumerate(experiment.orders[0]):
        _sit(match, match.chairs[place], experiment.lineup[place], experiment, compiled)
        for number, offset in enumerate(match.personal_offsets):
            match.chairs[place].personal[number] = word(match.rules, offset + 8 * seat)
    first = experiment.lineup[0]
    has_memory = experiment.searches or bool(first.strategy.mark.workspace) or any(first.ban)
    match.chairs_differ = has_memory or any(player != first for player in experiment.lineup)
    loop.take_seats(match, 0)
    views.freeze(match.rules)
    match.has_start = bool(game.start or experiment.opening)
    if opening := experiment.opening:
        earlier = _played_to(opening, compiled)
        match.has_opening, match.opening = True, earlier.state
        layout.as_array(match.leaders)[: opening.turn] = layout.as_array(earlier.leaders)[: opening.turn]
    return match


@lru_cache(maxsize=4)
def _played_to(opening: Opening, compiled: bool) -> Match:
    """The match in which the opening's moves have been made. Others only ever copy from it."""
    origin = opening.origin
    match = new_match(origin.at_random(opening.index % origin.seatings), compiled)
    step = loop.step if compiled else loop.step.python
    with narration.listening(None):
        step(match, loop.BEGIN, opening.index // origin.seatings if origin.same_deals else opening.index)
        for move in opening.moves:
            step(match, loop.APPLY, move)
    return match


def new_state(match: Match, compiled: bool) -> Any:
    """A blank state. For compiled play it has room after its own bytes for a paused turn and for its heap."""
    return views.clone(match.blank, heap.SPARE if compiled else 0)


def forgo_branching(match: Match) -> None:
    """Promise that no copy of the match's state will be played on, which spares its games some work."""
    match.state._memory.may_branch = False
    if context := context_of(match):
        context.allow_garbage(MORE_GARBAGE)


def _ready_secrets(match: Match, compiled: bool) -> None:
    kept = match.secrets
    kept.state_size, kept.real = match.state_size, match.state
    kept.start, kept.latest, kept.trial = (new_state(match, compiled) for _ in range(3))
    kept.table_offset = match.blank._shape.members["ending"][0]
    kept.answers = layout.scratch("q", secrets.FIELDS * (MOST_MOVES_IN_A_TURN + 2))
    runs = [list(chain(*visibility.visible_bytes(match.blank, seat))) for seat in range(match.blank.players)]
    kept.runs = _row_of([*accumulate(map(len, runs), initial=len(runs) + 1), *chain(*runs)])


def _row_of(numbers: Any) -> Any:
    row = layout.scratch("q", len(numbers))
    layout.as_array(row)[:] = numbers
    return row


def _sit(match: Match, chair: Chair, player: Player, experiment: Experiment, compiled: bool) -> None:
    strategy = player.strategy
    chair.decide = rule_functions.functions_of(experiment).strategy(strategy).bound_to(context_of(match))
    chair.mistakes, chair.trusted = player.params.mistakes, compiled and not strategy.source.checked
    chair.has_ban = any(player.ban)
    chair.hampered = chair.mistakes > 0 or chair.has_ban
    if chair.has_ban:
        chair.ban = _new_ban(match, player, experiment)
        ready_labels(match, experiment)
    _give_extras(chair, match, player, experiment, compiled)


def _new_ban(match: Match, player: Player, experiment: Experiment) -> Ban:
    ban: Ban = views.new(layout.shape_of(Ban))
    ban.decide = (
        rule_functions.functions_of(experiment)
        .strategy(player.strategy, narrowed=True)
        .bound_to(context_of(match))
    )
    labels.make_room(ban.labels, BAN_ROOM)
    ban.forbidden = layout.scratch("B", BAN_ROOM)
    forbid(ban, player, known_moves(experiment).copy())  # Another thread may be adding to them.
    return ban


def forbid(ban: Ban, player: Player, moves: dict[int, labels.Name]) -> None:
    for label, name in moves.items():
        if fits(name, player.ban):
            ban.forbidden[ban.labels.place_of(label, 0)] = True


def known_moves(experiment: Experiment) -> dict[int, labels.Name]:
    return labels.known_names("moves", experiment.game, experiment.card_names)


def ready_labels(match: Match, experiment: Experiment) -> None:
    """Let the loop's `label_of` be called."""
    for function in rule_functions.functions_of(experiment).labelling:
        match.renames, match.label = True, function.bound_to(context_of(match))


def _give_extras(holder: Any, match: Match, player: Player, experiment: Experiment, compiled: bool) -> None:
    for field, extra in zip(("params", "search"), player.strategy.extras, strict=False):
        given = (
            _params(player, experiment, match)
            if extra == "params"
            else _search(match, player, experiment, compiled)
        )
        setattr(holder, field, given)


def _params(player: Player, experiment: Experiment, match: Match) -> Any:
    if player.strategy.solves:
        return resolve_name(player.strategy.mark.solver)(experiment, match)
    if player.strategy.learns:
        return _workspace(player, experiment, match)
    params = views.new(layout.shape_of(player.strategy.mark.params))
    for name in player.strategy.params:
        setattr(params, name, getattr(player.params, name))
    views.freeze(params)
    return params


def _workspace(player: Player, experiment: Experiment, match: Match) -> Any:
    """A learner's working memory, with the functions that it calls in this match."""
    workspace, plan, context = (
        player.learnt.workspace(experiment, player.ban),
        player.learnt.plan,
        context_of(match),
    )
    for name, function in player.learnt.rule_functions(experiment).items():
        setattr(workspace.readings, name, function.bound_to(context))
    if mentor := player.mentor:
        decide = rule_functions.functions_of(experiment).strategy(mentor.strategy, narrowed=any(player.ban))
        workspace.mentor.present, workspace.mentor.decide = True, decide.bound_to(context)
        _give_extras(workspace.mentor, match, mentor, experiment, context is not None)
    # A guide plays imagined games, of which the match keeps no history.
    if plan.recalls and experiment.game.asks and any(player is seated for seated in experiment.lineup):
        history.make_room(match.history, plan.recalls, plan.recalls_game)
        match.keeps_history, workspace.remembers, workspace.history = True, True, match.history
    return workspace


def new_search(match: Match, experiment: Experiment, shape: Any, compiled: bool) -> Any:
    """A `Search` for this match, which has no scratch space yet."""
    search = views.new(shape)
    search.secrets = match.secrets
    search.hooks, search.rules, search.state_size = match.hooks, match.rules, match.state_size
    search.max_turns, search.has_score = match.max_turns, match.has_score
    search.cooperative, search.for_score = experiment.game.cooperative, experiment.game.for_score
    search.has_teams = bool(experiment.game.teams)
    search.copy_steps = _row_of(
        copy_steps(experiment.game.state_shape, experiment.players) if compiled else ()
    )
    for number in range(COPIES):
        search.copies[number] = new_state(match, compiled)
    return search


def _search(match: Match, player: Player, experiment: Experiment, compiled: bool) -> Any:
    own = rule_functions.functions_of(experiment)
    search = new_search(match, experiment, own.search_shape(player.strategy), compiled)
    if (guide := player.guide) and not guide.is_random:
        search.guide.present, search.guide.mistakes = True, guide.params.mistakes
        search.guide.decide = own.strategy(guide.strategy).bound_to(context_of(match))
        _give_extras(search.guide, match, guide, experiment, compiled)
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
