"""What a run shows, in sentences that a designer can quote. None claims more than its intervals support."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sim import names
from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.finding import Finding, Level
from sim.results.metrics import UNFINISHED, named
from sim.results.wording import at_most, counted, figure, number, points, rarity
from sim.stats.intervals import ALPHA
from sim.stats.sample import Sample
from sim.studies.shared.findings import RARE, how_many, unfinished

SLIGHT = 0.02  # A gap between win rates that nobody at a table would notice.
OFTEN = 0.1  # The share of games with a stall that is worth a warning.


def findings_of(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    found = sample.estimates()
    yield from _wins(experiment, sample, found)
    if sample.contested and sample.totals["end.win"]:
        yield _seats(experiment, sample, found)
        yield from _players(experiment, sample)
    if experiment.game.for_score:
        yield _scores(found, experiment.players)
    yield from _roles(experiment, sample)
    yield _length(sample, found)
    yield from _stalls(experiment, sample, found)
    yield from _endings(experiment, sample, found)
    yield from _lead(sample, found)
    yield from _rare_events(experiment, sample)


def _seats(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Finding:
    seats = [found[seat] for seat in sample.seats]
    gap, fair = found["seat_gap"], found["end.win"].value / len(seats)
    first = f"seat 1 wins {figure(seats[0])} of games, where a fair share is {fair:.1%}"
    if experiment.fixed_seats and len(set(experiment.lineup)) > 1:
        text = f"Different players keep their seats, so seat and skill cannot be told apart: {first}."
        return Finding(text, "unsure", "seats")
    if not gap.low > 0:
        most = at_most(gap.high * 100)
        if gap.high < SLIGHT:
            text = f"No seat has an advantage that matters: {first}. Seats differ by at most {most} points."
            return Finding(text, "fine", "seats")
        text = f"Too few games to say whether going first is an advantage: {first}."
        return Finding(f"{text} Seats could differ by up to {most} points.", "unsure", "seats")
    size = "a slight " if gap.high < SLIGHT else ""
    # Between two seats, the gap is the first seat's advantage, and no second question is being asked.
    advantage = sample.estimates(ALPHA / len(seats) if len(seats) > 2 else ALPHA)["first_player_advantage"]
    if advantage.low > 0:
        text = f"Going first is {size or 'an '}advantage: {first}."
    elif advantage.high < 0:
        text = f"Going first is {size or 'a '}disadvantage: {first}."
    else:
        text = f"The seats are {'not quite equal' if size else 'unequal'}: {first}."
    if len(seats) > 2:
        best, worst = (seats.index(pick(seats)) + 1 for pick in (max, min))
        text += f" Seat {best} wins {points(gap)} more often than seat {worst}."
    return Finding(text, "fine" if size else "broken" if gap.low > fair else "warning", "seats")


def _roles(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    """A team wins together, so the role that it has most often speaks for it."""
    teams = experiment.game.teams
    alone = [role for role in experiment.game.roles if not any(role in team for team in teams.values())]
    sides = {
        side: f"win.role.{max(roles, key=lambda role: sample.totals[f'role.games.{role}'])}"
        for side, roles in (teams | {role: (role,) for role in alone}).items()
        if roles
    }
    if sample.contested and len(sides) > 1:
        yield replace(_contest(sample, sides, "teams" if teams else "roles", "warning"), topic="roles")


def _scores(found: Mapping[str, Estimate], seats: int) -> Finding:
    scores = (
        f"{figure(found[f'score.seat{seat}'], 'number')} for seat {seat}" for seat in range(1, seats + 1)
    )
    return Finding(
        f"It is played for the score, which averages {names.listed(scores, 'and')}.", "fine", "seats"
    )


def _players(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    if len(set(experiment.lineup)) > 1 and not experiment.fixed_seats:
        players = {label: metric for metric, label in player_labels(experiment).items()}
        yield _contest(sample, players, "players", "fine")


def player_labels(experiment: Experiment) -> dict[str, str]:
    """By the metric of each kind of player's wins."""
    lineup = experiment.lineup
    return {
        f"win.player{lineup.index(player) + 1}": f"each {player}" if lineup.count(player) > 1 else str(player)
        for player in lineup
    }


