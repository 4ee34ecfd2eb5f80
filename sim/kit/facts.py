"""The keys of *facts*, by which a learner sees objects. A fact is a key and an amount, which is not negative.

A key is a hash of a path, such as: the next seat's `army`, an item, an `Orc`, its `hp`. It has names and no
addresses, so it is the same in plain and compiled play. Facts with one key are to be added up.
"""

from sim.kit.words import hash_of

# These are the steps of a path that are not names of the author's.
LENGTH, ITEM, VALUE, NOTHING, ABOVE_ZERO, BELOW_ZERO = (
    hash_of(f"\0{step}") for step in ("length", "item", "value", "nothing", "above zero", "below zero")
)
FRACTION_STEPS = 64  # A float is multiplied by this, and then read as an integer.
LARGEST = 2**40  # A number beyond this is read as this.
SMALL = 256  # A whole number below this, in a list or a set, may be a card, so each such is counted too.
MOST_ROWS = 16  # In a list of lists that has at most so many rows and columns, each cell has its own path.
# Where a value lies: alone, in a container, in a short list, or in a short row of a short list.
ALONE, CONTAINED, IN_SHORT_LIST, IN_ROW = range(4)
