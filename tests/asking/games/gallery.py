"""Gallery: auction paintings in five ways, and cash in on whichever painters come into fashion."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from sim import kit

PLAYERS = kit.players(3, 5, usual=4)


class Painter(Enum):
    ARVO = auto()
    BRIX = auto()
    CORO = auto()
    DUNE = auto()
    ESME = auto()


KINDS = ("open", "once", "sealed", "fixed", "falling")
DEALS = {3: [10, 6, 6, 0], 4: [9, 4, 4, 0], 5: [8, 3, 3, 0]}
PRIZES = [30, 20, 10]


@dataclass(frozen=True)
class Painting:
    painter: Painter
    kind: str
    is_pair: bool = False

    def __str__(self):
        return f"{self.painter.name.title()} {self.kind}{' pair' if self.is_pair else ''}"


class Rules(kit.Rules):
    purse = kit.option(100, "Money at the start", low=10, high=500)
    step = kit.option(5, "The least raise", low=1, high=20)
    craze = kit.option(5, "Paintings by one painter that end a season", low=2, high=8)
    ties = kit.ruling("Who wins tied sealed bids?", "nearest", "seller", event="tie")


class Events(kit.Events):
    tie = kit.event("The best sealed bids were equal")
    unsold = kit.event("Nobody bid")


@dataclass
class Dealer:
    hand: list[Painting] = kit.private()
    money: int = 0
    bought: list[Painting] = field(default_factory=list)

    def pay(self, amount, other=None):
        assert amount <= self.money, "nobody may go into debt"
        self.money -= amount
        if other is not None:
            other.money += amount

    @property
    def can_sell(self):
        return len(self.hand) > 0


@dataclass
class Auction:
    lot: list[Painting] = field(default_factory=list)
    seller: int = 0
    price: int = 0
    leader: int | None = None


class State(kit.State):
    deck: list[Painting] = kit.hidden()
    dealers = kit.per_seat(Dealer)
    season: int
    shown: Counter[Painter]
    worth: dict[Painter, list[int]]
    auction: Auction


def setup(state, rules, dice):
    for rank, painter in enumerate(Painter):
        state.worth[painter] = []
        state.deck += [Painting(painter, KINDS[n % len(KINDS)], n < 2) for n in range(12 + rank)]
    dice.shuffle(state.deck)
    for dealer in state.dealers:
        dealer.money = rules.purse
    deal(state)


def deal(state):
    for dealer in state.dealers:
        for _ in range(DEALS[state.players][state.season]):
            dealer.hand.append(state.deck.pop())


def round_from(state, seat):
    """Everyone, from the left of `seat` round to `seat`."""
    for step in range(1, state.players + 1):
        yield (seat + step) % state.players


def bids(state, rules, seat, least):
    return range(least, min(state.dealers[seat].money, least + 10 * rules.step) + 1, rules.step)


def raise_bid(state, rules, seat):
    auction = state.auction
    bid = state.ask(seat, "bid", bids(state, rules, seat, auction.price + rules.step), optional=True)
    if bid is None:
        return False
    auction.price, auction.leader = bid, seat
    return True


def open_auction(state, rules):
    bidders = list(round_from(state, state.auction.seller))
    while bidders and bidders != [state.auction.leader]:
        seat = bidders.pop(0)
        if raise_bid(state, rules, seat):
            bidders.append(seat)


def once_round(state, rules):
    for seat in round_from(state, state.auction.seller):
        raise_bid(state, rules, seat)


def sealed(state, rules):
    seats = list(round_from(state, state.auction.seller))
    answers = state.ask_all("seal", lambda seat: bids(state, rules, seat, 0), seats=seats)
    offers = dict(zip(seats, answers, strict=True))
    kit.tell("The bids are", ", ".join(f"{bid} from seat {seat + 1}" for seat, bid in offers.items()))
    best = max(offers.values())
    tied = [seat for seat, bid in offers.items() if bid == best]
    if best:
        state.events.tie += len(tied) > 1
        favoured = rules.ties == "seller" and state.auction.seller in tied
        state.auction.price, state.auction.leader = best, state.auction.seller if favoured else tied[0]


def fixed_price(state, rules):
    auction = state.auction
    auction.price = state.ask(auction.seller, "price", bids(state, rules, auction.seller, 0))
    for seat in round_from(state, auction.seller):
        if seat == auction.seller or accepts(state, seat):
            auction.leader = seat
            break


def falling_price(state, rules):
    auction = state.auction
    for price in range(60, 0, -2 * rules.step):
        auction.price = price
        for seat in round_from(state, auction.seller):
            if accepts(state, seat):
                auction.leader = seat
                return
    auction.price = 0


def accepts(state, seat):
    return state.dealers[seat].money >= state.auction.price and state.ask(seat, "accept", [True, False])


AUCTIONS = dict(zip(KINDS, [open_auction, once_round, sealed, fixed_price, falling_price], strict=True))


def put_up(state, rules, seat, painting):
    """True if that ends the season."""
    state.dealers[seat].hand.remove(painting)
    state.auction.lot.append(painting)
    state.auction.seller = seat
    state.shown[painting.painter] += 1
    return state.shown[painting.painter] >= rules.craze


def turn(state, rules, dice):
    me = state.dealers[state.seat]
    if not me.can_sell:
        return
    state.auction = Auction()
    first = state.ask(state.seat, "sell", me.hand)
    over = put_up(state, rules, state.seat, first)
    if first.is_pair and not over:
        for seat in [state.seat, *round_from(state, state.seat)][:-1]:
            matching = [each for each in state.dealers[seat].hand if each.painter is first.painter]
            if (second := state.ask(seat, "add", matching, optional=True)) is not None:
                over = put_up(state, rules, seat, second)
                break
    if not over:
        AUCTIONS[state.auction.lot[-1].kind](state, rules)
        hand_over(state)
    if over or not any(dealer.can_sell for dealer in state.dealers):
        end_season(state, rules)


def hand_over(state):
    auction = state.auction
    if auction.leader is None:
        state.events.unsold += 1
        auction.leader = auction.seller
    buyer, seller = state.dealers[auction.leader], state.dealers[auction.seller]
    buyer.pay(auction.price, None if auction.leader == auction.seller else seller)
    buyer.bought.extend(auction.lot)
    kit.tell("buys", auction.lot, "for", auction.price, seat=auction.leader)


def end_season(state, rules):
    ranked = sorted((each for each in Painter if state.shown[each]), key=lambda p: (-state.shown[p], p.value))
    prizes = dict(zip(ranked, PRIZES, strict=False))
    for painter, values in state.worth.items():
        values.append(prizes.get(painter, 0))
    for dealer in state.dealers:
        dealer.money += sum(
            sum(state.worth[each.painter]) for each in dealer.bought if each.painter in prizes
        )
        dealer.bought.clear()
    state.shown.clear()
    state.season += 1
    if state.season < len(DEALS[state.players]):
        deal(state)
    if state.season == len(DEALS[state.players]) or not any(dealer.hand for dealer in state.dealers):
        richest = max(dealer.money for dealer in state.dealers)
        for seat, dealer in enumerate(state.dealers):
            if dealer.money == richest:
                state.win(seat)


def score(state, rules, seat):
    return state.dealers[seat].money


def redeal(state, rules, seat, dice):
    state.deck.redeal([dealer.hand for dealer in state.dealers], seat, dice)


def guess(state):
    painter = state.auction.lot[0].painter
    return len(state.auction.lot) * (sum(state.worth[painter]) + 6 * state.shown[painter])


@kit.answers("bid", "seal", "price", "accept")
@kit.strategy(share=0.7)
def valuer(state, rules, legal, dice, params):
    """Pays up to a share of what the lot may fetch."""
    limit = params.share * guess(state)
    match legal.question:
        case "accept":
            return state.auction.price <= limit
        case "bid":
            return legal[0] if legal[0] <= limit else None
        case _:
            return max((bid for bid in legal if bid <= limit), default=legal[0])
