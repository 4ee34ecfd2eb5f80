"""All that the tests know of how the Bejeweled kernel stores a position and numbers its moves."""

from collections import Counter

from sim import kit
from sim.engine.experiment import plan
from sim.games.bejeweled import bag, coins, go, pieces
from sim.games.bejeweled.tray import DOWN, POWER, POWER_LANE, SUPER, has_line
from sim.kit import views
from tests.games.bejeweled_model import VIEWS, Bejeweled, Gem
from tests.games.lockstep import Lockstep

KINDS = {"plain": 0, "power": POWER, "super": SUPER}
NUMBERS = {Gem(colour, kind): 1 << colour | mark for colour in range(7) for kind, mark in KINDS.items()}
GEMS = {number: gem for gem, number in NUMBERS.items()}
WORDS = {pieces.PASS: "pass", pieces.REFRESH: "refresh", pieces.CLAIM: "claim", pieces.DECLINE: "decline"}


def experiment(players=4, strategies=("random",), max_turns=10_000, **rules):
    return plan("bejeweled", seed=1, players=players, strategies=strategies, max_turns=max_turns, rules=rules)


class Table(Lockstep):
    def __init__(self, experiment, index=0):
        super().__init__(experiment, index)
        own = [dict(self.game.player(seat).values) for seat in range(experiment.players)]
        personal = {name: [values[name] for values in own] for name in ("sight", "overlook")}
        self.model = Bejeweled(experiment.players, self, **experiment.rules | personal)
        self.look_at_kernel()
        self.model.set_up().start()
        rules = self.model.rules
        counts = {"plain": rules.gems_per_colour, "power": rules.power_gems, "super": rules.super_gems}
        self.pieces = Counter({gem: counts[gem.kind] for gem in NUMBERS if gem.colour < rules.colours})
        if rules.empty_supply == "nothing":
            self.pieces.update(dict.fromkeys(self.model.colours, rules.coins_per_colour))
        self.check()

    def load(self):
        """Give the kernel the position that the model has been put in, at the start of a go."""
        model, state = self.model, self.state
        state.seat, state.passes, state.facing = model.mover, model.passes, self.rules.side[model.mover]
        state.tray = state.supers = kit.lanes(0)
        for place, cell in enumerate(self.cells(state)):
            bag.place(state, place, NUMBERS[model.tray[cell]])
        state.line_left = has_line(state.tray)
        state.bag.clear()
        for gem in model.bag:
            state.bag.add(NUMBERS[gem])
        for seat, held in enumerate(model.coins):
            state.purse[seat] = kit.Lanes([*held, *[0] * 8][:8])
            state.progress[seat] = coins.progress_of(state.purse[seat], self.rules)
        if model.rules.empty_supply == "nothing":
            state.supply = kit.Lanes([*model.supply, *[0] * 8][:8])
        go.look(state, self.rules, self.game.match.dice)
        self.look_at_kernel()
        model.start()
        self.pieces = self.census()
        self.check()
        return self

    def before(self, number):
        if number == pieces.REFRESH:  # The new centre may be lifted in the same move, so watch it come.
            state = views.clone(self.state)
            bag.refresh_centre(state, self.rules, views.clone(self.game.match.dice))
            self.refreshed = self.tray_of(state)

    def look_at_kernel(self):
        self.facing, self.tray = self.cells(self.state), self.tray_of(self.state)
        self.noticed = self.legal() if self.game.ending in ("", "timeout") else []

    def pick(self, question, outcomes, where):
        if question == "coin":
            held, so_far = self.state.purse[where], self.model.coins[where]
            return next(colour for colour in self.model.colours if held[colour] > so_far[colour])
        return (self.refreshed if question == "centre" else self.tray)[where]

    def happens(self, question, probability, where):
        if question == "notices":
            return where in self.noticed
        return self.game.events["cascade"] == self.model.events["cascade"]

    def cells(self, state):
        return [cell for row in VIEWS[self.model.sides[state.seat]] for cell in row]

    def tray_of(self, state):
        cells, lanes, supers = self.cells(state), state.tray, state.supers[0]
        assert lanes.only(POWER - 1).popcount().total() == kit.popcount(lanes.union()), "a colour to a gem"
        kinds = dict.fromkeys(kit.each_bit(lanes[POWER_LANE]), "power")
        kinds |= dict.fromkeys(kit.each_bit(supers), "super")
        return {
            cells[place]: Gem(colour, kinds.get(place, "plain"))
            for colour in range(7)
            for place in range(64)
            if lanes[colour] >> place & 1
        }

    def translated(self, move):
        if move in WORDS:
            return (WORDS[move],)
        if move >= pieces.TRADE:
            return ("trade", *pieces.trade_parts(move))
        if move >= pieces.COIN:
            return ("coin", move - pieces.COIN)
        place = move % DOWN
        return ("swap", *sorted([self.facing[place], self.facing[place + (8 if move >= DOWN else 1)]]))

    def is_choosing(self):
        return self.model.moves[0][0] in ("coin", "decline")

    def scores(self):
        return [self.model.score(held) for held in self.model.coins]

    def kernel_position(self):
        state, colours = self.state, len(self.model.colours)
        return {
            "tray": self.tray,
            "bag": Counter(GEMS[gem] for gem in state.bag),
            "lifted": Counter(GEMS[gem] for gem in state.lifted),
            "coins": [list(purse.values[:colours]) for purse in state.purse],
            "supply": self.model.rules.empty_supply == "nothing" and list(state.supply.values[:colours]),
            "scores": list(state.progress),
        }

    def model_position(self):
        model = self.model
        return {
            "tray": model.tray,
            "bag": Counter(model.bag),
            "lifted": Counter(model.lifted),
            "coins": model.coins,
            "supply": model.rules.empty_supply == "nothing" and model.supply,
            "scores": self.scores(),
        }

    def census(self):
        model = self.model
        found = Counter([*model.tray.values(), *model.bag, *model.lifted])
        if model.rules.empty_supply == "nothing":
            found.update(dict(enumerate(map(sum, zip(model.supply, *model.coins, strict=True)))))
        return found
