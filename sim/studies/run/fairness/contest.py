"""What the judging of seats, players and roles shares: a verdict on a gap that allows for timeouts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sim.results.estimate import Estimate, Estimates
from sim.results.finding import Evidence, Finding
from sim.results.metrics import Metric
from sim.results.wording import figure
from sim.stats.sample import Sample
from sim.studies.shared.text import not_judged
from sim.text import names

SLIGHT = 0.02  # A gap between win rates that nobody at a table would notice.
MOST_NAMED = 4
ORDER, FINAL_ROLES = "order", "final roles"  # The topics of the wins by turn order, and by roles as they end.

Evenness = Literal["even", "uneven", "unsure", "cut short"]


@dataclass(frozen=True)
class Contest:
    """A finding, with the shares that it rests on, for its chart."""

    finding: Finding
    shares: Estimates = field(default_factory=dict)  # By metric. Empty, if it was not judged.
    among: str = "games"
    fair: float | None = None
    named: str = ""  # The metric that the sentence is about.
    metrics: Sequence[Metric] = ()  # Those of the shares that a run does not otherwise have.


def evenness_of(least_gap: float, most_gap: float, swing: float) -> Evenness:
    """Judge a gap from its bounds. `swing` is how far the games that timed out could move it."""
    if most_gap + swing < SLIGHT:
        return "even"
    if least_gap > swing:
        return "uneven"
    return "cut short" if least_gap > 0 or most_gap < SLIGHT or swing >= SLIGHT else "unsure"


def unjudged(noun: str, topic: str, reason: str) -> Contest:
    return Contest(not_judged(f"The {noun} are not judged: {reason}", topic))


def cut_short(noun: str, topic: str, sample: Sample) -> Contest:
    games = f"{sample.totals['end.timeout']:,} of the {sample.games:,} games"
    return unjudged(
        noun, topic, f"{games} timed out, which is enough to turn the verdict. Raise --max-turns."
    )


def games_counted(sample: Sample) -> str:
    return "finished games" if sample.unfinished else "games"


def rivalry(
    rivals: Mapping[str, Evidence], swing: float, noun: str, topic: str, among: str
) -> Finding | None:
    """Whether some of these win more than others, or None if timeouts leave that open."""
    shares = {name: evidence.estimate for name, evidence in rivals.items()}
    ranked = sorted(shares, key=lambda name: -shares[name].value)
    ahead, behind = (
        max(ranked, key=lambda name: shares[name].low),
        min(ranked, key=lambda name: shares[name].high),
    )
    widest = max(share.high for share in shares.values()) - min(share.low for share in shares.values())
    verdict = evenness_of(shares[ahead].low - shares[behind].high, widest, swing)
    if verdict == "cut short":
        return None
    if len(ranked) > MOST_NAMED:
        ranked = [name for name in ranked if name in (ranked[0], ahead, behind, ranked[-1])]
    between = (shares[ahead].low + shares[behind].high) / 2
    first, *others = (f"{name} wins {figure(shares[name], lines=[between])}" for name in ranked)
    wins = names.listed([first if among == "games" else f"{first} of {among}", *others], "and")
    evidence = [rivals[name] for name in ranked]
    if verdict == "even":
        text = f"The {noun} are evenly matched, to within {SLIGHT * 100:g} points: {wins}."
        gap = Estimate(shares[ranked[0]].value - shares[ranked[-1]].value, 0.0, widest)
        return Finding(text, "fine", topic).on("within", Evidence.under("gap", gap, SLIGHT), *evidence)
    if verdict == "uneven":
        return Finding(f"The {noun} are not evenly matched: {wins}.", "warning", topic).on("apart", *evidence)
    text = f"Too few games to say whether the {noun} are evenly matched: {wins}."
    return Finding(text, "unsure", topic).on("overlapping", *evidence)
