"""What each seat knows of the secret roles, and dealing the rest again. It is compiled as it stands.

`state.roles_seen[viewer][seat]` is what `seat` looks like to `viewer`, and `state.roles_shown[viewer]` has a
bit for each seat whose role has been shown to it.
"""

from typing import Any


def look(state: Any) -> None:
    """Let every seat see what its role lets it."""
    for viewer in range(state.players):
        _look(state, viewer)


def _look(state: Any, viewer: int) -> None:
    for seat in range(state.players):
        role = int(state.role[seat])
        is_known = seat == viewer or state.roles_shown[viewer] >> seat & 1 == 1
        state.roles_seen[viewer][seat] = role if is_known else _looks_like(state, role, viewer)


def _looks_like(state: Any, role: int, viewer: int) -> int:
    return state._role_looks[int(state.role[viewer]) * state._role_count + role]


def redeal(state: Any, viewer: int, dice: Any) -> None:
    """Shuffle the roles that look alike to `viewer`, with any like them that were left in the box."""
    settled = state.roles_shown[viewer] | 1 << viewer
    for first in range(state.players):
        if not settled >> first & 1:
            look = int(state.roles_seen[viewer][first])
            alike = 0
            for seat in range(first, state.players):
                alike |= (int(state.roles_seen[viewer][seat]) == look) << seat
            _shuffle(state, viewer, alike & ~settled, look, dice)
            settled |= alike
    shown_to_all = -1
    for seat in range(state.players):
        shown_to_all &= state.roles_shown[seat]
    for seat in range(state.players):
        if seat != viewer:  # What else it has been shown would give its true role away.
            state.roles_shown[seat] = shown_to_all
            _look(state, seat)


def _shuffle(state: Any, viewer: int, seats: int, look: int, dice: Any) -> None:
    cards = []  # In order, so that the shuffle owes nothing to where they really were.
    for role in range(state._role_count):
        spare, held = state._role_copies[state.players * state._role_count + role], 0
        for seat in range(state.players):
            if int(state.role[seat]) == role:
                spare -= 1
                held += seats >> seat & 1
        for _ in range(held + (max(spare, 0) if _looks_like(state, role, viewer) == look else 0)):
            cards.append(role)
    dice.shuffle(cards)
    for seat in range(state.players):
        if seats >> seat & 1:
            state.role[seat] = cards.pop()
