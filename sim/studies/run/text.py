"""What a run shows, in sentences that a designer can quote. None claims more than its intervals support."""

import math
from collections.abc import Iterator, Sequence

from sim.engine.experiment import Experiment
from sim.observers.block import is_proved_stuck
from sim.replaying.stuck_games import proved_deadlock, table_in_brief, what_repeats
from sim.results.estimate import Estimate, Estimates
from sim.results.finding import Evidence, Finding, Level, worst_on
from sim.results.judgement import ConcernKind, Judgement
from sim.results.metrics import UNFINISHED, Metric, named
from sim.results.wording import counted, figure, number, rarity
from sim.stats.recounts import twins_of
from sim.stats.sample import Sample
from sim.studies.run.fairness import FINAL_ROLES, ORDER, contests_of, stalling_sides
from sim.studies.shared.examples import example_game
from sim.studies.shared.text import RARE, SEE_ONE, how_many, level_of, occurrence, unfinished, what_a_stall_is
from sim.system.threads import interruptibly
from sim.text import names

MOST_DRAWN = 0.5  # A review warns of a greater share of draws than this.
WINNABLE = (0.05, 0.9)  # A review warns if players with no rivals win a share outside this range.
OFTEN = 0.1  # The share of games with a stall that is worth a warning.


def findings_of(experiment: Experiment, sample: Sample) -> Iterator[Finding]:
    estimates = sample.estimates()
    yield from _wins(experiment, sample, estimates)
    yield from (contest.finding for contest in contests_of(experiment, sample))
    if experiment.game.for_score:
        yield _scores(estimates, experiment.players)
    yield _length(sample, estimates)
    yield from _stalls(experiment, sample, estimates)
    yield from _endings(experiment, sample, estimates)
    yield from stalling_sides(experiment, sample)
    yield from _lead(sample, estimates)
    yield from _rare_events(experiment, sample, estimates)


def _scores(estimates: Estimates, seats: int) -> Finding:
    scores = (
        f"{figure(estimates[f'score.seat{seat}'], 'number')} for seat {seat}" for seat in range(1, seats + 1)
    )
    return Finding(
        f"It is played for the score, which averages {names.listed(scores, 'and')}.", "fine", "scores"
    )


def _length(sample: Sample, estimates: Estimates) -> Finding:
    cut = "at least " if sample.totals["end.timeout"] else ""
    longest, short, long = sample.tally.longest[0], estimates["turns.p05"], estimates["turns.p95"]
    if len(sample.tally.lengths) == 1:
        text = f"{'The' if sample.games == 1 else 'Every'} game lasted {cut}{counted(longest, 'turn')}."
    else:
        text = f"A game lasts {cut}{figure(estimates['turns.mean'], 'turns')} turns on average"
        if short.margin >= 0 and long.margin >= 0:
            text += f"; nine in ten take {number(short, 'turns')} to {number(long, 'turns')}"
        text += f", and the longest took {cut}{longest:,}."
    if cut:
        text += " Games that timed out were cut short, so all lengths are lower bounds."
    return Finding(text, "fine", "length").on("described", Evidence("turns.mean", estimates["turns.mean"]))


def _stalls(experiment: Experiment, sample: Sample, estimates: Estimates) -> Iterator[Finding]:
    if stalls := estimates.get("stall.games"):
        count, meaning = sample.totals["games.stall"], what_a_stall_is(experiment.game)
        text = f"Play stalls in {how_many(count, sample.games, stalls, [OFTEN])}"
        level, example = level_of(stalls, OFTEN), None
        if not count:
            text, level = f"Play never stalled: the chance is under {rarity(stalls.high)}", _assured(stalls)
        elif stalls.value < RARE:
            example = example_game(experiment, sample.tally.examples["stall"][0])
        elif level == "unsure":
            text += f", so it may be over {OFTEN:.0%}"
        evidence = Evidence.under("stall.games", stalls, OFTEN if count else RARE)
        finding = Finding(f"{text}. {meaning}".strip(), level, "events").tested(evidence, subject="stall")
        yield finding.showing(example, ". See one with:")


