"""Importing `strategies` and `reports`, whose names a user's own files may well have too.

Ours are found beside `sim` and given other names, so neither hides the other, whichever is imported first.
Their modules therefore import each other relatively.
"""

import importlib.util
import sys
import threading
from pathlib import Path
from types import ModuleType

PACKAGES, PREFIX = ("strategies", "reports"), "playtester_"
_lock = threading.Lock()


def import_module(name: str) -> ModuleType:
    """As `importlib.import_module`, but in those packages it always gives our module."""
    package = name.partition(".")[0].removeprefix(PREFIX)
    if package not in PACKAGES:
        return importlib.import_module(name)
    alias, path = PREFIX + package, Path(__file__).parents[2] / package / "__init__.py"
    with _lock:
        if alias not in sys.modules:
            spec = importlib.util.spec_from_file_location(alias, path)
            assert spec and spec.loader
            sys.modules[alias] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[alias])
    return importlib.import_module(PREFIX + name.removeprefix(PREFIX))
