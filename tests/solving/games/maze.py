"""A family of small games. The option `number` decides who moves in each room, and where each door leads."""

from sim import kit

PLAYERS = kit.players(2)
FIRST_WINS, SECOND_WINS, DRAW = -1, -2, -3


class Rules(kit.Rules):
    number: int = kit.option(0, low=0, high=10**6)
    rooms: int = kit.option(5, low=1, high=1000)
    faces: int = kit.option(3, "The most places that a door may lead to", low=1, high=6)
    loops: bool = kit.option(True, "Whether a door may lead back")


class State(kit.State):
    room: int


def scrambled(number, room, door, face, bound):
    value = number + 1
    for part in (room, door, face, bound):
        value = (value * value * 31 + value * 7919 + part * 104_729 + 12_345) % 1_000_003
    return value % bound


def owner(rules, room):
    return scrambled(rules.number, room, 9, 9, 2) if room else 0


def doors(rules, room):
    return 1 + scrambled(rules.number, room, 8, 8, 3)


def faces(rules, room, door):
    return 1 + scrambled(rules.number, room, door, 7, rules.faces)


def beyond(rules, room, door, face):
    """A room, or else one of the three endings."""
    if scrambled(rules.number, room, door, face, 7) < 2 or (room == rules.rooms - 1 and not rules.loops):
        return -1 - scrambled(rules.number, room, door, face, 5) % 3
    if rules.loops:
        return scrambled(rules.number, room, door, face + 10, rules.rooms)
    return room + 1 + scrambled(rules.number, room, door, face + 10, min(4, rules.rooms - room - 1))


def moves(state, rules, legal):
    for door in range(doors(rules, state.room)):
        legal.add(door)


def play(state, rules, move, dice):
    count = faces(rules, state.room, move)
    face = 0 if count == 1 else int(dice.chance(0.3)) if count == 2 else dice.below(count)
    room = beyond(rules, state.room, move, face)
    if room == DRAW:
        state.end_in_draw()
    elif room < 0:
        state.win(0 if room == FIRST_WINS else 1)
    else:
        state.room = room
        state.end_turn(owner(rules, room))


@kit.strategy
def first(state, rules, legal, dice):
    return legal[0]
