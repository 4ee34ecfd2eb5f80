"""Names for a state's objects, such as `Knight#2`, by which a replay follows each from place to place."""

from collections import Counter
from typing import Any

from sim.engine.observation import Fields, Held, Name, Seats
from sim.kit import asking
from sim.kit.codes import label_of
from sim.kit.object_options import objects_in


class Roster:
    """Numbers objects in the order in which they are first shown. One roster serves one viewer."""

    def __init__(self) -> None:
        self._names: dict[int, tuple[Any, Name]] = {}  # By id. The object is kept, so that its id is its own.
        self._counts: Counter[str] = Counter()

    def listed(self, fields: Fields) -> Fields:
        """The same fields with a name in place of each object, and then each object under its name.

        A seat's own record stays where it is, and an object with nothing to show needs no number.
        """
        shown: dict[int, Fields] = {}
        _find_objects(fields, shown)
        # What has gone from sight is forgotten, or its number would tell of it when it came back.
        self._names = {key: pair for key, pair in self._names.items() if key in shown}
        entries: dict[str, Fields] = {}
        waiting: list[tuple[Fields, Fields]] = []  # A chain of objects may be too long for recursion.

        def named(value: Any) -> Any:
            if isinstance(value, Fields | Name) and (record := shown.get(id(value.thing))) is not None:
                if record.keys() <= {"class"}:
                    return Name(label_of(value.thing))
                name = self._name_of(value.thing)
                if name not in entries:
                    entries[name] = Fields()
                    waiting.append((entries[name], record))
                return name
            if isinstance(value, dict):
                return type(value)({named(key): named(item) for key, item in value.items()})
            return type(value)(map(named, value)) if type(value) in (list, tuple, Held, Seats) else value

        places = named(fields)
        for entry, record in waiting:
            entry.update({key: named(item) for key, item in record.items() if key != "class"})
        return Fields({**places, **entries})

    def note_on(self, state: Any, move: int) -> str:
        """Such as ` (Knight#2)`, for a move whose option holds objects that have been listed."""
        paused = asking.waiting(state) if self._names else None
        things = objects_in(paused.answers_in(state).get(move)) if paused else ()
        known = [self._names[id(thing)][1] for thing in things if id(thing) in self._names]
        return f" ({', '.join(known)})" if known else ""

    def _name_of(self, thing: Any) -> Name:
        if id(thing) not in self._names:
            self._counts[label := label_of(thing)] += 1
            self._names[id(thing)] = thing, Name(f"{label}#{self._counts[label]}")
        return self._names[id(thing)][1]


def _find_objects(fields: Fields, shown: dict[int, Fields]) -> None:
    waiting: list[tuple[Any, Any]] = [(fields, None)]
    while waiting:
        value, holder = waiting.pop()
        if isinstance(value, Fields) and value.thing is not None and not isinstance(holder, Seats):
            shown[id(value.thing)] = value
        if isinstance(value, dict | list | tuple):
            waiting += [(item, value) for item in (value.values() if isinstance(value, dict) else value)]
