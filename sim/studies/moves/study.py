"""Counting the moves, and then banning each in turn."""

from collections.abc import Sequence
from typing import Unpack

from sim.engine.patterns import fits, read_patterns
from sim.results.finding import Finding
from sim.results.result import Result
from sim.runner.total import Sums
from sim.studies.moves import tables, text
from sim.studies.moves.answers import foregone
from sim.studies.moves.counting import count_moves, usual_games_of_a_ban
from sim.studies.moves.judgements import judgements_of
from sim.studies.moves.losses import stakes_of
from sim.studies.moves.other_plans import AcrossPlans
from sim.studies.moves.pairs import USUAL_CANDIDATES, find_pairs, read_candidates
from sim.studies.moves.picks import FREE_USES, USES, Pick
from sim.studies.moves.result import FlaggedMove, MovesFacts
from sim.studies.moves.text import OF_MOVES
from sim.studies.moves.verdicts import judge, usual_threshold, worst_first
from sim.studies.shared import offers
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords, read_share, texts_of
from sim.studies.shared.study import Study
from sim.studies.shared.text import never_finished

DESCRIPTION = (
    "What winners and losers choose is only a description: winning may be the cause, not the effect."
)


def moves(
    game: AnyGame = DEFAULT_GAME,
    *,
    only: Sequence[str] | str | None = None,
    threshold: float | str | None = None,
    pairs: int | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[MovesFacts]:
    """How often and when each named move is offered and chosen, and the win chance lost by never making it.

    `only` has patterns for the moves to report. One whose loss is surely over `threshold` is flagged, and
    the `pairs` most missed are also banned two at a time. The settings are those of `run`.
    """
    given = None if threshold is None else read_share(threshold, "--threshold", below=1)
    candidates, planner = read_candidates(pairs), Planner(game, settings)
    planned, stakes = planner.plan(), stakes_of(planner.game)
    patterns = [pattern for typed in texts_of(only) for pattern in read_patterns(typed)]
    patterns = list(offers.checked(patterns, planned, planner.settings.watcher).values()) if patterns else []
    least = given or usual_threshold(planned)
    judging = {"--move": patterns, "--threshold": given}
    judging |= {"--pairs": None if candidates == USUAL_CANDIDATES else candidates}
    metrics, aims, games = [*USES, *stakes], [stakes[0].name], usual_games_of_a_ban(planned)
    with Study(
        "moves", planner, [planned], {}, judging, metrics=metrics, aims=aims, default_games=games
    ) as study:
        experiment = study.seeded(planned, for_bans=True)
        counted = count_moves(study, experiment)

        def picks_of(counted: Sums) -> list[Pick]:
            return [pick for pick in Pick.each_move(counted) if not patterns or fits(pick.name, patterns)]

        every = Pick.each_move(counted)
        picks = [pick for pick in every if not patterns or fits(pick.name, patterns)]
        plans = AcrossPlans(study, experiment, judge(study, experiment, picks, least), picks_of, least)
        judged = plans.judged
        search = find_pairs(study, experiment, judged, candidates)
        unseen = [pattern for pattern in patterns if not any(fits(pick.name, [pattern]) for pick in picks)]
        usual = [pick for pick, _ in foregone(every) if pick in picks]
        facts = MovesFacts(
            **vars(study.facts(experiment, counted.games)),
            stake=stakes[0].name,
            threshold=least,
            flagged=[
                *(FlaggedMove(move.label, move.verdict) for move in worst_first(judged)),
                *(FlaggedMove(pick.label, "foregone") for pick in usual),
            ],
            candidates=search.candidates,
            pairs=tables.pair_records(search.confirmed),
            plans=plans.records(),
        )
        return study.finish(
            facts,
            tables.rows_of(judged, stakes, search.confirmed, study.chosen),
            [
                *text.verdicts(experiment, judged, least, OF_MOVES),
                *plans.findings(OF_MOVES),
                *text.pairs_found(search, OF_MOVES),
                *text.of_questions(study.game, every, picks),
                *(
                    Finding(f"{pattern} was never offered in these games.", "unsure", "use").on(
                        "not judged", subject=pattern
                    )
                    for pattern in unseen
                ),
                *never_finished(experiment, counted),
            ],
            tables.charts(judged, search.confirmed)
            | {"summary": tables.summary(judged, "move", stakes[0], study.chosen)},
            assumptions=[
                *text.method(experiment, judged, OF_MOVES),
                *plans.method(),
                DESCRIPTION,
                *text.how_to_name(experiment, picks),
            ],
            judgements=judgements_of(experiment, judged, every),
            more_metrics=[*tables.interactions(search.confirmed).values(), *FREE_USES],
        )
