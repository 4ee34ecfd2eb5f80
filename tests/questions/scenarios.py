"""Positions of Pig and of Raiders."""


def endgame(state, rules, dice):
    state.banked[0], state.banked[1], state.turn = 90, 96, 20


def seldom_broken(state, rules, dice):
    if dice.below(400) == 0:
        state.banners[7] = 0
