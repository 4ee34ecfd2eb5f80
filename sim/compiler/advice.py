"""What to tell an author whose code cannot be compiled."""

OPEN, CLOSE = "⟦", "⟧"  # Around our own words, within the compiler's text.
CHANGED_GLOBAL = "a global or a tuple cannot be changed during play. Keep what changes in State"
NOTHING = "a function gave back nothing here. End each way through it with `return` and a value"
NOT_WHOLE = "this needs a whole number. To divide and get one, use // and not /"
UNCALLED = "a method does nothing until it is called. Put brackets after its name"
