"""Is it fair, how long is it, and what is broken?"""

import math
from collections.abc import Iterator

from sim.results.estimate import Estimates
from sim.results.metrics import UNFINISHED
from sim.results.plots import Histogram
from sim.results.section import Chart, Section, Tile, estimates_table
from sim.results.tally import TIMED_TURNS
from sim.results.view import ResultView, estimates_in
from sim.results.wording import counted, fair_share, number
from sim.studies.shared.charts import (
    binned_turns,
    ending_chart,
    event_chart,
    lead_chart,
    length_chart,
    player_chart,
    recounted_chart,
    role_charts,
    seat_chart,
    seats_in,
    shares_of,
)
from sim.studies.shared.result import RunFacts, Timed

TOO_FEW_FINISH = "too many games did not finish"


def section(view: ResultView[RunFacts]) -> Section:
    metrics, (players,) = view.tables["metrics"], view.facts.player_counts
    estimates = estimates_in(metrics)
    charts = [
        *recounted_chart(view, "order", "Wins by turn order", "The set-up decides who starts."),
        *seat_chart(view, estimates),
        *player_chart(view, estimates),
        *role_charts(view, estimates),
        *recounted_chart(view, "final roles", "Wins by role at the end", "Roles may change in play."),
        *length_chart(view, estimates),
        *ending_chart(view, estimates),
        *lead_chart(view, estimates),
        *event_chart(view, estimates),
        *_stalls(view),
    ]
    tiles = [_fairness(view, estimates), _duration(view, estimates), _unfinished(view, estimates)]
    if stalls := estimates.get("stall.games"):
        meaning = view.glossary("event").get("stall", "").strip().rstrip(".")
        detail, brief = (
            "of games stall at least once" + (f": “{meaning}”" if meaning else ""),
            "Games with a stall",
        )
        tiles.append(Tile("Stalls", number(stalls), detail, "events", view.level("events"), brief))
    if view.level("roles"):
        tiles.insert(1, _top_role(view, estimates))
    for topic in ("final roles", "order"):
        if shares := shares_of(view, {}, topic, ()):
            share, label = number(shares.found[shares.named]), view.metric(shares.named).label
            tiles.insert(0, Tile(label, share, f"of {shares.among}", topic, view.level(topic)))
    return Section(counted(players, "player"), charts, tiles, estimates_table(view, metrics))


def _top_role(view: ResultView[RunFacts], estimates: Estimates) -> Tile:
    level = view.level("roles")
    if not (shares := shares_of(view, estimates, "roles", view.of_kind("role wins", estimates))):
        return Tile("Roles", "Not judged", TOO_FEW_FINISH, "endings", level)
    among = "its games" if shares.among == "games" else shares.among
    detail = f"of {among} go to {view.metric(shares.named).of}"
    return Tile("Top role wins", number(shares.found[shares.named]), detail, "roles", level)


def _fairness(view: ResultView[RunFacts], estimates: Estimates) -> Tile:
    if seats := seats_in(view, estimates):
        level = view.level("seats")
        if not (shares := shares_of(view, estimates, "seats", seats)):
            return Tile("Seats", "Not judged", TOO_FEW_FINISH, "endings", level)
        share = shares.found[shares.named]
        detail = f"of {shares.among}, where a fair share is {fair_share(shares.fair or 0, [share])[0]}"
        return Tile(view.metric(shares.named).label, number(share), detail, "seats", level)
    won = estimates["end.win"]
    level = "" if won.value else view.level("endings")
    return Tile("Wins", number(won), "of games are won", "endings", level)


def _duration(view: ResultView[RunFacts], estimates: Estimates) -> Tile:
    mean, cut = estimates["turns.mean"].value, "at least " if estimates["end.timeout"].value else ""
    turns, minutes = counted(round(mean), "turn"), view.minutes(mean)
    detail = f"on average, in {turns}" if minutes else "on average"
    short, long = estimates["turns.p05"], estimates["turns.p95"]
    if short.value < long.value and math.isfinite(short.low + long.high):
        least, most = (view.minutes(end.value) or counted(round(end.value), "turn") for end in (short, long))
        detail += f"; nine games in ten take {least.split()[0]} to {most}"
    return Tile("Length", f"{cut}{minutes or turns}".capitalize(), detail, "length")


def _unfinished(view: ResultView[RunFacts], estimates: Estimates) -> Tile:
    games = view.facts.games
    stuck = sum(round(estimates[ending].value * games) for ending in UNFINISHED)
    detail = f"of {counted(games, 'game')} deadlocked or timed out"
    level = view.level("endings") if stuck or estimates["end.win"].value else ""
    return Tile("Unfinished", f"{stuck:,}" if stuck else "None", detail, "endings", level)


def _stalls(view: ResultView[RunFacts]) -> Iterator[Chart]:
    timed = view.tables["event_turns"]
    stalls = timed[timed["event"] == "stall"]
    limits = view.facts.timed or Timed(0, TIMED_TURNS)
    # The last turn that is timed stands for all later ones too.
    late = stalls["turn"] >= limits.turns
    if (~late).any():
        edges, shares, table = binned_turns(view, stalls["turn"][~late], stalls["count"][~late], "stalls")
        first = "the first " if limits.games < view.facts.games else ""
        sample = f" in {first}{counted(limits.games, 'game')}" if limits.games else ""
        guide = f"From {counted(int(stalls['count'][~late].sum()), 'stall')}{sample}."
        guide += " Late turns have fewer partly because most games are over by then."
        if late.any():
            guide += f" Another {stalls['count'][late].sum():,} came on turn {limits.turns:,} or later."
        yield Chart(
            "stalls", "When play stalls", guide, Histogram(edges, shares, "Turn", "Share of stalls"), table
        )
