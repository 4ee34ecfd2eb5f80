"""Roles that are secret, or that form teams: who is dealt what, who sees whose, and who wins with whom."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.errors import GameError
from sim.kit import layout
from sim.kit.fields import choice, per_seat
from sim.kit.state import MOST_SEATS
from sim.kit.views import Record
from sim.system.interning import interned
from sim.text import names

UNKNOWN, EITHER = "unknown", " or "
Words = str | Sequence[str]


@dataclass(frozen=True)
class Roles:
    decks: tuple[tuple[str, ...], ...]  # The role cards for each number of players, from 0.
    teams: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # For each role, what each role looks like to it. It is empty if they are dealt face up.
    looks: tuple[tuple[str, ...], ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(role for deck in self.decks for role in deck))


def roles(
    cards: Sequence[str] | Mapping[int, Sequence[str]],
    *,
    secret: bool = False,
    sees: Mapping[str, Words] | None = None,
    teams: Mapping[str, Words] | None = None,
) -> Roles:
    """The role cards, or those for each number of players.

    If they are `secret`, a seat sees its own, and those that `sees` lists for its role or its team. To see a
    team, or "this or that", is to know that a seat has one of those roles, but not which.
    """
    by_count = cards if isinstance(cards, Mapping) else dict.fromkeys(range(MOST_SEATS + 1), cards)
    if not all(isinstance(deck, list | tuple) for deck in by_count.values()):
        raise GameError('kit.roles takes a list of words, as in kit.roles(["spy", "rebel", "rebel"])')
    if not all(isinstance(given, Mapping | None) for given in (sees, teams)):
        raise GameError('`sees` and `teams` are dicts, as in sees={"spy": ["spy"]}')
    if sees and not secret:
        raise GameError("everyone sees a role that is dealt face up. With `sees`, add secret=True")
    decks = tuple(_words(by_count.get(count, ())) for count in range(MOST_SEATS + 1))
    known = Roles(decks).names
    sides: dict[str, tuple[str, ...]] = {role: (role,) for role in known}
    for team, members in (teams or {}).items():
        if team in known and _words(members) != (team,):
            raise GameError(f"{team!r} is a role, so its team needs another name")
        sides[team] = tuple(_among(role, known, "teams") for role in _words(members))
    declared = tuple((team, sides[team]) for team in teams or ())
    return Roles(decks, declared, _looks(known, sides, sees or {}) if secret else ())


def _words(given: Any) -> tuple[str, ...]:
    words = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(word, str) for word in words):
        raise GameError(f"roles and teams are words, or lists of words, not {given!r}")
    return words


def _among(word: str, known: Iterable[str], where: str) -> str:
    if word not in known:
        raise GameError(f"`{where}` names {word!r}, which is not dealt. {names.suggest(word, known)}".strip())
    return word


def _looks(
    known: tuple[str, ...], sides: Mapping[str, tuple[str, ...]], sees: Mapping[str, Words]
) -> tuple[tuple[str, ...], ...]:
    if UNKNOWN in sides:
        raise GameError(f"{UNKNOWN!r} is what a secret role looks like, so no role or team can be called so")

    def members(look: str) -> list[str]:
        words = [look] if look in sides else look.split(EITHER)
        return [role for word in words for role in sides[_among(word, sides, "sees")]]

    looks = {viewer: dict.fromkeys(known, UNKNOWN) for viewer in known}
    pairs = [(viewers, look) for viewers, seen in sees.items() for look in _words(seen)]
    for viewers, look in sorted(pairs, key=lambda pair: -len(members(pair[1]))):  # The most exact stands.
        for viewer in members(viewers):
            looks[viewer].update(dict.fromkeys(members(look), look))
    return tuple(tuple(row.values()) for row in looks.values())


@interned
def state_with(state: type, dealt: Roles) -> type:
    """A game's State, with what `kit.State`'s methods need to know of these roles."""
    known = dealt.names
    sides = {role: (role,) for role in known} | dict(dealt.teams)
    body: dict[str, Any] = {
        "_sides": {side: sum(1 << known.index(role) for role in set(roles)) for side, roles in sides.items()}
    }
    if dealt.looks:
        # A role that is seen for what it is has the same number here as in `state.role`.
        words = tuple(dict.fromkeys([*known, UNKNOWN, *(look for row in dealt.looks for look in row)]))
        for taken in {"roles_seen", "roles_shown"} & layout.declared(state).keys():
            raise GameError(f"{state.__name__}.{taken}: a game with secret roles has a {taken!r} already")
        body |= {
            "role": per_seat(private=True),
            "roles_seen": per_seat(per_seat(choice(*words)), private=True),
            "roles_shown": per_seat(private=True),
            "_secret_roles": True,
            "_role_count": len(known),
            "_role_looks": tuple(words.index(look) for row in dealt.looks for look in row),
            "_role_copies": tuple(deck.count(role) for deck in dealt.decks for role in known),
        }
    return type(state.__name__, (type("Roles", (Record,), body), state), {})
