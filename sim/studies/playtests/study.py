"""Playing several kinds of bot, and holding a few real games against each."""

import os
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from sim.engine.player import Player
from sim.errors import BadInput
from sim.loading.game import Game
from sim.loading.strategy import strategies_of
from sim.observers.sampled_games import SampledGames, sampled_rows
from sim.results.metrics import Metric
from sim.results.result import Result
from sim.runner.job import Job
from sim.sheets import FileSettings
from sim.studies.playtests import text
from sim.studies.playtests.comparison import Comparison, Tables, compare, likelihoods, own_estimate
from sim.studies.playtests.figures import WON, figures_in, row_of, table_of
from sim.studies.playtests.result import BotFit, ComparedFigure, PlaytestFacts
from sim.studies.playtests.sheet import Playtest, read_playtests
from sim.studies.shared.planning import AnyGame, Planner, usual_games
from sim.studies.shared.settings import StudyKeywords
from sim.studies.shared.study import Study
from sim.studies.shared.text import never_finished

USUAL_GAMES, FEWEST_GAMES, MOST_GAMES = 20_000, 100, 100_000
CARELESS = (0.1, 0.3)  # The first kind of bot is also tried with these chances of a mistake.


def playtests(
    game: AnyGame,
    file: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    header: str | Sequence[str] | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[PlaytestFacts]:
    """Whether the real games in a spreadsheet are like the bots', and which bots are most like them.

    A row is a game, with any of `players`, `winner`, `turns`, and `score 1`, `score 2` and so on. Each of
    `strategies` is a kind of bot that fills the table, and the figures are set beside those of the first.
    """
    planner, path = Planner(game, settings), os.fspath(file)
    given = planner.settings
    for name in ("precision", "fixed_seats", "same_deals"):
        if getattr(given, name):
            raise BadInput(f"--{name.replace('_', '-')} has no use in playtests. Leave it out.")
    if given.games and not FEWEST_GAMES <= given.games <= MOST_GAMES:
        raise BadInput(f"playtests takes from {FEWEST_GAMES} to {MOST_GAMES:,} --games, not {given.games:,}.")
    players = None if given.players is None else planner.plan(strategies=None).players
    read = read_playtests(
        path, planner.game, players, FileSettings.of(sheet or "", encoding or "", header or ())
    )
    rows = _by_players(read.games)
    metrics = _recorded(planner.game, rows, path)
    field = _field(planner, next(iter(rows)))
    tables = [planner.plan(players=count, strategies=[str(bot)]) for bot in field for count in rows]
    flags = {"--players": players, "-s": [str(bot) for bot in field[: len(given.strategies)]]}
    reading = {"--sheet": sheet, "--encoding": encoding, "--header": _joined(header)}
    with Study(
        "playtests", planner, tables, flags, reading, metrics=metrics,
        words=["playtests", planner.game.reference, path],
        default_games=max(FEWEST_GAMES, min(USUAL_GAMES, usual_games(tables))),
    ) as study:  # fmt: skip
        study.session.keep_file(path)
        jobs = [Job.summing(SampledGames(study.seeded(table))) for table in tables]
        played = [total.summed for total in study.play(jobs, lambda job, total: ()) if total]
        if study.session.interrupted:
            raise KeyboardInterrupt
        games = iter(sampled_rows(sums.named.values(), sums.games) for sums in played)
        pools = [{count: next(games) for count in rows} for _ in field]
        metrics = [study.metrics[name] for name in study.chosen]
        if not given.metrics and len(metrics) > 1 and _is_always_won(planner.game, [rows, *pools]):
            metrics = [metric for metric in metrics if metric != WON]
        people, *bots = (
            {count: table_of(planner.game, own, metrics) for count, own in side.items()}
            for side in (rows, *pools)
        )
        comparisons = [compare(people, pool, study.session.seed) for pool in bots]
        figures, fits = _figures(metrics, people, comparisons[0]), _fits(field, metrics, comparisons)
        furthest = [figures[place] for place in np.argsort(-comparisons[0].gaps, kind="stable")]
        unsettled = text.unsettled(furthest)
        facts = PlaytestFacts(
            **vars(study.facts(tables[0], played[0].games)),
            file=path, playtests=len(read.games), differs=bool(comparisons[0].differs.any()),
            more_games=unsettled.more_games if unsettled else None, figures=figures, bots=fits,
        )  # fmt: skip
        facts.players = list(rows) if len(rows) > 1 else facts.players
        facts.strategies, facts.assumed = (
            list(map(str, field)),
            [*facts.assumed, *filter(None, [read.warning])],
        )
        findings = [
            *text.findings(furthest, study.metrics, str(field[0]), len(read.games)),
            *text.likeness(fits),
            *(
                one
                for job, sums in zip(jobs, played[: len(rows)], strict=False)
                for one in never_finished(job.experiments[0], sums)
            ),
        ]
        unread = not planner.game.has("score") and any(not np.isnan(one.scores).all() for one in read.games)
        return study.finish(
            facts,
            _rows(facts),
            findings,
            {"summary": text.summary(figures, study.metrics), "summary_bots": text.bots_summary(fits)},
            assumptions=[
                read.account,
                *filter(None, [read.warning]),
                *text.method(len(figures), planner.game.name, unread),
            ],
            described=tables[: len(rows)],
        )


def _joined(header: str | Sequence[str] | None) -> str | None:
    return header if header is None or isinstance(header, str) else ",".join(header)


def _by_players(games: Sequence[Playtest]) -> dict[int, np.ndarray]:
    counts = sorted({game.players for game in games})
    return {
        count: np.array([row_of(game) for game in games if game.players == count], float) for count in counts
    }


def _recorded(game: Game, rows: Tables, path: str) -> list[Metric]:
    """The figures that any of the real games has, in the order in which the largest table has them."""
    figures = [pair for count in reversed(list(rows)) for pair in figures_in(game, rows[count])]
    known = {metric for metric, values in figures if not np.isnan(values).all()}
    if not known:
        scores = ", or each seat's score" if game.has("score") else ""
        raise BadInput(f"{path} has nothing to compare. Add a column for the winner or the turns{scores}.")
    return [metric for metric in dict(figures) if metric in known]


def _field(planner: Planner, players: int) -> list[Player]:
    """The kinds of bot. Unless several are named, the game's own are tried too, and careless ones."""

    def bot(text: str | None) -> Player:
        return planner.plan(players=players, strategies=text and [text]).lineup[0]

    field = [bot(text) for text in planner.settings.strategies] or [bot(None)]
    if len(field) == 1:
        first = field[0]
        field += [] if first.is_random else [bot(first.changed("mistakes", chance)) for chance in CARELESS]
        for name, strategy in strategies_of(planner.game).items():
            if (name == "random" or not strategy.mark.generic) and not strategy.lacks(planner.game):
                field.append(bot(name))
    return list(dict.fromkeys(field))


def _is_always_won(game: Game, sides: Sequence[Tables]) -> bool:
    return not any((table_of(game, rows, [WON]) == 0).any() for side in sides for rows in side.values())


def _figures(metrics: Sequence[Metric], people: Tables, comparison: Comparison) -> list[ComparedFigure]:
    values = np.concatenate(list(people.values()))
    return [
        ComparedFigure(
            metric.name,
            int(comparison.counts[place]),
            own_estimate(metric, values[:, place]),
            comparison.expected(place),
            "differs" if comparison.differs[place] else "in range",
            None if comparison.differs[place] else comparison.more_games(place),
        )
        for place, metric in enumerate(metrics)
    ]


def _fits(
    field: Sequence[Player], metrics: Sequence[Metric], comparisons: Sequence[Comparison]
) -> list[BotFit]:
    fits = []
    for bot, comparison, likelihood in zip(field, comparisons, likelihoods(comparisons), strict=True):
        odd = [metric.name for metric, differs in zip(metrics, comparison.differs, strict=True) if differs]
        fits.append(BotFit(str(bot), likelihood, bool(odd), " ".join(odd)))
    return sorted(fits, key=lambda fit: -fit.likelihood)


def _rows(facts: PlaytestFacts) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "game": facts.game, "strategy": facts.strategies[0], "playtests": figure.playtests,
            "bots": figure.bots.value, "bots_low": figure.bots.low, "bots_high": figure.bots.high,
            "verdict": figure.verdict, "metric": figure.metric, **figure.people._asdict(),
        }
        for figure in facts.figures
    )  # fmt: skip
