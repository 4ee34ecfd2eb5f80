"""Finding the plans, and then playing them against each other and against the game's strategies."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.errors import BadInput
from sim.learning.evaluation import METRICS, Showing, meeting
from sim.learning.lineups import with_lineup
from sim.learning.plans.repertoire import Repertoire
from sim.observers.moves import MoveCounts
from sim.results.estimate import Estimate
from sim.results.finding import Finding
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.intervals import ALPHA
from sim.studies.moves.picks import CHOICES, TURN
from sim.studies.plans import tables, text
from sim.studies.plans.contest import Contest
from sim.studies.plans.portrait import Portrait, points_metric
from sim.studies.plans.result import SHARE, PlansFacts
from sim.studies.shared.examples import typical
from sim.studies.shared.learners import (
    PLAYER_FILE,
    games_of_a_meeting,
    learner_settings,
    learner_with,
    refuse_unused,
    rivals_of,
)
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.plans import RoundRobin, SeatedPlan, seated_plans
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords
from sim.studies.shared.study import Study
from sim.studies.shared.text import unfinished_in

TESTING = 0.005  # A meeting plays this share of the games of a usual training.
DESCRIBING, FEWEST_GAMES = 0.25, 200  # A plan is described from this share of a meeting's games.


def plans(
    game: AnyGame = DEFAULT_GAME,
    *,
    output: str | Path | None = None,
    effort: float | str | None = None,
    training_seed: int | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[PlansFacts]:
    """Find the distinct plans that win, describe each, and say whether one of them beats all.

    `output` is a folder in which each is saved. The settings are those of `run`: `strategies` are met beside
    the game's own, `games` is for each meeting, and `seed` is for those games and not the search.
    """
    planner = Planner(game, settings, tracks=True)
    refuse_unused("plans", planner)
    own = learner_settings(effort, training_seed)
    learner = learner_with(planner, own)
    table, rivals = (
        planner.plan(strategies=[str(learner)]),
        [one for one in rivals_of(planner) if _is_met(one, planner)],
    )
    sources = [points_metric(source) for source in planner.game.scorers]
    metrics = [*METRICS, SHARE, CHOICES, TURN, *(one for one in all_metrics([table]) if one.name in sources)]
    flags = {
        "-s": [str(planner.player(given)) for given in planner.settings.strategies],
        "--effort": own.get("effort"),
        "--training-seed": own.get("seed"),
    }
    experiments = [table, *(with_lineup(table, rival) for rival in rivals)]
    aims = [metric.name for metric in METRICS]
    with Study("plans", planner, experiments, flags, metrics=metrics, aims=aims) as study:
        if output is not None:
            _make_folder(output)
        repertoire, seated = seated_plans(study, table, learner)
        if output is not None:
            _save(Path(output), seated, study)
        contest, games, unfinished = _play(study, table, repertoire, seated, rivals)
        facts = study.facts(table, games)
        facts.strategies = [*(str(plan.player) for plan in seated), *map(str, rivals)]
        return study.finish(
            tables.facts_of(facts, contest),
            tables.rows_of(contest),
            [*text.findings(contest), *unfinished],
            tables.tables_of(contest),
            assumptions=text.method(contest),
            examples=[
                typical(portrait.table, f"A game of {portrait.seated.name}", portrait.turns.value, games)
                for portrait in contest.portraits
            ],
            games=games,
        )


def _is_met(rival: Player, planner: Planner) -> bool:
    """Random play says nothing of a plan, so it is met only where the game has no other yardstick."""
    return not rival.is_random or len(rivals_of(planner)) == 1 or "random" in planner.settings.strategies


def _make_folder(output: str | Path) -> None:
    folder = Path(output).expanduser()
    try:
        if not str(output) or (folder.suffix.lower() in PLAYER_FILE.suffixes and not folder.is_dir()):
            raise BadInput(
                f"plans saves a file for each plan, so give --output a folder, not {str(output)!r}."
            )
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadInput(f"cannot make the folder {str(output)!r}: {cause}. Choose another path.") from error
    PLAYER_FILE.check(folder / "plan1.player")


def _save(folder: Path, seated: Sequence[SeatedPlan], study: Study) -> None:
    for plan in seated:
        PLAYER_FILE.replace(path := folder / f"plan{plan.number}.player", plan.plan.learnt.to_bytes())
        study.session.watcher.note(f"Wrote {path}")


def _play(
    study: Study,
    table: Experiment,
    repertoire: Repertoire,
    seated: Sequence[SeatedPlan],
    rivals: Sequence[Player],
) -> tuple[Contest, int, list[Finding]]:
    players, metric = [plan.player for plan in seated], repertoire.plans[0].learnt.metric
    round_robin = RoundRobin(table, players)
    pairs = [(place, rival) for place in range(len(players)) for rival in rivals]
    jobs = [study.job(*meeting(table, players[place], rival)) for place, rival in pairs]
    among = study.job(*round_robin.experiments)

    def estimates(job: Job, played: Total) -> Iterator[tuple[str, Estimate]]:
        if job is among:
            showings = list(round_robin.showings(played.tallies).values())
        else:
            showings = [Showing.of(metric, job.experiments, played.tallies)]
        return ((metric, showing.told(showing.own)) for showing in showings)

    games = games_of_a_meeting(study, players[0].learnt, [*jobs, among], TESTING)
    totals = _whole(study, study.play([among, *jobs], estimates, games))
    mirrors = [study.seeded(with_lineup(table, player)) for player in players]
    describing = [job for mirror in mirrors for job in (Job((mirror,)), Job.summing(MoveCounts(mirror)))]
    fewer = min(totals[0].games, max(FEWEST_GAMES, int(DESCRIBING * totals[0].games)))
    described = _whole(study, study.session.play(describing, fewer))
    moves = list(dict.fromkeys(mark for plan in seated for mark in plan.marks))
    contest = Contest(
        table,
        repertoire,
        [
            Portrait.of(*parts, moves)
            for parts in zip(seated, mirrors, described[::2], described[1::2], strict=True)
        ],
        round_robin.metagame(totals[0].tallies, ALPHA),
        round_robin.showings(totals[0].tallies),
        {
            pair: Showing.of(metric, job.experiments, total.tallies)
            for pair, job, total in zip(pairs, jobs, totals[1:], strict=True)
        },
    )
    meetings = zip([among, *jobs, *describing[::2]], [*totals, *described[::2]], strict=True)
    return contest, games, list(unfinished_in(list(meetings)))


def _whole(study: Study, totals: Sequence[Total | None]) -> list[Total]:
    """A table with a meeting missing has no equilibrium. With --out, the same command carries on."""
    if study.session.interrupted:
        raise KeyboardInterrupt
    return [total for total in totals if total]
