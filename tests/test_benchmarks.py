"""The benchmarks' method. Nothing is timed here."""

from benchmarks.timing import Ratio, in_turn


def test_a_figure_is_the_median_of_each_rounds_own_ratio():
    ratio = Ratio("", [2, 30, 400], [1, 20, 10], "", at_most=2)
    assert (ratio.rounds, ratio.value, ratio.met) == ([2, 1.5, 40], 2, True)


def test_the_sides_take_turns_to_go_first():
    clock = iter(range(6))
    assert in_turn(lambda: next(clock), lambda: next(clock), rounds=3) == [[0, 3, 4], [1, 2, 5]]
