"""The one loop, and its steps. They know only the start that all states share, so they serve every game."""

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.engine.match import Chair, Match
from sim.engine.observer import Observer
from sim.kit.asking import offer_kept
from sim.kit.dice import stream
from sim.kit.primitives import call, copy, copy_line, set_word
from sim.kit.search import MOST_MOVES_IN_A_TURN
from sim.kit.secrets import copy_state
from sim.kit.state import MOST_SEATS, TIMED_OUT
from sim.results.tally import GROUPS

LARGEST_SCORE = 1e12
NEVER = 2**62
BEGIN, OFFER, DECIDE, APPLY, LOOK, CONCLUDE = range(6)


class NoMove(Exception):
    """The game is not over, but offers no move."""


class IllegalMove(Exception):
    """A strategy chose a move that was not offered."""


class NoSuchSeat(Exception):
    """The game gave the move to a seat that is not at the table."""


class WildScore(Exception):
    """A score or a measure is too large to add up, or is not a number."""


class NoProver(Exception):
    """A game has gone on for so long that it may be stuck, and the kernel that can tell is not loaded yet."""


@kernel("the loop that plays and counts")
def play_games(match: Match, observer: Observer, lo: int, hi: int) -> int:
    """Play games `lo` up to `hi`. Returns how many were played, which is fewer only after a stop."""
    state, rules, stop = match.state, match.rules, match.stop
    match.group, place = lo // match.stride % GROUPS, lo % match.stride
    for index in range(lo, hi):
        forget(match)
        begin(match, index)
        observer.start(match)
        while not state.ending and not stop.raised:
            move, turn = 0, state.turn
            if not state._between_turns:  # A game that asks begins each turn by itself.
                offer(match, state, rules)
                observer.offered(match)
                move = decide(match, state, rules, match.seat_rngs[state.seat])
                observer.decided(match, move)
            apply(match, state, rules, move)
            if kit.rarely(state.turn >= match.next_look):
                look(match)
            observer.moved(match, turn)
            if state.turn > turn or (state.ending != 0 and state.in_turn):
                observer.turn_ended(match, turn)
        if stop.raised:
            return index - lo
        conclude(match)
        observer.end(match, index - lo)
        place += 1
        if place == match.stride:
            match.group, place = (match.group + 1) % GROUPS, 0
    return hi - lo


def forget(match: Match) -> None:
    """Clear the strategies' memory, or their play would depend on how games were shared among threads."""
    for number in range(match.scratch_count):
        scratch = match.scratches[number]
        copy(scratch.blank, scratch.memory, scratch.size)


def begin(match: Match, index: int) -> None:
    state = match.state
    for offset in match.blank_lines:
        copy_line(match.blank, state, offset)
    if not match.blank_lines:
        copy(match.blank, state, match.state_size)
    match.index, match.moves_in_turn, deal = index, 0, index
    match.next_look, match.looks = match.first_look, 0
    if match.seatings > 1:
        take_seats(match, index % match.seatings)
        deal = index // match.seatings if match.same_deals else index
    start = stream(match.seed, deal)
    if match.role_cards:
        match.dice.position = stream(start, -1 - MOST_SEATS)
        deal_roles(match, match.dice)
    match.dice.position = start
    for seat in range(state.players):
        match.seat_rngs[seat].position = stream(start, -1 - seat)
    if match.has_follower:
        call(match.follow, match.follower, match, 0, 1)
    if match.keeps_history:
        match.history.note(state, 0)
    if kit.rarely(match.has_opening):
        open_position(match, match.dice)
    elif match.asks:
        if match.keeps_secrets:
            match.secrets.note(state, 0, match.dice)
        call(match.hooks.setup, state, match.rules, 0, match.dice)
    else:
        call(match.hooks.setup, state, match.rules, match.dice)
    if match.follows_lead and not match.has_opening:
        match.leaders[0] = call(match.hooks.leaders, state, match.rules)
    if kit.rarely(match.has_start):
        note_start(match)


def open_position(match: Match, dice: kit.Dice) -> None:
    """Begin from the experiment's opening. What the seat to move cannot see is dealt again."""
    copy_state(match.opening, match.state, match.state_size)
    call(match.hooks.redeal, match.state, match.rules, match.state.seat, dice)


def note_start(match: Match) -> None:
    """A start may have changed the roles, or have counted some turns as played."""
    state = match.state
    for seat in range(state.players if match.role_cards else 0):
        match.roles[seat] = state.role[seat]
    if match.follows_lead:
        leaders = call(match.hooks.leaders, state, match.rules)
        for turn in range(state.turn if match.has_opening else 0, length(match) + 1):
            match.leaders[turn] = leaders


def take_seats(match: Match, seating: int) -> None:
    for seat in range(match.state.players):
        match.sitting[seat] = match.orders[seating * match.state.players + seat]
        for number, offset in enumerate(match.personal_offsets):
            set_word(match.rules, offset + 8 * seat, match.chairs[match.sitting[seat]].personal[number])


