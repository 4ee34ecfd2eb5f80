"""Whether the roles or teams are evenly matched, and whether one of them keeps games from finishing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.results.finding import Evidence, Finding
from sim.results.tally import NOTED, SHARED, WIN
from sim.results.wording import figure
from sim.stats.intervals import ALPHA, subtract, wilson
from sim.stats.sample import Sample
from sim.studies.run.fairness.contest import Contest, cut_short, rivalry, unjudged
from sim.studies.shared.text import RARE
from sim.text import names


def sides_of(experiment: Experiment, sample: Sample) -> dict[str, str]:
    """Each team or lone role that played. A team wins together, so its commonest role speaks for it."""
    teams = experiment.game.teams
    alone = [role for role in experiment.game.roles if not any(role in team for team in teams.values())]
    sides = {
        side: max(roles, key=lambda role: sample.totals[f"role.games.{role}"])
        for side, roles in (teams | {role: (role,) for role in alone}).items()
        if roles
    }
    return {side: role for side, role in sides.items() if sample.totals[f"role.games.{role}"]}


def _won_with(experiment: Experiment, sample: Sample, role: str) -> float:
    """How many of the games with a role somebody won: what all the sides won of them."""
    totals, roles = sample.totals, list(experiment.game.roles)
    games = totals[f"role.games.{role}"]
    if games == sample.games or totals["end.win"] == sample.games:
        return min(games, totals["end.win"])

    def wins(winner: str) -> int:
        pair = f"{roles.index(winner)}.{roles.index(role)}"
        return totals[f"role.wins.{role}" if winner == role else f"meet.wins.{pair}"]

    teams = experiment.game.teams
    sides = (teams.get(side, (side,)) for side in sides_of(experiment, sample))
    return min(games, totals["end.win"], sum(max(map(wins, side)) for side in sides) / WIN)


def role_contest(experiment: Experiment, sample: Sample, sides: Mapping[str, str], noun: str) -> Contest:
    """A tally does not say which of a role's games were drawn, so only games that were won are counted."""
    totals, shares, swing = sample.totals, {}, 0.0
    for role in experiment.game.roles:
        if won := _won_with(experiment, sample, role):
            share = min(1.0, totals[f"role.wins.{role}"] / WIN / won)
            trials = sample.trials(sample.metrics[f"win.role.{role}"]) * won / totals[f"role.games.{role}"]
            shares[role] = wilson(share, trials, ALPHA / len(sides))
            if role in sides.values():
                swing = max(swing, min(totals["end.timeout"], totals[f"role.games.{role}"] - won) / won)
    among = "games" if totals["end.win"] == sample.games else "its games that somebody won"
    holders = _rival_holders(experiment, sample)
    shares = {role: share.times(1 / holders.get(role, 1)) for role, share in shares.items()}
    sides = {f"each {side}" if holders.get(role, 1) > 1 else side: role for side, role in sides.items()}
    rivals = {
        side: Evidence(f"win.role.{role}", shares[role]) for side, role in sides.items() if role in shares
    }
    if len(rivals) < len(sides):
        unwon = names.listed(side for side in sides if side not in rivals)
        return unjudged(noun, "roles", f"nobody won a game with {unwon}.")
    if finding := rivalry(rivals, swing, noun, "roles", among):
        by_metric = {f"win.role.{role}": share for role, share in shares.items()}
        top = sides[max(rivals, key=lambda side: rivals[side].estimate.value)]
        deck, fair = experiment.game.role_cards(experiment.players), None
        if holders or not (experiment.game.teams or len(set(deck)) < len(deck)):
            fair = 1 / experiment.players
        elif all(totals[f"role.games.{role}"] == sample.games for role in sides.values()):
            fair = 1 / len(sides)
        return Contest(replace(finding, subject=top), by_metric, among, fair, f"win.role.{top}")
    return cut_short(noun, "roles", sample)


def _rival_holders(experiment: Experiment, sample: Sample) -> dict[str, int]:
    """How many seats have each role, if they are the same in every game and do not win as a team."""
    deck, tally = experiment.game.role_cards(experiment.players), sample.tally
    win_alone = tally.noted(NOTED) == sample.games and tally.noted(SHARED) < RARE * sample.games
    is_fixed = len(deck) == experiment.players and not (experiment.game.teams or sample.roles_change)
    return Counter(deck) if win_alone and is_fixed else {}


def stalling_sides(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    """The role whose games most surely go without a winner more often than the others do."""
    totals, sides = sample.totals, sides_of(experiment, sample)
    if not (sample.contested and sample.unfinished and sides):
        return
    unwon, alpha, stalling = sample.games - totals["end.win"], ALPHA / len(sides), []
    for side, role in sides.items():
        if (games := totals[f"role.games.{role}"]) < sample.games:
            own, rest = games - _won_with(experiment, sample, role), sample.games - games
            inside = wilson(own / games, games / sample.repeats, alpha)
            outside = wilson(min(max(unwon - own, 0) / rest, 1), rest / sample.repeats, alpha)
            if inside.low > outside.high and subtract(inside, outside).low > RARE:
                stalling.append((inside.low - outside.high, side, inside, outside))
    if stalling:
        _, side, inside, outside = max(stalling)
        what = (
            "deadlock"
            if unwon == totals["end.deadlock"]
            else "fail to finish"
            if unwon == sample.unfinished
            else "have no winner"
        )
        between = [(inside.low + outside.high) / 2]
        text = (
            f"Games with {side} {what} more often: {figure(inside, lines=between)} do, "
            f"against {figure(outside, lines=between)} of the others."
        )
        yield Finding(text, "warning", "endings").on(
            "apart", Evidence("unwon", inside), Evidence("unwon", outside), subject=side
        )
