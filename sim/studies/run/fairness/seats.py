"""Whether a seat, or a place in the turn order, has an advantage."""

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding, Level, Verdict
from sim.results.tally import SHARED
from sim.results.wording import at_most, fair_share, figure, number, points
from sim.stats.intervals import ALPHA
from sim.stats.recounts import PLACES, in_order
from sim.stats.sample import Sample
from sim.studies.run.fairness.contest import ORDER, SLIGHT, Contest, cut_short, evenness_of, games_counted
from sim.studies.shared.text import RARE


def seat_contest(experiment: Experiment, sample: Sample, topic: str) -> Contest:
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
    verdict = evenness_of(gap.low, gap.high, sample.totals["end.timeout"] / finished.games)
    if verdict == "cut short":
        return cut_short("seats", "seats", sample)
    confounded = experiment.fixed_seats and len(set(experiment.lineup)) > 1
    differ = gap.low > 0 and not confounded
    seat = max(range(count), key=lambda other: round(abs(leads[other].value), 12)) if differ else 0
    own, (fair_text, as_read) = shares[seat], fair_share(fair, [shares[seat]])
    # One seat's range can just miss a fair share while no two seats surely differ. The gap's is shown then.
    wins = number(own) if own.side_of(fair) and not gap.low > 0 else figure(own, lines=(fair, as_read))
    who = in_order if topic == ORDER else lambda seat: f"seat {seat + 1}"
    told = f"{who(seat)} wins {wins} of {games_counted(sample)}, where a fair share is {fair_text}"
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
    return Contest(finding, by_metric, games_counted(sample), fair, sample.seats[seat])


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
