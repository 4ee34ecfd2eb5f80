"""What a roll of the dice brings: resources, or on a seven the robber."""

from sim import kit
from sim.games.catan.island import CORNERS_OF, HEXES
from sim.games.catan.pieces import Resource, Rules, State, pay_to_bank, take_from_bank


def roll_for_production(state: State, rules: Rules, dice: kit.Dice) -> None:
    roll = dice.roll(6) + dice.roll(6)
    kit.tell("rolls", roll, seat=state.seat)
    if roll == 7:
        discard_large_hands(state, rules)
        move_robber(state, dice)
    else:
        produce(state, roll)


def produce(state: State, roll: int) -> None:
    """If the bank cannot pay everyone a resource, nobody gets it, unless only one player is owed it."""
    tiles = [tile for tile in HEXES if state.numbers[tile] == roll and tile != state.robber]
    for resource in Resource:
        owed = [0] * state.players
        for tile in tiles:
            if state.terrain[tile] is resource:
                for corner in CORNERS_OF[tile]:
                    if (seat := state.buildings.get(corner)) is not None:
                        owed[seat] += 2 if corner in state.people[seat].cities else 1
        if sum(owed) > state.bank[resource]:
            state.events.shortage += 1
            kit.tell("The bank is short of", resource.value)
            if max(owed) < sum(owed):
                continue
        for seat, count in enumerate(owed):
            if count and (paid := min(count, state.bank[resource])):
                take_from_bank(state, state.people[seat], resource, paid)
                kit.tell("takes", paid, resource.value, seat=seat)


def discard_large_hands(state: State, rules: Rules) -> None:
    for seat, player in enumerate(state.people):
        if player.hand_size > rules.hand_limit:
            state.events.discard += 1
            for _ in range(player.hand_size // 2):
                pay_to_bank(state, player, state.ask(seat, "discard", held_by(state, seat)))


def held_by(state: State, seat: int) -> list[Resource]:
    return [resource for resource in Resource if state.people[seat].hand[resource]]


def move_robber(state: State, dice: kit.Dice) -> None:
    """It must go to another hex. The mover then steals a card, unseen, from a rival who has built there."""
    seat = state.seat
    state.robber = state.ask(seat, "robber", [tile for tile in HEXES if tile != state.robber])
    kit.tell(mark="robber")
    builders = [state.buildings[corner] for corner in CORNERS_OF[state.robber] if corner in state.buildings]
    victims = [other for other in sorted(builders) if other != seat and state.people[other].hand_size]
    if victims:
        victim = state.ask(seat, "rob", victims)
        stolen = dice.choice(state.people[victim].resources())
        state.people[victim].give_up(stolen)
        state.people[seat].take(stolen)
        kit.tell("steals", stolen.value, seat=seat, to=(seat, victim))
