"""A game's own file, played by CPython on real lists, dicts and objects. It shares no code with the kit."""

import builtins
import collections
import types
import typing


class Asked(Exception):
    """The answers have run out, at a question with these options."""


class PerSeat(typing.NamedTuple):
    cls: type


class State:
    def __init__(self, players, answers):
        self._answers = collections.deque(answers)
        for name, annotation in type(self).__annotations__.items():
            cls = typing.get_origin(annotation) or annotation
            arguments = [list] if cls is collections.defaultdict else []
            setattr(self, name, None if cls is types.UnionType else cls(*arguments))
        for name, value in vars(type(self)).items():
            if isinstance(value, PerSeat):
                setattr(self, name, [value.cls() for _ in range(players)])

    def ask(self, seat, question, options):
        options = list(dict.fromkeys(options))
        if not self._answers:
            raise Asked(options)
        return options[self._answers.popleft()]


def load(text):
    kit = types.SimpleNamespace(State=State, per_seat=PerSeat)

    def importing(name, *more):
        return types.SimpleNamespace(kit=kit) if name == "sim" else builtins.__import__(name, *more)

    game = {"__name__": __name__, "__builtins__": {**vars(builtins), "__import__": importing}}
    exec(text, game)
    return types.SimpleNamespace(**game)


def play(game, luck, answers):
    """The state at the first question after these answers, and how many options that has."""
    state = game.State(game.PLAYERS, answers)
    state.luck = luck
    try:
        game.setup(state, None, None)
        while True:
            game.turn(state, None, None)
    except Asked as asked:
        return state, len(asked.args[0])


def outline(fields):
    """All that these values hold, with each list, dict and object numbered, so that any alias shows."""
    numbers, lines = {}, []
    waiting = collections.deque([fields])

    def name_of(value):
        if value is None or isinstance(value, int):
            return value
        if id(value) not in numbers:
            numbers[id(value)] = len(numbers), value
            waiting.append(value)
        return f"#{numbers[id(value)][0]}"

    while waiting:
        value = waiting.popleft()
        if isinstance(value, set):  # Its order is by chance, so it numbers nothing.
            lines.append(sorted((unit.hp, unit.wounds) for unit in value))
        elif isinstance(value, dict):
            lines.append([(name_of(key), name_of(item)) for key, item in value.items()])
        elif isinstance(value, list | collections.deque):
            lines.append(list(map(name_of, value)))
        else:
            names = getattr(value, "__dataclass_fields__", None) or sorted(vars(value))
            lines.append((type(value).__name__, {name: name_of(getattr(value, name)) for name in names}))
    return lines
