from sim import kit


@kit.generic(memory=lambda params: 4)
@kit.strategy(step=1)
def counter(state, rules, legal, dice, params, search):
    search.ints[0] += params.step
    return legal[search.ints[0] % len(legal)]