def _contest(sample: Sample, rivals: Mapping[str, str], topic: str, unequal: Level) -> Finding:
    """Whether some roles or players win more than others. `rivals` gives each one's metric."""
    usual, strict = sample.estimates(), sample.estimates(ALPHA / len(rivals))
    played = [name for name, metric in rivals.items() if usual[metric].value >= 0]
    ranked = sorted(played, key=lambda name: -usual[rivals[name]].value)
    shown = ranked if len(ranked) <= 4 else [ranked[0], ranked[-1]]
    wins = names.listed((f"{name} wins {figure(usual[rivals[name]])}" for name in shown), "and")
    lows = [strict[rivals[name]].low for name in ranked]
    highs = [strict[rivals[name]].high for name in ranked]
    if len(ranked) > 1 and max(highs) - min(lows) < SLIGHT:
        return Finding(f"The {topic} are evenly matched: {wins}.", "fine", topic)
    if max(lows) > min(highs):
        return Finding(f"The {topic} are not evenly matched: {wins}.", unequal, topic)
    return Finding(f"Too few games to say whether the {topic} are evenly matched: {wins}.", "unsure", topic)


def _length(sample: Sample, found: Mapping[str, Estimate]) -> Finding:
    cut = "at least " if sample.totals["end.timeout"] else ""
    longest, short, long = sample.tally.longest[0], found["turns.p05"], found["turns.p95"]
    if len(sample.tally.lengths) == 1:
        text = f"{'The' if sample.games == 1 else 'Every'} game lasted {cut}{counted(longest, 'turn')}."
    else:
        text = f"A game lasts {cut}{figure(found['turns.mean'], 'turns')} turns on average"
        if short.reach >= 0 and long.reach >= 0:
            text += f"; nine in ten take {number(short, 'turns')} to {number(long, 'turns')}"
        text += f", and the longest took {cut}{longest:,}."
    if cut:
        text += " Games that timed out were cut short, so all lengths are lower bounds."
    return Finding(text, "fine", "length")


def _stalls(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    if stalls := found.get("stall.games"):
        count = sample.totals["games.stall"]
        text = f"Play stalls in {how_many(count, sample.games, stalls)}"
        if not count:
            yield Finding(
                f"Play never stalled: the chance is under {rarity(stalls.high)}.", _assured(stalls), "events"
            )
        elif stalls.value < RARE:
            yield _with_game(text, "fine", "events", experiment, sample.tally.examples["stall"])
        else:
            yield Finding(f"{text}.", "warning" if stalls.low > OFTEN else "fine", "events")


def _wins(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    totals = sample.totals
    won = found["end.win"]
    if not totals["end.win"]:
        text = f"Nobody won in {counted(sample.games, 'game')}."
        yield Finding(text, "broken" if won.high < RARE else "unsure", "endings")
    elif not sample.contested and (experiment.game.cooperative or totals["end.loss"]):
        who = "The player wins" if experiment.players == 1 else "The players win together in"
        yield Finding(f"{who} {how_many(totals['end.win'], sample.games, won)}.", "fine", "endings")


def _endings(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    totals, examples = sample.totals, sample.tally.examples
    happenings = {ending: unfinished(ending, experiment.max_turns, sample.tally) for ending in UNFINISHED}
    happenings["end.draw"] = "ended in a draw"
    if sample.contested:
        happenings["end.loss"] = "ended with everyone losing"
    for ending, happened in happenings.items():
        if totals[ending]:
            text = f"{how_many(totals[ending], sample.games, found[ending])} {happened}"
            if ending in UNFINISHED:
                level: Level = "broken" if found[ending].low > RARE else "warning"
                yield _with_game(text, level, "endings", experiment, examples[ending])
            elif found[ending].value < RARE:
                yield _with_game(text, "fine", "endings", experiment, examples[ending])
            else:
                yield Finding(f"{text}.", "fine", "endings")
    if not any(totals[ending] for ending in UNFINISHED):
        never = found["end.deadlock"]
        yield Finding(
            f"Every game finished: the chance of a deadlock or a timeout is under {rarity(never.high)}.",
            _assured(never),
            "endings",
        )


def _lead(sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Finding]:
    if sample.totals.get("leader.games.50") and sample.totals["end.win"] and sample.games >= 100:
        text = (
            f"Whoever leads at halfway goes on to win {figure(found['leader_wins.at50'])} of the time, "
            f"and the lead changes hands {figure(found['lead_changes'], 'number')} times a game."
        )
        yield Finding(text, "fine", "lead")


def _rare_events(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    for event in named(sample.tally.columns, "games."):
        count = sample.totals[f"games.{event}"]
        if event != "stall" and 0 < count < RARE * sample.games:
            meaning = experiment.game.events[event].rstrip(".")
            what = f"“{meaning}” ({event})" if meaning else f"The event {event}"
            text = f"{what} is rare: it came up in {counted(count, 'game')} in {sample.games:,}"
            yield _with_game(text, "fine", "events", experiment, sample.tally.examples[event])


def _with_game(
    text: str, level: Level, topic: str, experiment: Experiment, indices: tuple[int, ...]
) -> Finding:
    return Finding(f"{text}; see one with:", level, topic, experiment.replay_command(indices[0]))


def _assured(never: Estimate) -> Level:
    return "fine" if never.high < RARE else "unsure"
