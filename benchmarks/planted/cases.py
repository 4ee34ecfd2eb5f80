"""What a review of each planted game should lead with, and whether a review agrees with `solve`."""

from pathlib import Path

import sim
from sim.errors import Unsuited
from sim.results.result import Result

SEATS, STARTER, ROLES = "The seats are not equal", "Who starts decides too much", "The roles are not equal"
ENDINGS, DRAWS = "Some games do not end properly", "Most games are drawn"
SOUND = "none"
# By game and by the value of its option `fault`, the title of the concern that should come first.
LEADS = {
    "charms": {
        "seat": SEATS, "starter": STARTER, "role": ROLES, "card": "Too strong: Diamond",
        "move": "Hardly a decision: sign.rock", "deadlock": ENDINGS, "draws": DRAWS,
        "ruling": "The rulebook must settle toll",
    },
    "regatta": {"seat": SEATS, "starter": STARTER, "deadlock": ENDINGS, "move": "Hardly a decision: go.row"},
    "pebbles": {"first": SEATS, "second": SEATS},
    "auction": {"ties": SEATS, "role": ROLES, "ruling": "The rulebook must settle last_lot"},
    "bazaar": {"strong": "Too strong: Silk", "weak": "Too weak: Salt", "endless": ENDINGS},
    "skirmish": {"strong": "Too strong: Rider", "weak": "Too weak: Scout", "draws": DRAWS},
    "levee": {"easy": "It is too easy", "hopeless": "It is too hard"},
}  # fmt: skip
MOST_POSITIONS = 100_000


def path_of(game: str) -> Path:
    return Path(__file__).with_name(f"{game}.py")


def is_right(game: str, fault: str, review: Result) -> bool:
    """Whether it leads with the planted fault, as proved or confirmed; or has no concern, if it is sound."""
    leads = [concern["title"] for concern in review.about["concerns"] if concern["basis"] != "bots"]
    return not review.about["concerns"] if fault == SOUND else leads[:1] == [LEADS[game][fault]]


def contradictions(game: str, fault: str, review: Result) -> list[str] | None:
    """The titles of the concerns that the exact figures belie. None, if the game cannot be solved."""
    try:
        exact = sim.solve(path_of(game), rules={"fault": fault}, max_positions=MOST_POSITIONS)
    except Unsuited:
        return None
    figures = exact.metrics.value
    holds = {
        SEATS: abs(figures["win.seat1"] - figures["win.seat2"]) >= 0.02,
        DRAWS: figures["end.draw"] > 0.5,
        ENDINGS: exact.about["stuck"] != "never",
        "It is too easy": figures["end.win"] > 0.9,
        "It is too hard": figures["end.win"] < 0.05,
    }
    return [concern["title"] for concern in review.about["concerns"] if not holds.get(concern["title"], True)]
