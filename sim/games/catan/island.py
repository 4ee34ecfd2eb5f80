"""The island's map: 19 hexes, the 54 corners at which they meet, and the 72 edges between those.

Hexes and corners are numbered in reading order, from 0. An edge is the pair of its corners, the lower first.
"""

import math
from collections import Counter

Edge = tuple[int, int]

# A point is (row, column), on a grid on which a hex is 4 rows high and 2 columns wide.
CENTRES = [(3 * r, 2 * q + r) for r in range(-2, 3) for q in range(-2, 3) if abs(q + r) <= 2]
CLOCKWISE = [(-2, 0), (-1, 1), (1, 1), (2, 0), (1, -1), (-1, -1)]
POINTS = sorted({(row + down, column + right) for row, column in CENTRES for down, right in CLOCKWISE})

HEXES, CORNERS = range(len(CENTRES)), range(len(POINTS))
CORNERS_OF = [
    [POINTS.index((row + down, column + right)) for down, right in CLOCKWISE] for row, column in CENTRES
]
HEXES_AT = [[tile for tile in HEXES if corner in CORNERS_OF[tile]] for corner in CORNERS]


def edge_between(one: int, other: int) -> Edge:
    return min(one, other), max(one, other)


_SIDES = Counter(edge_between(ring[side - 1], ring[side]) for ring in CORNERS_OF for side in range(6))
EDGES = sorted(_SIDES)
EDGES_AT = [[edge for edge in EDGES if corner in edge] for corner in CORNERS]
NEIGHBOURS = [[sum(edge) - corner for edge in EDGES_AT[corner]] for corner in CORNERS]


def _bearing(edge: Edge) -> float:
    """The angle of an edge's middle, clockwise from due east."""
    (row, column), (other_row, other_column) = (POINTS[corner] for corner in edge)
    return math.atan2(row + other_row, column + other_column) % math.tau


COAST = sorted((edge for edge in EDGES if _SIDES[edge] == 1), key=_bearing)
HARBOURS = [COAST[index] for index in (0, 3, 7, 10, 13, 17, 20, 23, 27)]
