"""Chutes and Ladders: spin, move, climb or slide. Nobody ever has a choice."""

from sim import kit

PLAYERS = kit.players(1, 6, usual=2)
SPIN, FINISH = 0, 100
LADDERS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
CHUTES = {16: 6, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}


class Rules(kit.Rules):
    overshoot: kit.Choice = kit.ruling("What does a spin past 100 do?", "stays", "wins", event="overshot")
    chute_to_26: kit.Choice = kit.ruling("Where does the chute to 26 start? Editions differ.", "47", "48")
    leads_to: kit.Array = kit.array(FINISH + 1)


class Events(kit.Events):
    ladder: int = kit.event("A pawn climbed a ladder")
    chute: int = kit.event("A pawn slid down a chute")
    overshot: int = kit.event("A spin went past 100")


class State(kit.State):
    square: kit.PerSeat


def prepare(rules: Rules) -> None:
    jumps = {**LADDERS, **CHUTES, int(str(rules.chute_to_26)): 26}
    for square in range(FINISH + 1):
        rules.leads_to[square] = jumps.get(square, square)


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    legal.add(SPIN)


def play(state: State, rules: Rules, move: int, dice: kit.Dice) -> None:
    landed = state.square[state.seat] + dice.roll(6)
    if landed > FINISH:
        state.events.overshot += 1
        landed = FINISH if rules.overshoot == "wins" else state.square[state.seat]
    square = rules.leads_to[landed]
    state.events.ladder += square > landed
    state.events.chute += square < landed
    state.square[state.seat] = square
    if square == FINISH:
        state.win(state.seat)
    state.end_turn()


def score(state: State, rules: Rules, seat: int) -> int:
    return state.square[seat]


def show_move(state: State, rules: Rules, move: int) -> str:
    return "spin"