def _wins(experiment: Experiment, sample: Sample, estimates: Estimates) -> Iterator[Finding]:
    totals = sample.totals
    won = estimates["end.win"]
    if not totals["end.win"]:
        text = f"Nobody won in {counted(sample.games, 'game')}."
        yield Finding(text, "broken" if won.high < RARE else "unsure", "endings").tested(
            Evidence("end.win", won, (RARE, math.inf))
        )
    elif not sample.contested and (experiment.game.cooperative or totals["end.loss"]):
        who = "The player wins" if experiment.players == 1 else "The players win together in"
        yield Finding(f"{who} {how_many(totals['end.win'], sample.games, won)}.", "fine", "endings").on(
            "occurred", Evidence("end.win", won)
        )


def _endings(experiment: Experiment, sample: Sample, estimates: Estimates) -> Iterator[Finding]:
    totals, examples = sample.totals, sample.tally.examples
    happenings = {ending: unfinished(ending, experiment.max_turns, sample.tally) for ending in UNFINISHED}
    happenings["end.draw"] = "ended in a draw"
    if sample.contested:
        happenings["end.loss"] = "ended with everyone losing"
    for ending, happened in happenings.items():
        if totals[ending]:
            text = f"{how_many(totals[ending], sample.games, estimates[ending])} {happened}"
            share, is_fault = estimates[ending], ending in UNFINISHED
            level: Level = "fine" if not is_fault else "broken" if share.low > RARE else "warning"
            example = (
                example_game(experiment, examples[ending][0]) if is_fault or share.value < RARE else None
            )
            if ending == "end.deadlock":
                text += _what_repeats(experiment, examples[ending][0])
            yield occurrence(f"{text}.", ending, share, example, level)
    if not any(totals[ending] for ending in UNFINISHED):
        never = estimates["end.deadlock"]
        text = f"Every game finished: the chance of a deadlock or a timeout is under {rarity(never.high)}."
        yield Finding(text, _assured(never), "endings").tested(Evidence.under("end.deadlock", never, RARE))


def _what_repeats(experiment: Experiment, index: int) -> str:
    is_proved = interruptibly(lambda: is_proved_stuck(experiment, index))
    if not (game := is_proved and proved_deadlock(experiment, index)):
        return ""
    table = f" ({table})" if (table := table_in_brief(game)) else ""
    return f". In game {index:,}, {what_repeats(game).removesuffix('.')}{table}"


def _lead(sample: Sample, estimates: Estimates) -> Iterator[Finding]:
    if (
        sample.totals.get("leader.games.50")
        and sample.totals["end.win"]
        and sample.games >= 100
        and sample.mostly_finished
    ):
        text = (
            f"Whoever leads at halfway goes on to win {figure(estimates['leader_wins.at50'])} of the time, "
            f"and the lead changes hands {figure(estimates['lead_changes'], 'number')} times a game."
        )
        yield Finding(text, "fine", "lead").on(
            "described", Evidence("leader_wins.at50", estimates["leader_wins.at50"])
        )


def _rare_events(experiment: Experiment, sample: Sample, estimates: Estimates) -> Iterator[Finding]:
    for event in named(sample.tally.columns, "games."):
        count = sample.totals[f"games.{event}"]
        if event != "stall" and 0 < count < RARE * sample.games:
            meaning = experiment.game.events[event].rstrip(".")
            what = f"“{meaning}” ({event})" if meaning else f"The event {event}"
            text = f"{what} is rare: it came up in {counted(count, 'game')} in {sample.games:,}"
            evidence = Evidence(f"{event}.games", estimates[f"{event}.games"])
            finding = Finding(f"{text}.", "fine", "events").on("occurred", evidence, subject=event)
            yield finding.showing(example_game(experiment, sample.tally.examples[event][0]), SEE_ONE)


def _assured(never: Estimate) -> Level:
    return "fine" if never.high < RARE else "unsure"


