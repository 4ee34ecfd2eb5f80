"""The steps of a review: check the game, choose the players, play the parts, and rank what they found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from sim.authoring.check.checking import Checked, check
from sim.engine.experiment import Experiment
from sim.errors import BadInput, GameError
from sim.learning.policy import LEAST_EFFORT, MOST_EFFORT
from sim.learning.preparing import refuse_bad_players, with_learning
from sim.observers.block import play_block
from sim.results.facts import ForbiddenPoint
from sim.results.finding import Finding
from sim.results.result import Result
from sim.reviewing.concerns import concerns_of
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.next_steps import next_step
from sim.reviewing.parts import PartRunner, ReviewPart, parts_of
from sim.reviewing.proofs import with_proofs
from sim.reviewing.result import PartRecord, ReviewFacts
from sim.reviewing.review_plan import WEAK, ReviewPlan
from sim.reviewing.tables import record_of, rows_of, side_by_side
from sim.reviewing.text import announcement, findings, who_played
from sim.studies.learn.study import learn
from sim.studies.run.study import run
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.recipe import Recipe
from sim.studies.shared.session import Session
from sim.studies.shared.settings import DEFAULT_GAME, ReviewKeywords, refuse_unknown
from sim.studies.shared.tables import glossary, meanings
from sim.studies.shared.text import assumptions_of, refusals
from sim.system.threads import interruptibly
from sim.text.values import Domain

CHECKED_GAMES = 500  # For each number of players, reading and strategy. The parts then play far more.


def review(
    game: AnyGame = DEFAULT_GAME, *, effort: float | str | None = None, **settings: Unpack[ReviewKeywords]
) -> Result[ReviewFacts]:
    """All that is worth knowing about a game, and what is most worth changing. `.report` writes its page.

    `effort` scales the training, and the games with it. With `strategies`, those play in place of a learned
    player. `games` is for each run, reading and ban. `chapters` has the result of each part, by name.
    """
    refuse_unknown(settings, sorted(ReviewKeywords.__optional_keys__), "review has no setting")
    if effort is not None:
        effort = float(Domain(float, LEAST_EFFORT, MOST_EFFORT).read(effort, "--effort"))
    planner = Planner(game, settings)
    if effort is not None and planner.settings.strategies:
        raise BadInput(
            "--effort is for the player that a review trains, and with -s it trains none. Leave one out."
        )
    tables, refused = planner.plan_player_counts()
    for table in tables:
        refuse_bad_players(table)
    recipe = Recipe(["review", planner.game.reference], planner, tables, {"--effort": effort}, {})
    here = replace(planner.settings, scheduler=None)  # Only the parts play, and each finds its own workers.
    with Session("review", planner.game.name, recipe.identity, here) as session:
        session.keep_files(tables, {})
        session.claim(tables)
        return Review(game, planner, effort, tables, refused, recipe, session).result()


@dataclass
class Review:
    as_given: AnyGame
    planner: Planner
    effort: float | None
    tables: Sequence[Experiment]  # One for each number of players.
    refused: Sequence[ForbiddenPoint]
    recipe: Recipe
    session: Session

    def __post_init__(self) -> None:
        self.game, self.given = self.planner.game, self.planner.settings
        self.baseline = min(self.tables, key=lambda table: abs(table.players - self.game.usual))
        self.runner = PartRunner(self.game, self.given, self.session.seed)

    def result(self) -> Result[ReviewFacts]:
        plan = self._plan_as_given()
        self.given.watcher.note(announcement(plan, trains=not self.given.strategies))
        checked = self._check()
        if any(fault.topic != "ending" for fault in checked.faults):  # Its figures would be wrong.
            return self._finish(checked, plan, [], ["Nothing more was played, since the game has faults."])
        if not self.given.strategies:
            plan = self._with_the_strongest(plan)
        judgements = with_proofs(self._play(plan), self.runner, plan, bool(self.given.strategies))
        return self._finish(checked, plan, judgements, who_played(plan))

    def _plan_as_given(self) -> ReviewPlan:
        rulings = [option for option in self.game.options.values() if option.kind == "ruling"]
        lineup = tuple(self.planner.strategies) if self.given.strategies else (str(self.baseline.lineup[0]),)
        counts = [table.players for table in self.tables]
        readings = sum(len(ruling.domain.choices) - 1 for ruling in rulings)
        return ReviewPlan(self.game, counts, self.baseline.players, readings, lineup, self.given.games)

    def _check(self) -> Checked:
        self.given.watcher.note("Checking the game")
        shared = {
            name: getattr(self.given, name)
            for name in ("players", "rules", "max_turns", "threads", "watcher")
        }
        return check(self.as_given, games=CHECKED_GAMES, seed=self.session.seed, **shared)

    def _with_the_strongest(self, plan: ReviewPlan) -> ReviewPlan:
        if not any(self._has_choices(players) for players in plan.counts):
            self.runner.leave_out("the learned player", "nobody ever has a choice to make.")
            return replace(plan, scripted=(WEAK,))
        settings = {"players": plan.usual, "effort": self.effort, "games": self.given.games}
        trained = self.runner.play(ReviewPart("player", "The learned player", learn, (), settings))
        if trained is None:
            return plan
        table = self.planner.plan(players=plan.usual, strategies=trained.facts.strategies[:1])
        learnt = with_learning(table, self.session.threads, self.given.watcher).lineup[0].learnt
        return replace(plan, learnt=learnt, scripted=(str(learnt.curve[-1][1]),))

    def _has_choices(self, players: int) -> bool:
        table = self.planner.plan(players=players, strategies=[WEAK])
        try:
            tally = interruptibly(lambda: play_block(table, 0, CHECKED_GAMES)).tally
        except GameError:  # A part that meets this failure will report it.
            return True
        return tally.total("choices") > tally.total("decisions")

    def _play(self, plan: ReviewPlan) -> list[PartJudgement]:
        """Weak players replay the runs and the audit, and any other part that gave cause for concern."""
        judgements: list[PartJudgement] = []
        for part in parts_of(plan):
            own = self._judged(part, plan.games_to_confirm)
            judgements += own
            if part.lineup != (WEAK,) and any(judgement.is_worth_asking_the_weak for judgement in own):
                judgements += self._judged(part.for_the_weak(), plan.games_to_confirm)
        return judgements

    def _judged(self, part: ReviewPart, games_to_confirm: int | None = None) -> list[PartJudgement]:
        """Play a part. One of many short runs often looks unfair by luck, so a longer run replaces it."""
        result = self.runner.play(part)
        judgements = [
            PartJudgement(**vars(judgement), part=part) for judgement in (result.judgements if result else ())
        ]
        if games_to_confirm and any(judgement.may_be_luck for judgement in judgements):
            self.given.watcher.note(f"That may be luck, so it is played for {games_to_confirm:,} games.")
            self.runner.withdraw(part)
            return self._judged(part.at_length(games_to_confirm))
        return judgements

    def _finish(
        self,
        checked: Checked,
        plan: ReviewPlan,
        judgements: Sequence[PartJudgement],
        assumptions: Iterable[str],
    ) -> Result[ReviewFacts]:
        game, baseline, runner = self.game, self.baseline, self.runner
        concerns = concerns_of(judgements)
        commands = [next_step(concern.worst, baseline, plan) for concern in concerns]
        cited = {concern.worst.part.name for concern in concerns}
        facts = ReviewFacts(
            game=game.name, summary=game.summary, cooperative=game.cooperative,
            players=[table.players for table in self.tables], games=self.given.games or 0,
            seed=self.session.seed, rules=dict(baseline.rules), assumed=baseline.assumptions,
            strategies=list(dict.fromkeys(part.who for part in runner.played if part.lineup)),
            concerns=list(map(record_of, concerns, commands)),
            parts=[self._about(part, part.name in cited) for part in runner.played],
        )  # fmt: skip
        metrics = {
            judgement.metric.name: judgement.metric for judgement in judgements if judgement.size.known
        }
        shown = {
            "meanings": meanings(metrics.values()),
            "glossary": glossary(self.tables),
            "summary": side_by_side(runner.played, runner.results),
        }
        lost = [finding for _, finding in runner.lost]
        ranked = findings(concerns, commands, judgements, any(part.study is run for part, _ in runner.lost))
        result = Result.of(
            "review",
            facts,
            rows_of(judgements),
            self.recipe.command(self.session.seed, self.given.games, None),
            findings=[*checked.faults, *lost, *ranked, *self._caveats(checked)],
            assumptions=[*assumptions, *runner.left_out, *list(assumptions_of(self.tables))[1:]],
            tables=shown,
            ok=checked.ok and not lost,
            chapters=runner.results,
        )
        return self.session.finish(result)

    def _about(self, part: ReviewPart, is_cited: bool) -> PartRecord:
        """A page has the strong players' parts, and others as evidence. Replays are most of its size."""
        is_usual = part.settings["players"] in (None, self.baseline.players)
        return PartRecord(
            part.name,
            part.title,
            list(part.lineup),
            is_cited or not part.is_weak,
            is_usual and not part.is_weak,
        )

    def _caveats(self, checked: Checked) -> Iterable[Finding]:
        """The doubts that qualify a review. Its check is too brief to call an option or an event idle."""
        yield from refusals(self.refused)
        yield from (
            replace(warning, level="unsure", topic="check")
            for warning in checked.warnings
            if warning.topic not in ("idle_option", "idle_event")
        )
        for part in self.runner.played:
            doubts = [
                finding for finding in self.runner.results[part.name].findings if finding.topic == "learned"
            ]
            for doubt in doubts[:1] if self.runner.results[part.name].verb == "run" else []:
                yield replace(doubt, text=f"With {part.title}, {doubt.text}", level="unsure")
