"""Importing an installed module again after it has been edited.

Python trusts a `.pyc` file whose source has the same size and the same time to the second, so it can miss a
quick edit. Those files are not ours to delete. Instead, such a module is compiled from its source.
"""

import sys
from collections.abc import Iterable, Sequence
from importlib import machinery
from types import CodeType, ModuleType


class _SourceOnlyLoader(machinery.SourceFileLoader):
    """A loader that neither reads nor writes bytecode."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _SourceOnlyFinder:
    """Finds the modules in `names` wherever Python would, and gives them a `_SourceOnlyLoader`."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        if name not in self.names:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.origin and type(spec.loader) is machinery.SourceFileLoader:
            spec.loader = _SourceOnlyLoader(name, spec.origin)
        return spec


_finder = _SourceOnlyFinder()


def forget_modules(names: Iterable[str]) -> None:
    """Make the next import of each of these modules run its source as it is then."""
    for name in names:
        sys.modules.pop(name, None)
        _finder.names.add(name)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(machinery.PathFinder), _finder)