def deal_roles(match: Match, dice: kit.Dice) -> None:
    match.roles = match.role_cards
    match.roles.shuffle(dice)
    for seat in range(match.state.players):
        match.state.role[seat] = match.roles[seat]


def offer(match: Match, state: kit.State, rules: kit.Rules) -> None:
    if not 0 <= state.seat < state.players:
        raise NoSuchSeat
    if match.keeps_options:
        offer_kept(state, match.state_size, match.legal)
    else:
        match.legal.clear()
        call(match.hooks.moves, state, rules, match.legal)
    if not match.legal:
        raise NoMove


def decide(match: Match, state: kit.State, rules: kit.Rules, dice: kit.Dice) -> int:
    # Where the first chair will do, the processor need not wait to learn whose turn it is.
    place = match.sitting[state.seat] if kit.rarely(match.chairs_differ) else 0
    chair = match.chairs[place]
    if kit.rarely(chair.hampered):
        if chair.has_ban and narrow(match, chair):
            return decide_narrowly(match, chair, dice)
        if dice.chance(chair.mistakes):
            return dice.choice(match.legal)
    move = call(chair.decide, state, rules, match.legal, dice, chair.params, chair.search, place)
    if not chair.trusted:
        match.move = move
        if move not in match.legal:
            raise IllegalMove
    return move


def label_of(match: Match, move: int) -> int:
    return call(match.label, match.state, match.rules, move) if match.renames else move


def narrow(match: Match, chair: Chair) -> bool:
    """List the moves that a ban allows. Gives whether those are some of the legal ones, and not all."""
    ban = chair.ban
    ban.allowed.clear()
    for move in match.legal:
        ban.allowed.add_if(not ban.forbidden[ban.labels.place_of(label_of(match, move), match.index)], move)
    ban.gave_way += not ban.allowed and len(match.legal) > 1
    return 0 < len(ban.allowed) < len(match.legal)


def decide_narrowly(match: Match, chair: Chair, dice: kit.Dice) -> int:
    """Choose among the allowed moves. A strategy that ignores its options may be overruled by chance."""
    allowed, state, rules = chair.ban.allowed, match.state, match.rules
    if len(allowed) > 1 and not dice.chance(chair.mistakes):
        match.move = call(chair.ban.decide, state, rules, allowed, dice, chair.params, chair.search)
        if match.move in allowed:
            return match.move
        if match.move not in match.legal:
            raise IllegalMove
        narrow(match, chair)  # It may have changed the list.
    return dice.choice(allowed)


def apply(match: Match, state: kit.State, rules: kit.Rules, move: int) -> None:
    turn = state.turn
    if kit.rarely(match.keeps_secrets | match.has_follower):
        if match.keeps_secrets:
            match.secrets.note(state, move, match.dice)
        if match.keeps_history:  # Such a player searches, in a game that asks, so secrets are kept too.
            match.history.note(state, move)
        if match.has_follower:
            call(match.follow, match.follower, match, move, 0)
    state.in_turn = match.is_applying = True
    call(match.hooks.play, state, rules, move, match.dice)
    match.is_applying = False
    match.moves_in_turn = kit.pick(state.turn == turn, match.moves_in_turn + 1, 0)
    if not state.ending and (state.turn >= match.max_turns or match.moves_in_turn >= MOST_MOVES_IN_A_TURN):
        state.ending = TIMED_OUT
        match.next_look = NEVER if match.first_look == NEVER else 0
    if match.follows_lead and (state.turn > turn or state.ending):
        leaders, now = call(match.hooks.leaders, state, rules), length(match)
        match.leaders[now] = leaders
        while turn + 1 < now:  # One move may end several turns, as when it skips a player.
            turn += 1
            match.leaders[turn] = leaders


def look(match: Match) -> None:
    """End the game as a deadlock, if that can be proved."""
    if match.state.ending and match.state.ending != TIMED_OUT:
        return
    if not match.has_prover:
        raise NoProver
    call(match.look, match.prover, match)


def length(match: Match) -> int:
    return max(0, min(match.state.turn + match.state.in_turn, match.max_turns))


def conclude(match: Match) -> None:
    state = match.state
    if match.has_score:
        call(match.hooks.scores, state, match.rules, match.scores)
        check_size(match.scores, state.players)
    if match.measure_count:
        call(match.hooks.measures, state, match.rules, match.measures)
        check_size(match.measures, match.measure_count)


def check_size(numbers: kit.Array, count: int) -> None:
    for number in range(count):
        if not abs(numbers[number]) <= LARGEST_SCORE:
            raise WildScore


@kernel("the steps by which one game is followed")
def step(match: Match, what: int, argument: int) -> int:
    """Take one step of a game, for code that follows it from Python."""
    if what == BEGIN:
        begin(match, argument)
    elif what == OFFER:
        offer(match, match.state, match.rules)
    elif what == DECIDE:
        return decide(match, match.state, match.rules, match.seat_rngs[match.state.seat])
    elif what == APPLY:
        apply(match, match.state, match.rules, argument)
    elif what == LOOK:
        look(match)
    else:
        conclude(match)
    return 0
