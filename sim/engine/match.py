"""The records that the loop works on: one thread's players and rules, and the current game."""

from typing import Any

from sim import kit
from sim.compiler.context import Context
from sim.engine.history import History
from sim.engine.labels import Labels
from sim.kit import layout
from sim.kit.search import COPIES, SECRETS, Hooks
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.loading.game import MOST_MEASURES, MOST_PERSONAL, MOST_ROLES

STATE, RULES = layout.state_shape(), layout.shape_of(kit.Rules)


class Flag(kit.Record):
    _settings = ("raised",)  # It is no constant, but a linked loop must read it in a way of its own.

    raised: bool


class Scratch(kit.Record):
    """Memory that a strategy may write to, and what it holds when a game begins."""

    memory: Any = layout.link(RULES)
    blank: Any = layout.link(RULES)
    size: int


class Ban(kit.Record):
    """The moves that a player may not make while it has another."""

    labels: Labels
    forbidden: Any = layout.link(layout.scratch_shape("B"))  # This is indexed by the label's place.
    decide: Function  # The player's strategy, in a form that takes its options from `allowed`.
    gave_way: int  # How often every legal move was a banned one.
    allowed: kit.Legal


class Chair(kit.Record):
    """A player, wherever they sit."""

    _settings = ("decide", "has_ban", "hampered", "trusted")

    decide: Function
    # The loop only passes these two on, so any record will do for their type.
    params: Any = layout.link(RULES)
    search: Any = layout.link(RULES)
    mistakes: float
    has_ban: bool
    ban: Any = layout.link(layout.shape_of(Ban))
    hampered: bool  # Whether it makes mistakes or has a ban. One test is quicker than two.
    trusted: bool
    personal: kit.Array = kit.array(MOST_PERSONAL)  # The bits of each option that belongs to the player.


class Match(kit.Record):
    """The settings that every game of an experiment shares, and then the current game."""

    # No kernel changes these, so a linked loop may take them for constants. See `sim.engine.linking`.
    _settings = (
        "asks chairs_differ follows_lead for_score has_follower has_opening has_prover has_score has_start "
        "has_teams keeps_history keeps_options keeps_secrets max_turns measure_count renames rules "
        "same_deals scratch_count seatings state_size"
    ).split()

    hooks: Hooks  # In a game that asks, `setup` is `play` again, which a linked loop then need not inline.
    asks: bool
    state: Any = layout.link(STATE)
    blank: Any = layout.link(STATE)
    rules: Any = layout.link(RULES)
    state_size: int
    # If any are listed, a game begins by copying only these lines of `blank`.
    blank_lines: Any = layout.link(layout.scratch_shape("q"))
    seed: int  # It has been hashed, so that neighbouring seeds share no games.
    max_turns: int
    seatings: int
    same_deals: bool
    has_score: bool
    for_score: bool
    follows_lead: bool
    orders: Any = layout.link(layout.scratch_shape("B"))  # The player in each seat, for each seating.
    personal_offsets: kit.Pile = kit.pile(MOST_PERSONAL)  # Where in the rules each player's options go.
    role_cards: kit.Pile = kit.pile(MOST_ROLES)
    has_teams: bool  # With teams, a role's win is counted whole, and is not shared with the rest of its team.
    chairs: kit.Array = kit.array(MOST_SEATS, of=Chair)
    chairs_differ: bool  # In their strategy, its settings or its memory. If not, the first serves all seats.
    scratches: kit.Array = kit.array(
        2 * MOST_SEATS * (COPIES + 3), of=Scratch
    )  # Each search's, and its parts.
    scratch_count: int
    keeps_options: bool  # Whether it is a compiled game that asks, whose `moves` the loop need not call.
    keeps_secrets: bool  # Whether a search plays a game that asks.
    secrets: Any = layout.link(SECRETS)
    keeps_history: bool  # Whether some player remembers the answers that have been given.
    history: History
    has_follower: bool  # Whether the loop calls `follow(follower, match, move, is_set_up)` before each step.
    follow: Function
    follower: Any = layout.link(RULES)
    # `look(prover, match)` may prove that a long game is stuck. See `sim.solving.deadlock`.
    first_look: int  # The count of turns at which the loop first calls it in each game.
    has_prover: bool
    look: Function
    prover: Any = layout.link(RULES)
    renames: bool  # Whether a move's label comes from the function `label`, and is not the move itself.
    label: Function
    has_start: bool  # Whether --start gave a function or a position.
    has_opening: bool  # Whether games begin as copies of `opening`, and have no set-up.
    opening: Any = layout.link(STATE)
    stop: Any = layout.link(layout.shape_of(Flag))
    stride: int  # Game i is counted in group (i // stride) % GROUPS.

    index: int
    group: int
    sitting: kit.Array = kit.array(MOST_SEATS)  # The player in each seat.
    dice: kit.Dice
    # Each seat has its own generator, so that no strategy's draws change the deal.
    seat_rngs: kit.Array = kit.array(MOST_SEATS, of=kit.Dice)
    roles: kit.Pile = kit.pile(MOST_ROLES)  # The roles, in the order in which they were dealt.
    move: int
    moves_in_turn: int
    next_look: int  # A count of turns.
    looks: int
    is_applying: bool  # Whether the move has been chosen. Only the watchdog reads it.
    leaders: Any = layout.link(layout.scratch_shape("h"))  # The seats with the best score after each turn.
    scores: kit.Array = kit.array(MOST_SEATS, of=float)
    measures: kit.Array = kit.array(MOST_MEASURES, of=float)
    measure_count: int
    legal: kit.Legal


def context_of(match: Match) -> Context | None:
    """The working memory of the match's compiled rules, or None if it is for plain play."""
    context: Context | None = match.hooks.play.context
    return context
