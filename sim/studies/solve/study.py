"""Putting one of the solver's three questions to a game, and making a result of its answer."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import pandas as pd
import psutil

from sim.engine.compiling import is_compiled
from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.errors import BadInput, Unsuited
from sim.loading.strategy import learner_of
from sim.replaying.lines import explain_failure, table_of, text_of
from sim.replaying.recording import record
from sim.results.estimate import Estimate
from sim.results.finding import worst_first
from sim.results.metrics import Metric, kinds_of
from sim.results.records import table_of as table_of_records
from sim.results.result import Result
from sim.solving import solver
from sim.solving.exploring import (
    BYTES_ALLOWED,
    MOST_POSITIONS,
    USUAL_POSITIONS,
    Limits,
    MoveFailed,
    TooLarge,
)
from sim.solving.solution import LineOfPlay, Solution
from sim.studies.shared.examples import MOST_FRAMES
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.players import doubts_of_learners
from sim.studies.shared.settings import DEFAULT_GAME, SolveKeywords, read_games, read_share, refuse_unknown
from sim.studies.shared.study import Study
from sim.studies.shared.tables import glossary, meanings, tidy
from sim.studies.shared.text import assumptions_of
from sim.studies.solve import tables, text
from sim.studies.solve.digits import NEGLIGIBLE
from sim.studies.solve.naming import command_for, estimate_of, openings_of
from sim.studies.solve.result import Figure, OpeningRecord, Question, SolveFacts, Stuck
from sim.system.threads import interruptibly
from sim.text.commands import Command, typed

KINDS = ("seat wins", "player wins", "ending", "measure", "seat score", "player score")
METHODS = {"sums": "Markov chain", "minimax": "minimax", "best reply": "best reply", "equilibrium": "CFR+"}
PLACEHOLDERS = ("random", "random:mistakes=1")  # One of these holds the seat of a player that is solved for.
MEMORY_SHARE = 0.8  # The most of this computer's memory that a search may be allowed.


def solve(
    game: AnyGame = DEFAULT_GAME,
    *,
    against: str | None = None,
    max_positions: float | str | None = None,
    **settings: Unpack[SolveKeywords],
) -> Result[SolveFacts]:
    """Exact answers for a small game, and a proof of whether it can get stuck.

    With no `strategies` it finds best play, and with them those players' figures. `against` names a strategy
    to find the best reply to. A game of more than `max_positions`, by default ten million, is refused.
    """
    refuse_unknown(settings, sorted(SolveKeywords.__optional_keys__), "solve has no setting")
    return solved(game, against, max_positions, settings)[0]


def solved(
    game: AnyGame,
    against: str | None,
    max_positions: float | str | None,
    settings: Mapping[str, Any],
    for_review: bool = False,
) -> tuple[Result[SolveFacts], Experiment, Solution]:
    """A review also gets the moves that best play needs, and its refusals come without advice."""
    seed = settings.get("seed")
    planner = Planner(game, {**settings, "seed": 0 if seed is None else seed, "precision": None, "jit": True})
    wanted = settings.get("precision")
    precision = None if wanted is None else read_share(wanted, "--precision")
    limit = None if max_positions is None else _read_limit(max_positions)
    question, planned = _planned(planner, against)
    rival = str(planned.lineup[-1]) if question == "best reply" else None
    metrics = [
        metric for metric in all_metrics([planned]) if metric.kind in KINDS or metric.name == "turns.mean"
    ]
    judging = {"--max-positions": limit}
    with Study("solve", planner, [planned], {"--against": rival}, judging, metrics=metrics) as study:
        study.session.claim([planned])
        experiment, began = study.seeded(planned), time.perf_counter()
        try:
            interruptibly(lambda: is_compiled(experiment, study.settings.watcher.compiling))
            solution = _solution(question, experiment, _limits(limit), precision, for_review)
        except MoveFailed as failed:
            interruptibly(partial(explain_failure, experiment, failed))
            raise
        except (TooLarge, Unsuited) as error:
            if for_review:
                raise Unsuited(error.cause if isinstance(error, TooLarge) else str(error)) from None
            raise Unsuited(f"{error}{_instead(question, experiment, planner, error)}") from None
        seconds = time.perf_counter() - began
        result = interruptibly(lambda: _result(study, experiment, question, solution, precision))
        result.timing["solve_seconds"] = seconds
        cited = [command_for(experiment, line) for line in _lines(solution).values()]
        return study.session.finish(result, cited), experiment, solution


def _read_limit(given: float | str) -> int:
    try:
        if (limit := read_games(given)) <= MOST_POSITIONS:
            return limit
    except BadInput:
        pass
    raise BadInput(
        f"--max-positions must be a whole number from 1 to {MOST_POSITIONS:,}, such as 5e7 or 50m, "
        f"not {str(given)!r}."
    )


def _limits(positions: int | None) -> Limits:
    fitting = int(psutil.virtual_memory().total * MEMORY_SHARE / BYTES_ALLOWED)
    wanted = positions or USUAL_POSITIONS
    return Limits(min(wanted, fitting), can_rise=wanted < fitting)


def _planned(planner: Planner, against: str | None) -> tuple[Question, Experiment]:
    if against is None and planner.settings.strategies:
        return "given players", planner.plan()
    table = planner.plan(strategies=PLACEHOLDERS[:1])
    if against is None:
        return "best play", table
    if planner.settings.strategies:
        raise BadInput("--against finds player 1's strategy, and gives all the others'. Leave out -s.")
    if table.players == 1:
        raise BadInput("--against needs a second player. For one, compare `solve` with `solve -s STRATEGY`.")
    is_taken = planner.player(against) == table.lineup[0]
    return "best reply", planner.plan(strategies=[PLACEHOLDERS[is_taken], against])


def _solution(
    question: Question, experiment: Experiment, limits: Limits, precision: float | None, for_review: bool
) -> Solution:
    if question == "given players":
        return solver.figures_of_players(experiment, limits)
    if question == "best reply":
        return solver.best_reply(experiment, limits)
    return solver.best_play(experiment, limits, precision or solver.USUAL_PRECISION, for_review)


def _instead(question: Question, experiment: Experiment, planner: Planner, error: BadInput) -> str:
    """What to run in the place of a question that was refused."""
    if isinstance(error, solver.Unsolvable):
        return ""
    flags: dict[str, object] = {"--players": experiment.players, "--set": experiment.changed}
    flags["--max-turns"] = None if experiment.max_turns == USUAL_TURNS else experiment.max_turns

    def command(verb: str, more: Mapping[str, object]) -> Command:
        return Command.simulate(verb, experiment.game.reference, *typed({**flags, **more}))

    if question == "given players" or (isinstance(error, TooLarge) and not error.may_have_choices):
        more = {"-s": planner.strategies, "--fixed-seats": experiment.fixed_seats}
        return f"\nFor estimates, run: {command('run', more)}"
    if question == "best reply":
        return f"\nTo learn a good reply, run: {command('learn', {'--against': str(experiment.lineup[-1])})}"
    advice = (
        f"\nFor estimates with strong players, run: {command('run', {'-s': learner_of(experiment.game)})}"
    )
    if isinstance(error, solver.NoBestPlay):
        exactly = command("solve", {"-s": "random"})
        advice += f"\nFor exact figures of given players, and whether it can get stuck, run: {exactly}"
    return advice


def _result(
    study: Study, experiment: Experiment, question: Question, solution: Solution, precision: float | None
) -> Result[SolveFacts]:
    figures = {name: estimate_of(figure) for name, figure in solution.metrics.items()}
    facts = _facts(study, experiment, question, solution, figures)
    chosen = [study.metrics[name] for name in study.chosen if name in figures]
    leading = {
        "game": facts.game,
        "players": facts.players,
        "positions": facts.positions,
        "exact": facts.exact,
    }
    rows = tidy(leading | dict(experiment.changed), figures, study.chosen)
    findings = list(text.findings(experiment, facts, solution, figures))
    is_precise = not (
        precision and solution.iterations and solution.worth and solution.worth.width > precision
    )
    if not is_precise:
        findings.append(text.precision_missed(solution))
    result = Result.of(
        "solve",
        facts,
        pd.DataFrame(rows, columns=[*leading, *experiment.changed, "metric", *Estimate._fields]),
        _command(study, precision),
        findings=worst_first([*findings, *doubts_of_learners([experiment])]),
        assumptions=[
            *text.assumptions(experiment, facts, solution),
            *text.left_out([study.metrics[name] for name in study.chosen if name not in figures]),
            *list(assumptions_of([experiment]))[1:],
        ],
        tables=_tables(study, experiment, facts, chosen, figures),
        ok=is_precise,
        recorder=lambda: list(_replays(experiment, solution)),
        metric_kinds=kinds_of(study.metrics.values()),
        judgements=list(text.judgements(facts, solution, findings, figures, study.metrics)),
    )
    if study.settings.out is not None:
        result.try_recording_replays()
    return result


def _command(study: Study, precision: float | None) -> Command:
    """The seed is last, and is left out if it is the usual one."""
    command = study.recipe.command(study.session.seed, None, precision)
    return command if study.session.seed else Command(command.words[:-2])


def _facts(
    study: Study,
    experiment: Experiment,
    question: Question,
    solution: Solution,
    figures: Mapping[str, Estimate],
) -> SolveFacts:
    game, worth = experiment.game, solution.worth and estimate_of(solution.worth)
    is_narrow = all(figure.margin < NEGLIGIBLE * max(1, abs(figure.value)) for figure in figures.values())
    facts = SolveFacts(
        **vars(study.facts(experiment, 0)),
        question=question,
        method=METHODS[solution.method if solution.has_choices else "sums"],
        exact=solution.is_whole and is_narrow and not solution.iterations,
        positions=solution.positions,
        iterations=solution.iterations or None,
        stake="score" if game.for_score else "win",
        value=Figure(worth) if worth and solution.has_choices else None,
        openings=list(openings_of(experiment, solution)),
        stuck=_stuck(solution),
        stuck_replay=command_for(experiment, solution.stuck_line) if solution.stuck_line else None,
    )
    are_rivals = experiment.players == 2 and not game.cooperative
    if question == "best play":
        facts.strategies = ["best play"] * experiment.players
        if are_rivals and worth and solution.has_choices and not (game.for_score or solution.iterations):
            facts.forced_winner = {1.0: 1, 0.0: 2}.get(_sure_share(figures, worth))
    elif question == "best reply":
        facts.against, facts.strategies[0] = facts.strategies[-1], "best reply"
        is_alike = not (experiment.fixed_seats or experiment.lineup[1].settings.keys() & game.personal)
        if are_rivals and is_alike and worth and solution.total is not None:
            facts.exploitability = Figure(
                Estimate(*(max(0.0, bound - solution.total / 2) for bound in worth))
            )
    return facts


def _sure_share(figures: Mapping[str, Estimate], worth: Estimate) -> float:
    """Seat 1's share if best play gives one seat every game, or else a half. The rarest upset counts."""
    others = ("end.draw", "end.loss", "end.deadlock", "end.timeout")
    share = round(worth.value)
    upsets = [figures[name].value for name in (f"win.seat{1 + share}", *others)]
    return share if abs(worth.value - share) + worth.margin < NEGLIGIBLE and not any(upsets) else 0.5


