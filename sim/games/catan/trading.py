"""Trade with the bank, through harbours, and with the other players."""

from sim import kit
from sim.games.catan.pieces import ANY_RESOURCE, Player, Resource, State, pay_to_bank, take_from_bank
from sim.games.catan.production import held_by


def bank_rate(player: Player, resource: Resource) -> int:
    """How many cards of this resource buy one of any other."""
    return 2 if resource in player.harbours else 3 if ANY_RESOURCE in player.harbours else 4


def bank_trades(state: State, player: Player) -> list[tuple[Resource, Resource]]:
    return [
        (give, get)
        for give in Resource
        if player.hand[give] >= bank_rate(player, give)
        for get in Resource
        if get is not give and state.bank[get]
    ]


def trade_with_bank(state: State, player: Player) -> None:
    give, get = state.ask(state.seat, "bank", bank_trades(state, player))
    pay_to_bank(state, player, give, bank_rate(player, give))
    take_from_bank(state, player, get)


def offer_trade(state: State, player: Player) -> None:
    """One card is offered for one of another resource. It goes to the first rival, clockwise, who accepts."""
    seat = state.seat
    trades = [(give, get) for give in held_by(state, seat) for get in Resource if get is not give]
    give, get = state.offer = state.ask(seat, "offer", trades)
    state.offers_made += 1
    player.give_up(give)
    for step in range(1, state.players):
        other = (seat + step) % state.players
        rival = state.people[other]
        if rival.hand[get] and state.ask(other, "accept", (True, False)):
            rival.take(give)
            rival.give_up(get)
            player.take(get)
            state.events.trade += 1
            break
    else:
        player.take(give)
        kit.tell("Nobody takes the offer")
    state.offer = None
