"""Reading what the user asked for, then the search, and then the confirming run."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.observers.standard import tally_columns
from sim.results.finding import Finding
from sim.results.metrics import SEAT_KINDS, metrics_of
from sim.results.result import Result
from sim.results.wording import counted
from sim.sheets import write_changed
from sim.stats.recounts import telling_twins, twins_of, with_twins
from sim.studies.balance.confirming import OVERTIME_GAMES, Confirming, has_overtime
from sim.studies.balance.goals import FORMS, Goals, read_objective, read_targets, settle_goals
from sim.studies.balance.measurable import extremes, refuse_cards, refuse_unseen, starter_varies
from sim.studies.balance.outcome import Outcome
from sim.studies.balance.race import MOST_FINALISTS, Race
from sim.studies.balance.result import BalanceFacts
from sim.studies.balance.search import search
from sim.studies.balance.space import Knob, Space, read_knobs
from sim.studies.balance.tables import facts_of, rows_of, tables_of
from sim.studies.balance.text import BY_STARTER, findings, method
from sim.studies.balance.trials import VIABLE_PLANS, BudgetWatcher, Trials, card_metrics
from sim.studies.shared.examples import Example, typical
from sim.studies.shared.planning import AnyGame, Planner, all_metrics, usual_games
from sim.studies.shared.settings import DEFAULT_GAME, BalanceKeywords, Pairs, texts_of
from sim.studies.shared.study import Study
from sim.studies.shared.vary import read_axes
from sim.text import names
from sim.text.values import Domain

USUAL_TRIALS, MOST_TRIALS = 256, 10_000
TRIALS_OF_PLANS = 12  # Each candidate then takes up to five trainings.
TWINS = ("win.order", "win.final", "order", "starter")  # How the names of recounted metrics begin.


def balance(
    game: AnyGame = DEFAULT_GAME,
    *,
    vary: Pairs = None,
    targets: Iterable[str] | str | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    trials: int | str | None = None,
    write: str | Path | None = None,
    players: Iterable[int | str] | int | str | None = None,
    **settings: Unpack[BalanceKeywords],
) -> Result[BalanceFacts]:
    """The simplest change among `vary` that meets `targets`, such as `"seat_gap<0.02"`, on fresh seeds.

    With `maximize` or `minimize`, the one among those that is best by that metric. `vary` is as for `sweep`,
    and the settings are those of `run`, but `players` may be a list. At most `trials` candidates are played.
    `write` names a new file for the mended component table. `.about` has `best`, `met` and `adopt`.
    """
    counts = _read_counts(players)
    # A position to start from is found at the first of the numbers of players.
    first = counts[0] if counts and settings.get("start") else None
    planner = Planner(game, {**settings, "players": first}, tracks=True)
    axes, wanted = read_axes(vary, planner.game), read_targets(targets)
    objective = read_objective(maximize, minimize)
    if not (wanted or objective):
        raise BadInput(
            f"there is nothing to aim for. Add --target {FORMS}, or --maximize or --minimize METRIC."
        )
    asked = [goal.metric for goal in (*wanted, objective) if goal]
    planner.track_if_named(asked)
    of_plans = [VIABLE_PLANS] * any(names.fold(name).startswith("plans.") for name in asked)
    usual = TRIALS_OF_PLANS if of_plans else USUAL_TRIALS
    most = usual if trials is None else int(Domain(int, 1, MOST_TRIALS).read(trials, "--trials"))
    baselines = [
        planner.plan({"players": count})
        for count in counts or [int(planner.settings.players or planner.game.usual)]
    ]
    space = Space(read_knobs(axes, baselines[0], may_stay=not objective))
    swaps_tables = any(knob.name in baselines[0].tables for knob in space.knobs)
    cards = {} if swaps_tables else card_metrics(baselines[0], asked, planner.settings.watcher)
    others = [*cards, *(metric.name for metric in of_plans)]
    known = {baseline.players: [*_metrics_known(baseline, asked), *others] for baseline in baselines}
    goals = settle_goals(wanted, objective, known, cards.keys(), planner.game.reference)
    as_typed = goals
    goals = _from_the_starter(goals, planner, space.knobs, baselines)
    aims = list(dict.fromkeys(name for _, name in goals.needed))
    metrics = [
        *with_twins(all_metrics(baselines)),
        *of_plans,
        *(cards[name].metric for name in aims if name in cards),
    ]
    table = _table_to_write(write, space.knobs, baselines[0])
    flags = {
        "--players": ",".join(map(str, goals.counts)),
        "--vary": {knob.name: knob.text for knob in space.knobs},
        "--target": [target.typed for target in wanted],
        "--maximize" if maximize else "--minimize": goals.objective and goals.objective.metric,
    }
    judging = {"--trials": None if most == usual else most}
    with Study("balance", planner, baselines, flags, judging, metrics=metrics, aims=aims) as study:
        playing = Trials(study, goals, cards)
        _try_tables(space.knobs, playing)
        refuse_cards(playing, space.knobs, cards)
        games = min(study.games, usual_games(baselines)) if study.settings.precision else study.games
        outcome = _find(playing, Race(space, goals, playing.measure, games, most))
        samples = outcome.confirmed[outcome.winner].samples.values() if outcome.confirmed else []
        study.leave_out_twins([*aims, *(name for sample in samples for name in telling_twins(sample))])
        written = [] if write is None else [_write(write, table, outcome)]
        return study.finish(
            facts_of(outcome, study),
            rows_of(outcome, study),
            [*findings(outcome, study.metrics), *written],
            tables_of(outcome, study),
            assumptions=[*method(outcome), *[BY_STARTER] * (goals != as_typed)],
            cited=[outcome.rerun()],
            examples=_examples(outcome),
            ok=outcome.met and all(finding.level == "fine" for finding in written),
            described=[*outcome.experiments.values()],
        )


def _metrics_known(baseline: Experiment, asked: Sequence[str]) -> list[str]:
    """A twin must be asked for by the start of its own name, so that `win.*` means what it always did."""
    usual = metrics_of(tally_columns(baseline))
    is_named = any(names.fold(name).startswith(TWINS) for name in asked)
    return [metric.name for metric in with_twins(usual.values())] if is_named else list(usual)


def _from_the_starter(
    goals: Goals, planner: Planner, knobs: Sequence[Knob], baselines: Sequence[Experiment]
) -> Goals:
    """Rolling for the start makes any seats equal, so a goal for the seats must then hold by turn order."""
    metrics = [metric for metric in all_metrics(baselines) if metric.kind in SEAT_KINDS]
    twins = {name: twin.name for name, twin in twins_of(metrics).items()}
    counts = {players for players, name in goals.needed if name in twins}
    varying = {players for players in counts if starter_varies(planner, players, extremes(knobs))}
    more = [
        replace(target, metric=twins[target.metric])
        for target in goals.targets
        if target.metric in twins and target.players in varying
    ]
    objective = goals.objective
    if objective and objective.metric in twins and varying:
        objective = replace(objective, metric=twins[objective.metric])
    return Goals(tuple(dict.fromkeys([*goals.targets, *more])), objective, goals.counts)


def _find(playing: Trials, race: Race) -> Outcome:
    session, method = playing.study.session, "interrupted"
    jobs = sum(len(job.experiments) for job in playing.jobs({}))
    confirming = (1 + MOST_FINALISTS + OVERTIME_GAMES * has_overtime(playing)) * race.games[-1]
    session.watcher = watcher = BudgetWatcher(session.watcher, playing, jobs * (race.budget + confirming))
    tried = "" if race.trials == race.space.size else f"up to {race.trials:,} of "
    watcher.note(
        f"Searching {tried}{counted(race.space.size, 'candidate')}, in at most {jobs * race.budget:,} games."
    )
    try:
        # A folder knows a study by its first games, so they must not depend on --trials.
        refuse_unseen(playing, race.space.knobs, race.games[0], race.games[-1])
        method = search(race, session.seed)
        if not race.candidates:
            reason = next(iter(race.refused.values()))
            raise BadInput(f"the rules forbid every candidate that was tried, as in: {reason}")
        finalists, searched = race.finalists(), playing.games
        watcher.note(f"Confirming {counted(len(finalists), 'candidate')} on fresh seeds.")
        watcher.budget = searched + jobs * (1 + len(finalists)) * race.games[-1]
        return Outcome(playing, race, method, searched, Confirming(playing, finalists))
    except KeyboardInterrupt:
        if not race.candidates:
            raise
        session.interrupted = True
        return Outcome(playing, race, method, playing.games, None)


def _read_counts(given: object) -> list[int]:
    """`4`, `2,3,4`, `2:4`, or a list of those."""
    counts: set[int] = set()
    for item in (item for part in texts_of(given) for item in part.split(",")):
        ends = [int(Domain(int, 1, 100).read(end, "--players")) for end in item.split(":", 1)]
        if ends[0] > ends[-1]:
            raise BadInput(f"--players {item} runs backward. Write the lower end first.")
        counts.update(range(ends[0], ends[-1] + 1))
    return sorted(counts)


def _try_tables(knobs: Sequence[Knob], playing: Trials) -> None:
    """Read every file that --vary names now, so that a bad one is not found halfway through."""
    for knob in knobs:
        option = playing.study.game.options.get(knob.name)
        for value in knob.values if option and option.kind == "table" else ():
            playing.plan({knob.name: value})


def _table_to_write(path: str | Path | None, knobs: Sequence[Knob], baseline: Experiment) -> str:
    if path is None:
        return ""
    varied = list(
        dict.fromkeys(name for knob in knobs if (name := knob.name.partition(".")[0]) in baseline.tables)
    )
    if not varied:
        raise BadInput("--write saves a mended component table. Add --vary TABLE.CARD.COLUMN=VALUES.")
    if len(varied) > 1:
        raise BadInput(
            f"--write saves one table, and --vary changes {names.listed(varied, 'and')}. Leave it out."
        )
    # Only writing shows whether a file can be written. It fails on one that exists, so this removes our own.
    write_changed(path, baseline.game.options[varied[0]].columns, baseline.tables[varied[0]])
    os.unlink(os.path.expanduser(path))
    return varied[0]


def _write(path: str | Path, table: str, outcome: Outcome) -> Finding:
    if not outcome.met:
        return Finding(
            f"{Path(path).name} was not written, since no change was confirmed.", "unsure", "written"
        )
    experiment = outcome.experiments[outcome.tightest]
    try:
        write_changed(path, experiment.game.options[table].columns, experiment.tables[table])
    except BadInput as error:  # The search must not be lost with it.
        return Finding(f"The mended table was not saved: {error}", "warning", "written")
    return Finding(
        f"The mended table is in {Path(path).name}. Give it to --set {table}=FILE.", "fine", "written"
    )


def _examples(outcome: Outcome) -> list[Example]:
    if not outcome.confirmed:
        return []
    players = outcome.tightest
    experiment, turns = outcome.experiments[players], outcome.estimates[players, "turns.median"].value
    return [typical(experiment, "A typical game under these rules", turns, outcome.games)]
