"""Caravan's helpers, in a file beside the game."""

ROADS = [[1, 2], [0, 2, 3], [0, 1], [1, 4, 5], [3], [3, 0]]
TOLLS = (0.5, 1.0, 1.5, 0.0, 2.0, 1.0)


def region(grid, x, y, seat):
    """How many of a seat's stalls touch this one. It marks those that it has counted."""
    if not (0 <= x < len(grid) and 0 <= y < len(grid[0])) or grid[x, y] != seat + 1:
        return 0
    grid[x, y] = 0
    size = 1
    for across, down in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        size += region(grid, x + across, y + down, seat)
    return size


def triangle(number, bonus):
    return bonus if number < 1 else number + triangle(number - 1, 1)
