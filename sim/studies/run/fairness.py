"""Whether the seats, the players and the roles are even.

A game that never finished says nothing of who is favoured, so only the others are counted. A deadlock had no
winner to come, but a game that timed out might have gone to anybody, so a verdict must hold whoever got it.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate, Estimates
from sim.results.finding import Evidence, Finding, Level, Verdict
from sim.results.metrics import Metric
from sim.results.tally import NOTED, SHARED, WIN
from sim.results.wording import at_most, fair_share, figure, number, points
from sim.stats.intervals import ALPHA, subtract, wilson
from sim.stats.recounts import PLACES, in_order, twins_of
from sim.stats.sample import Sample
from sim.studies.shared.text import RARE, not_judged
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


def contests_of(experiment: Experiment, sample: Sample) -> Iterator[Contest]:
    is_mixed = len(set(experiment.lineup)) > 1 and not experiment.fixed_seats
    if sample.contested and is_mixed and experiment.game.for_score:
        yield _players_by_score(experiment, sample)
    if not (sample.contested and sample.totals["end.win"]):
        return
    sides, noun = _sides(experiment, sample), "teams" if experiment.game.teams else "roles"
    topics = {"seats": "seats"}
    if is_mixed and not experiment.game.for_score:
        topics["players"] = "players"
    if len(sides) > 1:
        topics["roles"] = noun
    if not sample.mostly_finished:
        few = f"only {sample.finished.games:,} of the {sample.games:,} games finished"
        yield from (_not_judged(noun, topic, f"{few}.") for topic, noun in topics.items())
        return
    is_noted = sample.tally.noted(NOTED) == sample.games
    has_other_starters = len(sample.starters) > 1 and not experiment.start_flag
    if has_other_starters and is_noted:
        yield _recounted(_seats(experiment, sample, ORDER), ORDER, sample)
    yield _seats(experiment, sample, "seats")
    if "players" in topics:
        yield _players(experiment, sample)
    if "roles" in topics:
        yield _roles(experiment, sample, sides, noun + ", as they are dealt," * sample.roles_change)
    final_sides = _sides(experiment, sample.recounted) if sample.roles_change and is_noted else {}
    if len(final_sides) > 1:
        final = _roles(experiment, sample.recounted, final_sides, f"{noun}, as they end,")
        yield _recounted(final, FINAL_ROLES, sample)
    if (has_other_starters or sample.roles_change) and not is_noted:
        text = (
            "Some of these games were saved by an earlier release, which noted neither who started nor how "
            "the roles ended. To judge those, choose another --out."
        )
        yield Contest(not_judged(text, "saved"))


def _recounted(contest: Contest, topic: str, sample: Sample) -> Contest:
    """A contest among recounted games, with its own topic and its own names for the shares."""
    twins = twins_of(sample.metrics.values())
    metrics = {name: twins[name] for name in contest.shares}
    renamed = {name: metric.name for name, metric in metrics.items()}
    renamed["seat_gap"] = "order_gap"
    evidence = (replace(one, metric=renamed.get(one.metric, one.metric)) for one in contest.finding.evidence)
    return replace(
        contest,
        finding=replace(contest.finding, topic=topic, evidence=tuple(evidence)),
        shares={renamed[name]: share for name, share in contest.shares.items()},
        named=renamed.get(contest.named, ""),
        metrics=list(metrics.values()),
    )


def player_labels(experiment: Experiment) -> dict[str, str]:
    """A label for each kind of player, by the metric of its wins."""
    lineup = experiment.lineup
    return {
        f"win.player{lineup.index(player) + 1}": f"each {player}" if lineup.count(player) > 1 else str(player)
        for player in lineup
    }


def _verdict(least_gap: float, most_gap: float, swing: float) -> Evenness:
    """Judge a gap from its bounds. `swing` is how far the games that timed out could move it."""
    if most_gap + swing < SLIGHT:
        return "even"
    if least_gap > swing:
        return "uneven"
    return "cut short" if least_gap > 0 or most_gap < SLIGHT or swing >= SLIGHT else "unsure"


def _not_judged(noun: str, topic: str, reason: str) -> Contest:
    return Contest(not_judged(f"The {noun} are not judged: {reason}", topic))


def _cut_short(noun: str, topic: str, sample: Sample) -> Contest:
    games = f"{sample.totals['end.timeout']:,} of the {sample.games:,} games"
    return _not_judged(
        noun, topic, f"{games} timed out, which is enough to turn the verdict. Raise --max-turns."
    )


def _among(sample: Sample) -> str:
    return "finished games" if sample.unfinished else "games"


def _seats(experiment: Experiment, sample: Sample, topic: str) -> Contest:
    """The seats by their numbers, or by their `ORDER` from the starter."""
    is_split, are_many = sample.tally.noted(SHARED) >= RARE * sample.games, len(sample.starters) > 1
    is_in_order = topic == ORDER or (sample.starters == [0] and not experiment.start_flag)
    sample = sample.recounted if topic == ORDER else sample
    finished, count = sample.finished, len(sample.seats)
    gap, fair = finished.seat_gap(), finished.totals["end.win"] / finished.games / count
    # Between two seats, the gap is either one's advantage, and no second question is being asked.
    leads = [finished.advantage(seat, ALPHA / count if count > 2 else ALPHA) for seat in range(count)]
    shares = [
        Estimate(finished.share(seat), fair + lead.low, fair + lead.high).clipped(0.0, 1.0)
        for seat, lead in enumerate(leads)
    ]
    verdict = _verdict(gap.low, gap.high, sample.totals["end.timeout"] / finished.games)
    if verdict == "cut short":
        return _cut_short("seats", "seats", sample)
    confounded = experiment.fixed_seats and len(set(experiment.lineup)) > 1
    differ = gap.low > 0 and not confounded
    seat = max(range(count), key=lambda other: round(abs(leads[other].value), 12)) if differ else 0
    own, (fair_text, as_read) = shares[seat], fair_share(fair, [shares[seat]])
    # One seat's range can just miss a fair share while no two seats surely differ. The gap's is shown then.
    wins = number(own) if own.side_of(fair) and not gap.low > 0 else figure(own, lines=(fair, as_read))
    who = in_order if topic == ORDER else lambda seat: f"seat {seat + 1}"
    told = f"{who(seat)} wins {wins} of {_among(sample)}, where a fair share is {fair_text}"
    level: Level = "fine" if verdict == "even" else "unsure"
    if confounded:
        text = f"Different players keep their seats, so seat and skill cannot be told apart: {told}."
        level = "unsure"
    elif differ:
        text = (
            f"{_seat_headline(experiment, seat, own.side_of(fair), verdict == 'even', is_in_order)}: {told}."
        )
        if count > 2:
            best, worst = (
                shares.index(pick(shares, key=lambda share: share.value)) + 1 for pick in (max, min)
            )
            more = f"{points(gap, [SLIGHT])} more often than {who(worst - 1)}"
            text += f" {who(best - 1).capitalize()} wins {more}."
        if verdict == "uneven" and gap.value < SLIGHT:
            text += " That is probably too slight to matter."
        elif verdict == "uneven":
            level = "broken" if gap.low > fair else "warning"
    elif verdict == "even":
        none = "No place in the turn order" if topic == ORDER else "No seat"
        none = (
            "Apart from who starts, no seat"
            if are_many and not (is_in_order or experiment.start_flag)
            else none
        )
        text = f"{none} has an advantage that matters: {told}."
        text += f" Seats differ by at most {at_most(gap.high * 100)} points."
    else:
        question = "going first is an advantage" if is_in_order else "a seat has an advantage"
        question = "this position favours a seat" if experiment.start_flag else question
        text = f"Too few games to say whether {question}: {told}."
        text += f" Seats could differ by up to {at_most(gap.high * 100)} points."
    text += " A win that several seats share is split among them." * is_split
    by_metric = dict(zip(sample.seats, shares, strict=True))
    claim: Verdict = (
        "not judged"
        if confounded
        else "outside"
        if differ
        else "within"
        if verdict == "even"
        else "undecided"
    )
    evidence = (
        Evidence.under("seat_gap", gap, 0.0 if differ else SLIGHT),
        Evidence(sample.seats[seat], own, (fair,)),
    )
    finding = Finding(text, level, "seats").on(claim, *evidence, subject=f"seat {seat + 1}")
    return Contest(finding, by_metric, _among(sample), fair, sample.seats[seat])


def _seat_headline(experiment: Experiment, seat: int, side: int, slight: bool, is_in_order: bool) -> str:
    if not side:
        return f"The seats are {'not quite equal' if slight else 'unequal'}"
    if experiment.start_flag:
        standing = "slightly " * slight + ("ahead" if side > 0 else "behind")
        return f"From this position, seat {seat + 1} is {standing}"
    what = "advantage" if side > 0 else "disadvantage"
    article = "a slight" if slight else "an" if side > 0 else "a"
    return (
        f"Going {PLACES[seat]} is {article} {what}"
        if is_in_order
        else f"Seat {seat + 1} has {article} {what}"
    )


def _players(experiment: Experiment, sample: Sample) -> Contest:
    finished, labels = sample.finished, player_labels(experiment)
    shares = {name: finished.ratio(sample.metrics[name], ALPHA / len(labels)) for name in labels}
    swing = sample.totals["end.timeout"] / finished.games
    fair = finished.totals["end.win"] / finished.games / experiment.players
    rivals = {labels[name]: Evidence(name, share) for name, share in shares.items()}
    if finding := _rivalry(rivals, swing, "players", "players", _among(sample)):
        return Contest(finding, shares, _among(sample), fair)
    return _cut_short("players", "players", sample)


def _players_by_score(experiment: Experiment, sample: Sample) -> Contest:
    """Where points are the stake, a player may win fewer games and yet do better."""
    if sample.totals["end.timeout"]:
        return _not_judged("players", "players", "some games timed out, so their scores are not final.")
    labels = {name.replace("win.", "score."): label for name, label in player_labels(experiment).items()}
    scores = {name: sample.ratio(sample.metrics[name], ALPHA / len(labels)) for name in labels}
    ranked = sorted(scores, key=lambda name: -scores[name].value)
    ahead, behind = max(score.low for score in scores.values()), min(score.high for score in scores.values())
    between = [(ahead + behind) / 2] if math.isfinite(ahead + behind) else []
    told = names.listed(
        (f"{labels[name]} averages {figure(scores[name], 'number', lines=between)}" for name in ranked), "and"
    )
    evidence = [Evidence(name, scores[name]) for name in ranked]
    if ahead > behind:
        finding = Finding(
            f"By their scores, the players are not evenly matched: {told}.", "warning", "players"
        )
        return Contest(finding.on("apart", *evidence))
    text = f"These games do not tell the players' scores apart: {told}."
    return Contest(Finding(text, "unsure", "players").on("overlapping", *evidence))


def _sides(experiment: Experiment, sample: Sample) -> dict[str, str]:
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
    sides = (teams.get(side, (side,)) for side in _sides(experiment, sample))
    return min(games, totals["end.win"], sum(max(map(wins, side)) for side in sides) / WIN)


def _roles(experiment: Experiment, sample: Sample, sides: Mapping[str, str], noun: str) -> Contest:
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
        return _not_judged(noun, "roles", f"nobody won a game with {unwon}.")
    if finding := _rivalry(rivals, swing, noun, "roles", among):
        by_metric = {f"win.role.{role}": share for role, share in shares.items()}
        top = sides[max(rivals, key=lambda side: rivals[side].estimate.value)]
        deck, fair = experiment.game.role_cards(experiment.players), None
        if holders or not (experiment.game.teams or len(set(deck)) < len(deck)):
            fair = 1 / experiment.players
        elif all(totals[f"role.games.{role}"] == sample.games for role in sides.values()):
            fair = 1 / len(sides)
        return Contest(replace(finding, subject=top), by_metric, among, fair, f"win.role.{top}")
    return _cut_short(noun, "roles", sample)


def _rival_holders(experiment: Experiment, sample: Sample) -> dict[str, int]:
    """How many seats have each role, if they are the same in every game and do not win as a team."""
    deck, tally = experiment.game.role_cards(experiment.players), sample.tally
    win_alone = tally.noted(NOTED) == sample.games and tally.noted(SHARED) < RARE * sample.games
    is_fixed = len(deck) == experiment.players and not (experiment.game.teams or sample.roles_change)
    return Counter(deck) if win_alone and is_fixed else {}


def _rivalry(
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
    verdict = _verdict(shares[ahead].low - shares[behind].high, widest, swing)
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


def stalling_sides(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    """The role whose games most surely go without a winner more often than the others do."""
    totals, sides = sample.totals, _sides(experiment, sample)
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
