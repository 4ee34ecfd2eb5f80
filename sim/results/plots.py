"""The kinds of plot, as data. They know nothing of games or verbs, and `reports/plots/` draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sim.results.estimate import Estimate

Cells = Mapping[tuple[str, str], tuple[float, str]]  # A value and its label, by row and column.


@dataclass(frozen=True)
class RankingRow:
    label: str
    estimate: Estimate
    figure: str
    tone: str = ""
    heading: str = ""  # A row with a heading begins a group.
    note: str = ""  # This goes under the heading.


@dataclass(frozen=True)
class Ranking:
    """Estimates one under another, each with its interval."""

    rows: Sequence[RankingRow]
    unit: str
    axis: str
    bars: bool = False  # Bars start from zero. Otherwise it draws points, on an axis that fits them.
    line: tuple[float, str] | None = None  # A value to compare with, and its name.
    band: tuple[float, float, str] | None = None  # A range to compare with, and its name.
    logarithmic: bool = False  # Whether the axis is logarithmic above 1.
    wide: bool = False


@dataclass(frozen=True)
class LinePlot:
    """Estimates along a numbered axis, with bands for their intervals."""

    lines: Mapping[str, Sequence[tuple[float, Estimate]]]  # By name. A lone line needs none.
    across: str
    across_unit: str
    up: str
    unit: str
    line: tuple[float, str] | None = None  # A level to compare with, and its name.
    limits: tuple[float, float] | None = None
    wide: bool = False


@dataclass(frozen=True)
class Histogram:
    """Shares in bins. Each runs from its edge up to the next, and whole edges stand for whole numbers."""

    edges: Sequence[float]
    shares: Sequence[float]
    across: str
    up: str
    line: tuple[float, str] | None = None
    wide: bool = False

    @property
    def is_whole(self) -> bool:
        return all(edge == round(edge) for edge in self.edges)


@dataclass(frozen=True)
class Heat:
    """One heat map, or several that share a scale."""

    panels: Mapping[str, Cells]  # By title. A lone panel needs none.
    rows: Sequence[str]
    columns: Sequence[str]
    down: str
    across: str
    key: str
    unit: str
    centre: float | None = None

    @property
    def wide(self) -> bool:
        return len(self.panels) > 1


Plot = Ranking | LinePlot | Histogram | Heat
