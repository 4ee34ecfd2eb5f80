"""How strong a learned player is, how it got there, and how it plays."""

from collections.abc import Iterator

from sim.results.plots import LinePlot, Ranking, RankingRow
from sim.results.records import row_estimates, table_of
from sim.results.section import Chart, Section, estimates_table
from sim.results.view import ResultView
from sim.results.wording import number
from sim.studies.learn.result import CurvePoint, HabitRecord, LearnFacts
from sim.studies.shared.charts import LIKELY, WHISKERS

MOST_MOVES = 20


def section(view: ResultView[LearnFacts]) -> Section:
    return Section(
        "Learned player",
        [_strength(view), _curve(view), *_habits(view)],
        figures=estimates_table(view, view.rows, ["strategy", "opponent"]),
        each="beside each strategy",
        badges={"fine": "result"},
    )


def _even(view: ResultView[LearnFacts]) -> tuple[float, str] | None:
    is_share = view.facts.contested and view.metric(view.facts.stake).unit == "share"
    return (1 / view.facts.player_counts[0], "A fair share") if is_share else None


def _strength(view: ResultView[LearnFacts]) -> Chart:
    facts, rows = view.facts, view.tables.get("judged", view.rows)
    (learner, *rivals), metric = facts.strategies, view.metric(facts.stake)
    if facts.contested:
        shown = rows[(rows["strategy"] == learner) & rows["opponent"].isin(rivals)]
        labels, guide = (
            [f"against {opponent}" for opponent in shown["opponent"]],
            "Each bar is the learned player's.",
        )
    else:
        shown = rows[rows["strategy"].isin(facts.strategies)].drop_duplicates("strategy")
        labels, guide = list(shown["strategy"]), "Each played the same deals."
    estimates = row_estimates(shown)
    bars = [
        RankingRow(label, estimate, number(estimate, metric.unit))
        for label, estimate in zip(labels, estimates, strict=True)
    ]
    plot = Ranking(bars, metric.unit, metric.label, line=_even(view), bars=True)
    table = estimates_table(view, shown, ["strategy", "opponent"])
    return Chart("strength", "How strong is it?", f"{guide} {LIKELY}", plot, table)


def _curve(view: ResultView[LearnFacts]) -> Chart:
    curve, metric = view.facts.curve, view.metric(view.facts.stake)
    up = f"{metric.label}, against {curve[0].opponent}" if view.facts.contested else metric.label
    scale, unit = (10**6, "millions") if curve[-1].decisions >= 10**6 else (10**3, "thousands")
    points = [(point.decisions / scale, point.estimate) for point in curve]
    plot = LinePlot(
        {"": points}, f"Decisions learnt from, in {unit}", "number", up, metric.unit, line=_even(view)
    )
    guide = (
        "The player at stages of its training, with a 95% band. It explores less and takes smaller steps "
        "as the end nears, so a rise here does not show that more effort would help. That is judged "
        "by a match with a player that trained for a quarter as long."
    )
    return Chart(
        "curve",
        "Learning curve",
        guide,
        plot,
        estimates_table(view, table_of(curve, CurvePoint), ["decisions"]),
    )


def _habits(view: ResultView[LearnFacts]) -> Iterator[Chart]:
    made = [
        habit for habit in view.facts.habits if habit.metric == "chosen.per_game" and habit.estimate.value
    ]
    if commonest := sorted(made, key=lambda habit: -habit.estimate.value)[:MOST_MOVES]:
        bars = [
            RankingRow(".".join(filter(None, (habit.question, habit.answer))), rate, number(rate, "number"))
            for habit in commonest
            for rate in [habit.estimate]
        ]
        rows = table_of(made, HabitRecord).drop(columns="metric")
        table = estimates_table(view, rows, ["question", "answer", "when"], "number")
        guide = f"Its commonest moves, where it had a choice. {WHISKERS}"
        yield Chart(
            "habits", "How it plays", guide, Ranking(bars, "number", "Times a game", bars=True), table
        )
