"""Spies: rebels send crews on five missions, and the spies among them try to spoil three."""

from typing import Any

from sim import kit

PLAYERS = kit.players(5, 7)
ROLES = kit.roles(
    {
        5: ["rebel"] * 3 + ["spy"] * 2,
        6: ["rebel"] * 4 + ["spy"] * 2,
        7: ["rebel"] * 4 + ["spy"] * 3,
    },
    secret=True,
    sees={"spy": ["spy"]},
)
CREWS = {5: (2, 3, 2, 3, 3), 6: (2, 3, 4, 3, 4), 7: (2, 3, 3, 4, 4)}  # The size of each mission's.
TO_WIN = 3


class Rules(kit.Rules):
    refusals: int = kit.option(5, "Crews voted down in a row that give the spies the game", low=1, high=20)


class Events(kit.Events):
    refused: int = kit.event("A crew was voted down")
    spoilt: int = kit.event("A mission was spoilt")


class State(kit.State):
    aboard: kit.PerSeat = kit.per_seat(of=bool)  # Who is in the crew.
    refused: int  # Crews in a row.
    done: int
    spoilt: int
    suspect: kit.PerSeat  # The spoilt missions that each seat was on.


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    """The leader picks a crew, everyone votes on it, and if most agree it goes."""
    state.aboard.fill(False)
    for _ in range(CREWS[state.players][state.done + state.spoilt]):
        free = [kit.Seat(seat) for seat in range(state.players) if not state.aboard[seat]]
        state.aboard[state.ask(state.seat, "send", free)] = True
    if 2 * state.ask_all("vote", ("yes", "no")).count("yes") > state.players:
        state.refused = 0
        go_on_mission(state)
    else:
        state.refused += 1
        state.events.refused += 1
    if state.done == TO_WIN:
        state.win_team("rebel")
    elif state.spoilt == TO_WIN or state.refused == rules.refusals:
        state.win_team("spy")


def go_on_mission(state: State) -> None:
    def deeds(seat: int) -> list[str]:
        return ["help", "spoil"] if state.role[seat] == "spy" else ["help"]

    crew = [seat for seat in range(state.players) if state.aboard[seat]]
    if "spoil" in state.ask_all("mission", deeds, seats=crew):
        state.spoilt += 1
        state.events.spoilt += 1
        for seat in crew:
            state.suspect[seat] += 1
    else:
        state.done += 1


def show_move(state: State, rules: Rules, move: tuple[str, Any]) -> str:
    question, answer = move
    return f"send seat {answer + 1}" if question == "send" else f"{question}.{answer}"


@kit.strategy
def wary(state: State, rules: Rules, legal: Any, dice: kit.Dice) -> Any:
    """Sends itself and the least suspect. A rebel votes for such crews, and a spy for any with a spy."""
    me = state.seat

    def doubt(seat: int) -> int:
        return -1 if seat == me else state.suspect[seat]

    if legal.question == "send":
        return min(legal, key=lambda seat: doubt(seat) + dice.fraction())
    if legal.question == "mission":
        return "spoil" if state.role[me] == "spy" else "help"
    crew = [seat for seat in range(state.players) if state.aboard[seat]]
    if state.role[me] == "spy":
        return "yes" if any(state.role[seat] == "spy" for seat in crew) else "no"
    best = sorted(doubt(seat) for seat in range(state.players))[len(crew)]
    last_chance = state.refused + 1 == rules.refusals
    return "yes" if last_chance or all(doubt(seat) <= best for seat in crew) else "no"
