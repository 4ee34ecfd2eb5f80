"""Saying where a user's code went wrong, and why, in their own terms."""

import inspect
import linecache
import re
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any

from sim.compiler.advice import CHANGED_GLOBAL, CLOSE, NOT_WHOLE, NOTHING, OPEN, UNCALLED
from sim.engine.source import Source
from sim.errors import GameError

_MIXED = (
    "a list or a tuple holds one kind of thing, such as only whole numbers or only fractions (1.0, 2.5). "
    "Use one for each kind"
)
_UNKNOWN = (
    "this cannot be compiled. Play can use numbers, tuples, lists, loops, the kit and your own functions. "
    "--no-jit runs it as it is, and --debug shows the compiler's text"
)

# The compiler's text, and what to say instead. The first that matches is used.
_TRANSLATIONS = {
    f"{OPEN}(.+?){CLOSE}": "{0}",
    r"attribute '(?:append|pop|remove|extend|insert|clear|sort|add)' of type \w*Tuple": CHANGED_GLOBAL,
    r">>> setitem\((?:\w*Tuple|readonly)|Cannot modify readonly": CHANGED_GLOBAL,
    r"LiteralList|literal list|>>> getitem\(Tuple|list\.append|Cannot unify list|getiter.*Tuple\(": _MIXED,
    r"imprecise type: list": (
        "there is no telling what this empty list holds. Make it once, then use .append() or .clear()"
    ),
    r">>> \w+\(.*\bnone\b|Unknown attribute '\w+' of type none|with parameters \(none": NOTHING,
    r"Cannot unify .* for '([a-zA-Z]\w*)": "{0} holds different kinds of thing in turn. Use a name for each",
    r"Cannot unify|Can't unify": "this is of different kinds in different cases. Give each its own `if`",
    r"runaway recursion": "a function that calls itself needs an earlier `return` that does not",
    r"Untyped global name '(\w+)'": (
        "{0} cannot be used during play. Use numbers, tuples, lists and functions, or a kit.Record in State"
    ),
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": (
        "{1}.{0} cannot be used during play. Check its spelling, or write it out with loops"
    ),
    r"Unknown attribute '(\w+)' of type (?:int64|Literal\[int\])": (
        "this is a number, so it has no {0!r}. To read a card's row, write rules.TABLE[card].{0}"
    ),
    r"Unknown attribute '(\w+)'": "this has no {0!r} that play can use. Check its spelling",
    r">>> \w*etitem\((?:int64|float64|bool|Literal)": "a number has no items. Declare it as a kit.array",
    r">>> \w*etitem\(.*float64": NOT_WHOLE,
    r"getiter with parameters \((?:int|Literal)": "a loop cannot run over a number. Use range(number)",
    r">>> \w+\(.*BoundFunction": UNCALLED,
    r">>> tuple\(": "a tuple's length must be known beforehand. Use list(...)",
    r">>> \w+\(.*(?:unicode_type|Literal\[str\])": "words can only be compared during play. Use numbers",
    r">>> (?:i?add|i?sub|eq|ne)\(.*(?:Pile|Array|PerSeat)#": (
        "this cannot be done to a whole pile or array. Loop over it, or use .add(), .extend() or list(...)"
    ),
    r"(index out of range)": "{0}",
    r"(?s)\A(?!.*>>>).*(missing a required argument: '\w+'|too many pos\w+ \w+|unexpected key.*?'\w+')": (
        "this call does not fit its function: {0}"
    ),
}


def user_error(error: BaseException, sources: Sequence[Source], doing: str, asked: Any = None) -> str:
    """An exception from plain Python, at the innermost line that is the user's.

    `asked` is the function whose result was wanted, if that is known.
    """
    frames, files = list(traceback.walk_tb(error.__traceback__)), _files(sources)
    if found := at_own_line(frames, sources, _cause(error)):
        return found
    if isinstance(error, TypeError):  # Our own code could not use what one of the user's functions returned.
        if asked:
            return _at(*_start(asked), _must_return(asked))
        for frame, _ in reversed(frames):
            for function in filter(inspect.isfunction, frame.f_locals.values()):
                if function.__code__.co_filename in files and frame.f_code.co_freevars:
                    return _at(*_start(function), _must_return(function))
    return f"While {doing}: {_cause(error).rstrip('.')}."


def at_own_line(frames: Sequence[tuple[FrameType, int]], sources: Sequence[Source], cause: str) -> str:
    """`cause`, at the last of these frames that is the user's. It is empty if none is."""
    files = _files(sources)
    places = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_code.co_filename in files]
    return _at(*places[-1], cause) if places else ""


def _files(sources: Sequence[Source]) -> set[str]:
    """As their code names them. A notebook has no file, but a name for each cell."""
    files = {str(path) for source in sources for path in source.paths}
    for space in (vars(source.module) for source in sources):
        functions = filter(inspect.isfunction, space.values())
        files |= {each.__code__.co_filename for each in functions if each.__globals__ is space}
    return files


def _cause(error: BaseException) -> str:
    text = str(error)
    if isinstance(error, AssertionError):
        return f"an assert failed: {text}" if text else "an assert failed"
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    if isinstance(error, RecursionError):
        return "a function calls itself without end, or too deeply"
    if isinstance(error, TypeError) and re.search(r"\bNone(Type)?\b", text):
        return NOTHING
    if isinstance(error, KeyError):
        return f"there is no key {text}"
    return text or type(error).__name__


def _must_return(function: Any) -> str:
    return f"{function.__name__} must return one number. End each way through it with `return` and one"


def compile_error(error: Exception, function: Any, sources: Sequence[Source]) -> GameError:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    own = {Path(file).resolve() for file in _files(sources)}

    def is_own(file: str) -> bool:
        return Path(file).resolve() in own

    quoted = re.compile(r"^ {4}.*$", re.MULTILINE)  # The user's own lines, which could say anything.
    reasons = quoted.sub(lambda line: line[0] if re.search(f">>>|{OPEN}|Error", line[0]) else "", text)
    matches = ((re.search(pattern, reasons), words) for pattern, words in _TRANSLATIONS.items())
    cause = next((words.format(*found.groups()) for found, words in matches if found), _UNKNOWN)
    for file, line in re.findall(r'File "(.+?)", line (\d+)', text):
        if is_own(file):
            return GameError(_at(file, int(line), cause))
    called = [each for each in _wrapped(function) if is_own(each.__code__.co_filename)]
    if called and called[0] is not function:  # What failed is our own use of its result.
        return GameError(_at(*_start(called[-1]), _must_return(called[-1])))
    return GameError(_at(*_start(function), cause))


def _wrapped(function: Any) -> Iterator[Any]:
    yield function
    for cell in function.__closure__ or ():
        if inspect.isfunction(cell.cell_contents):
            yield from _wrapped(cell.cell_contents)


def _start(function: Any) -> tuple[str, int]:
    file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    linecache.checkcache(file)
    while linecache.getline(file, line).lstrip().startswith("@"):
        line += 1
    return file, line


def _at(file: str, line: int, cause: str) -> str:
    linecache.checkcache(file)
    stop = "" if cause.endswith((".", "?")) else "."
    return (
        f"{Path(file).name}, line {line}: {cause}{stop}\n    {linecache.getline(file, line).strip()}".rstrip()
    )