def of_difficulty(experiment: Experiment, won: Estimate, metric: Metric, text: str) -> Iterator[Judgement]:
    """Whether a game against no rivals is nearly always won, or hardly ever. `text` gives the figure."""
    game = experiment.game
    if game.for_score or not (game.cooperative or (game.most == 1 and won.value < 1)):
        return
    least, most = WINNABLE
    side = max(won.side_of(most), 0) or min(won.side_of(least), 0)
    level: Level = "warning" if side else "fine" if least <= won.low and won.high <= most else "unsure"
    finding = Finding(text, level, "endings").tested(Evidence("end.win", won, WINNABLE), subject="end.win")
    name, weight = "easy" if won.value > 0.5 else "hard", abs(2 * won.value - 1)
    yield Judgement(
        "difficulty", finding, experiment.players, metric, won, name, "difficulty", weight, {"end.win": side}
    )


def judgements_of(
    experiment: Experiment, sample: Sample, estimates: Estimates, findings: Sequence[Finding]
) -> Iterator[Judgement]:
    players, won = len(sample.seats), estimates["end.win"]
    if sample.totals["end.draw"] or not sample.contested:  # That nobody won is then judged in another way.
        findings = [finding for finding in findings if finding.subject != "end.win"]
    if sample.mostly_finished:
        text = f"{figure(won, lines=WINNABLE)} of games are won."
        yield from of_difficulty(experiment, won, sample.metrics["end.win"], f"{text[0].upper()}{text[1:]}")

    def judged(kind: ConcernKind, topic: str, metric: str) -> Iterator[Judgement]:
        if metric in estimates and (finding := worst_on(topic, findings)):
            size = estimates[metric]
            yield Judgement(kind, finding, players, sample.metrics[metric], size, weight=size.value)

    yield from judged("endings", "endings", max(UNFINISHED, key=lambda name: estimates[name].value))
    if sample.contested:
        draws = estimates["end.draw"]
        text = f"{figure(draws, lines=[MOST_DRAWN])} of games are drawn."
        drawn = Finding(text, level_of(draws, MOST_DRAWN), "endings").tested(
            Evidence.under("end.draw", draws, MOST_DRAWN)
        )
        yield Judgement(
            "draws", drawn, players, sample.metrics["end.draw"], draws, detail="draws", weight=draws.value
        )
    for topic in ("seats", ORDER, "roles", FINAL_ROLES):
        if finding := worst_on(topic, findings):
            yield _of_fairness(sample.recounted if topic in (ORDER, FINAL_ROLES) else sample, finding)
    yield from judged("stalls", "events", "stall.games")


def _of_fairness(sample: Sample, finding: Finding) -> Judgement:
    estimates, is_of_seats = sample.estimates(), finding.topic in ("seats", ORDER)
    metric, rivals = (
        "seat_gap",
        {f"seat {seat}": estimates[name] for seat, name in enumerate(sample.seats, 1)},
    )
    if not is_of_seats:
        roles = [
            one for one in sample.metrics.values() if one.kind == "role wins" and estimates[one.name].known
        ]
        metric, rivals = roles[0].name, {one.of: estimates[one.name] for one in roles}
    wins = [share.value for share in rivals.values()]
    leanings = {name: share.side_of(sum(wins) / len(wins)) for name, share in rivals.items()}
    quoted = [one.estimate.value for one in finding.evidence if one.metric.startswith("win.")] or wins
    weight = (
        estimates[metric].value
        if is_of_seats
        else (max(quoted) - min(quoted)) / (max(quoted) + min(quoted) or 1)
    )
    detail = finding.topic if finding.topic in (ORDER, FINAL_ROLES) else ""
    meaning = (twins_of(sample.metrics.values()) if detail else sample.metrics)[metric]
    return Judgement(
        "seats" if is_of_seats else "roles", finding, len(sample.seats), meaning,
        estimates[metric], detail=detail, weight=weight, leanings=leanings,
    )  # fmt: skip