def _stuck(solution: Solution) -> Stuck:
    if solution.stuck_line:
        return "sometimes"
    return "never" if solution.covers_every_move and not solution.meets_limit else "unknown"


def _tables(
    study: Study,
    experiment: Experiment,
    facts: SolveFacts,
    chosen: list[Metric],
    figures: Mapping[str, Estimate],
) -> dict[str, pd.DataFrame]:
    terms = glossary([experiment])
    if facts.question != "given players":
        is_played = terms["name"] == experiment.lineup[-1].strategy.name if facts.against else False
        terms = terms[(terms["kind"] != "strategy") | is_played].reset_index(drop=True)
    shown = chosen if study.settings.metrics else tables.worth_showing(experiment, chosen, figures)
    return {
        "metrics": pd.DataFrame(tidy({}, figures, figures)),
        "openings": table_of_records(facts.openings, OpeningRecord),
        "summary": tables.summary(shown, figures),
        "summary_openings": tables.openings(replace(facts, openings=[]) if study.settings.metrics else facts),
        "meanings": meanings(study.metrics.values()),
        "glossary": terms,
    }


def _lines(solution: Solution) -> dict[str, LineOfPlay]:
    """The games that a page shows, by their titles."""
    lines = {
        "The shortest way to a deadlock": solution.stuck_line,
        "The shortest way into a game without end": solution.endless_line,
        "A sample game": solution.sample_line,
    }
    return {title: line for title, line in lines.items() if line}


def _replays(experiment: Experiment, solution: Solution) -> Iterator[dict[str, Any]]:
    for title, line in _lines(solution).items():
        yield record(table_of(experiment, line), 0, title=title, most_frames=MOST_FRAMES, line=text_of(line))
