"""Playing a tournament: each pair of strategies meets in every seating, on the same deals."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Unpack

from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.results.estimate import Estimate
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.studies.shared.planning import USUAL_GAMES, USUAL_ROLLOUTS, AnyGame, Planner, significant
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords
from sim.studies.shared.study import Study
from sim.studies.tournament import entrants
from sim.studies.tournament.result import TournamentFacts
from sim.studies.tournament.standings import SCORE, TURNS, WINS, Meeting, Standings, metrics_for, told
from sim.studies.tournament.tables import rows_of, tables_of
from sim.studies.tournament.text import findings, method

FEWEST_DEALS = 10


def tournament(
    game: AnyGame = DEFAULT_GAME,
    *,
    ladder: bool = False,
    max_rollouts: int | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[TournamentFacts]:
    """Play `strategies`, or else all of the game's, against each other. The settings are those of `run`.

    `games` is for each pair. With `ladder`, the players are `mcts` at budgets that double up to
    `max_rollouts`. In a solitaire or co-operative game, each strategy plays the same deals by itself.
    """
    planner = Planner(game, settings)
    if planner.settings.fixed_seats:
        raise BadInput("a tournament plays every seating. For fixed seats, use: simulate run --fixed-seats")
    if max_rollouts is not None and not ladder:
        raise BadInput("--max-rollouts is the top of a ladder. Add --ladder.")
    field, notes = (entrants.rungs(planner, max_rollouts), []) if ladder else entrants.field(planner)
    seats = planner.plan(strategies=[str(field[0])]).players
    contested = seats > 1 and not planner.game.cooperative
    pairings = pairwise(field) if ladder and contested else combinations(field, 2 if contested else 1)
    matches = [entrants.experiments_for(planner, sides, seats) for sides in pairings]
    metrics = metrics_for(planner.game, contested)
    flags = {
        "-s": [str(player) for player in (field[:1] if ladder else field)],
        "--ladder": bool(ladder),
        "--max-rollouts": entrants.rollouts_of(field[-1]) if ladder else None,
        "--same-deals": None,
    }
    experiments = [experiment for match in matches for experiment in match]
    with Study("tournament", planner, experiments, flags, metrics=metrics, aims=[WINS.name]) as study:
        if study.settings.precision and not {WINS.name, SCORE.name, TURNS.name} & {*study.chosen}:
            raise BadInput(f"a tournament's --precision is about {WINS.name}. Add --metric {WINS.name}.")
        jobs = [study.job(*match) for match in matches]
        per_deal = jobs[0].stride * len(matches[0])
        is_given = study.settings.games or study.settings.precision
        games = study.games if is_given else max(_usual_games(matches), FEWEST_DEALS * per_deal)
        deals = -(-games // per_deal)  # A deal cut short would favour whoever sat first.
        played = study.play(jobs, _means, deals * jobs[0].stride)

        meetings = [
            Meeting(job, total)
            for job, total in zip(jobs, played, strict=True)
            if total and total.games >= job.stride
        ]
        if not meetings:
            raise KeyboardInterrupt
        standings = Standings(field, meetings, len(meetings) == len(jobs), bool(ladder))
        facts = study.facts(matches[0][0], max(meeting.total("games") for meeting in meetings))
        facts.strategies = [str(player) for player in field]
        stake = standings.stake.name
        everything = rows_of(standings)
        return study.finish(
            TournamentFacts(
                **vars(facts),
                deals=facts.games // per_deal,
                ladder=bool(ladder),
                contested=contested,
                stake=stake,
            ),
            everything[everything["metric"].isin(study.chosen)].reset_index(drop=True),
            findings(standings),
            {
                "standings": everything,
                "judged": rows_of(standings, as_judged=True),
                **tables_of(standings, study.chosen),
            },
            assumptions=[*notes, *method(standings)],
            games=deals * per_deal,
        )


def _usual_games(matches: Sequence[Sequence[Experiment]]) -> int:
    """The default for --games: all the meetings together get the rollouts that one run would."""
    rollouts = sum(player.budget / len(match) for match in matches for one in match for player in one.lineup)
    return significant(int(min(USUAL_GAMES, USUAL_ROLLOUTS / max(rollouts, 1))), 2)


def _means(job: Job, played: Total) -> Iterator[tuple[str, Estimate]]:
    meeting = Meeting(job, played)
    for metric in metrics_for(job.experiments[0].game, contested=len(meeting.sides) > 1):
        if metric in (WINS, SCORE, TURNS) and played.games >= job.stride:
            yield from ((metric.name, told(meeting.mean(metric, side), metric)) for side in meeting.sides)
