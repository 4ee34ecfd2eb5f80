"""The steps of a review: check, solve, train and challenge a player, play the parts, and confirm faults."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Unpack

from sim.authoring.check.checking import Checked, check
from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.errors import BadInput, GameError, PlaytesterError
from sim.learning.policy import LEAST_EFFORT, MOST_EFFORT
from sim.learning.preparing import all_with_learning, refuse_bad_players
from sim.observers.block import play_block
from sim.results.facts import ForbiddenPoint
from sim.results.finding import Finding, worst_on
from sim.results.result import Result
from sim.results.tally import Tally
from sim.reviewing import text
from sim.reviewing.across_plans import is_a_circle, remarks_on, vetoed
from sim.reviewing.challenge import Ring, Standing, challenge, with_a_counter, with_the_best_plan
from sim.reviewing.concerns import Concern, concerns_of
from sim.reviewing.duds import tried
from sim.reviewing.evidence import Scales, without_noise
from sim.reviewing.judgements import KINDS, OF_TABLES, PartJudgement
from sim.reviewing.luck import is_pure_skill
from sim.reviewing.marks import accounts, stray_marks, unmarked
from sim.reviewing.next_steps import closer_look, next_step
from sim.reviewing.parts import PartRunner, ReviewPart, parts_of
from sim.reviewing.proofs import Proofs, games_of_best_play, prove
from sim.reviewing.result import PLANS, SKIPPED, PartRecord, ReviewFacts
from sim.reviewing.review_plan import WEAK, ReviewPlan
from sim.reviewing.second_opinions import second_opinions
from sim.reviewing.tables import record_of, rows_of, side_by_side
from sim.studies.learn.study import learn
from sim.studies.plans.study import plans
from sim.studies.run.study import run
from sim.studies.shared.planning import AnyGame, Planner, significant, usual_games
from sim.studies.shared.recipe import Recipe
from sim.studies.shared.session import Session
from sim.studies.shared.settings import DEFAULT_GAME, ReviewKeywords, refuse_unknown
from sim.studies.shared.tables import glossary, meanings
from sim.studies.shared.text import assumptions_of, refusals
from sim.system.threads import interruptibly
from sim.text.values import Domain

CHECKED_GAMES = 500  # For each number of players, reading and strategy. The parts then play far more.
# If some games never end, each is stopped at this many times the longest that did, and no sooner than this.
PATIENCE, FEWEST_TURNS = 10, 200
FIRST_LOOK = 0.02  # The games of the first draft, as a share of a usual run's.


def review(
    game: AnyGame = DEFAULT_GAME,
    *,
    effort: float | str | None = None,
    draft: Callable[[Result[ReviewFacts]], object] | None = None,
    **settings: Unpack[ReviewKeywords],
) -> Result[ReviewFacts]:
    """All that is worth knowing about a game, and what is most worth changing. `.report` writes its page.

    `effort` scales the training, and the games with it. With `strategies`, those play in place of a learned
    player. `games` is for each run, reading and ban. `chapters` has the result of each part, by name.
    `draft` is called with what is known so far, soon after the start and then after each part.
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
        return Review(game, planner, effort, tables, refused, recipe, session, draft).result()


def _has_choices(tally: Tally | None) -> bool:
    return tally is None or tally.total("choices") > tally.total("decisions")


@dataclass
class Review:
    as_given: AnyGame
    planner: Planner
    effort: float | None
    tables: Sequence[Experiment]  # One for each number of players.
    refused: Sequence[ForbiddenPoint]
    recipe: Recipe
    session: Session
    draft: Callable[[Result[ReviewFacts]], object] | None

    def __post_init__(self) -> None:
        self.game, self.given = self.planner.game, self.planner.settings
        self.baseline = min(self.tables, key=lambda table: abs(table.players - self.game.usual))
        self.runner = PartRunner(self.game, self.given, self.session.seed)
        self.plan = self._plan_as_given()
        self.checked = Checked({}, [])
        self.proofs = Proofs()
        self.standing: Standing | None = None
        self.is_open = False  # Whether it is a game of pure skill that could not be solved.
        self.judgements: list[PartJudgement] = []
        self.limits: list[str] = []  # What the review changed of its own accord, in sentences.
        self.first_look: Result | None = None

    def result(self) -> Result[ReviewFacts]:
        self.given.watcher.note(text.announcement(self.plan))
        self.checked = self._check()
        if any(fault.topic != "ending" for fault in self._faults):  # Its figures would be wrong.
            return self.session.finish(self._result(["Nothing more was played, since the game has faults."]))
        self._take_a_first_look()
        tallies = [self._at_random(players) for players in self.plan.counts]
        self.plan = replace(self.plan, has_choices=any(map(_has_choices, tallies)))
        self.proofs = prove(self.runner, self.plan)
        self.judgements += self.proofs.judgements
        self._cut_endless_games_short(tallies)
        self.is_open = 2 in self.plan.counts and 2 not in self.proofs.counts and self._is_pure_skill()
        self._show_a_draft()
        if not self.plan.is_named:
            self.plan = self._with_the_strongest(self.plan)
            self._show_a_draft()
            self._find_the_plans()
            self._challenge()
        self._play()
        return self.session.finish(self._result(text.who_played(self.plan)))

    @property
    def _faults(self) -> list[Finding]:
        """The check also tries the other settings of each option, which this review does not cover."""
        options = [name for name, option in self.game.options.items() if option.kind == "option"]
        return [fault for fault in self.checked.faults if fault.subject not in options]

    def _plan_as_given(self) -> ReviewPlan:
        rulings = [option for option in self.game.options.values() if option.kind == "ruling"]
        is_named = bool(self.given.strategies)
        lineup = tuple(self.planner.strategies) if is_named else (str(self.baseline.lineup[0]),)
        counts, usual = [table.players for table in self.tables], self.baseline.players
        readings = sum(len(ruling.domain.choices) - 1 for ruling in rulings)
        return ReviewPlan(self.game, counts, usual, readings, lineup, self.given.games, is_named=is_named)

    def _take_a_first_look(self) -> None:
        """A few games with no training, so that the first draft has something to say."""
        if self.draft and not any(player.strategy.learns for player in self.baseline.everyone):
            shared = {name: getattr(self.given, name) for name in ("rules", "max_turns", "threads", "start")}
            games = max(1, int(usual_games([self.baseline]) * FIRST_LOOK))
            shared |= {"players": self.plan.usual, "strategies": self.plan.scripted}
            with suppress(PlaytesterError):  # A part that meets this failure will report it.
                self.first_look = run(self.game, games=games, seed=self.session.seed, **shared)
            if self.first_look and self.first_look.partial:
                raise KeyboardInterrupt
        self._show_a_draft()

    def _show_a_draft(self) -> None:
        if self.draft:
            self.draft(self._result([], is_draft=True))

    def _check(self) -> Checked:
        self.given.watcher.note("Checking the game")
        shared = {
            name: getattr(self.given, name)
            for name in ("players", "rules", "max_turns", "threads", "watcher")
        }
        return check(self.as_given, games=CHECKED_GAMES, seed=self.session.seed, **shared)

    def _with_the_strongest(self, plan: ReviewPlan) -> ReviewPlan:
        if not plan.has_choices:
            self.runner.leave_out("the learned player", "nobody ever has a choice to make.")
            return replace(plan, scripted=(WEAK,))
        settings = {"players": plan.usual, "effort": self.effort, "games": self.given.games}
        trained = self.runner.play(ReviewPart("player", "The learned player", learn, (), settings))
        if trained is None:
            return plan
        table = self.planner.plan(players=plan.usual, strategies=trained.facts.strategies[:1])
        learnt = all_with_learning([table], self.session.resources)[0].lineup[0].learnt
        return replace(
            plan, learnt=learnt, scripted=(str(learnt.curve[-1][1]),), echoes=trained.facts.only_echoes
        )

    def _at_random(self, players: int) -> Tally | None:
        table = self.planner.plan(players=players, strategies=[WEAK])
        try:
            return interruptibly(lambda: play_block(table, 0, CHECKED_GAMES)).tally
        except GameError:  # A part that meets this failure will report it.
            return None

    def _cut_endless_games_short(self, tallies: Sequence[Tally | None]) -> None:
        """A few games that run to the usual limit would take nearly all the time of training and of play."""
        lengths = sum((Counter(tally.lengths) for tally in tallies if tally), Counter[int]())
        endless = lengths.pop(USUAL_TURNS, 0)
        if self.baseline.max_turns != USUAL_TURNS or not 0 < endless < lengths.total():
            return
        if (limit := max(FEWEST_TURNS, significant(PATIENCE * max(lengths)))) < USUAL_TURNS:
            self.planner.settings = self.runner.settings = replace(self.given, max_turns=limit)
            self.limits = [text.cut_short(limit, max(lengths))]

    def _is_pure_skill(self) -> bool:
        table = replace(self.planner.plan(players=2, strategies=[WEAK]), seed=self.session.seed)
        with suppress(GameError):
            return self.plan.has_choices and interruptibly(lambda: is_pure_skill(table))
        return False

    def _find_the_plans(self) -> None:
        """Where best play is known, it shows all that the plans could."""
        plan = self.plan
        if not plan.learnt or plan.usual in self.proofs.counts:
            return
        settings = {"players": plan.usual, "effort": self.effort, "games": plan.games_of_a_meeting}
        if result := self.runner.play(part := ReviewPart(PLANS, "The plans", plans, (), settings)):
            self.plan = replace(plan, plans=len(result.facts.plans))
            try:
                with self._ring() as ring:
                    if is_a_circle(result):
                        circle = [one.strategy for one in result.facts.plans if one.viable]
                        self.plan = with_a_counter(ring, self.plan, circle)
                    else:
                        self.plan = with_the_best_plan(ring, self.plan)
            except Exception as error:
                self.runner.lose(part, error)
        self._show_a_draft()

    def _ring(self) -> Ring:
        return Ring(self.planner, self.plan, self.session.seed)

    def _challenge(self) -> None:
        if not self.plan.learnt:
            return
        self.given.watcher.note(f"Challenging {self.plan.strong(self.plan.usual)[0]}")
        try:
            is_solved = self.plan.usual in self.proofs.counts
            self.standing = self._standing(is_solved)
            can_take_over = self.plan.learns and not self.plan.needs_a_search
            if can_take_over and (upset := self.standing.upset) and upset.rival == self.standing.second:
                self.given.watcher.note(
                    f"{upset.rival} is much stronger, so it takes over, and is challenged."
                )
                self.plan = replace(self.plan, training=self.plan.training + 1, follows_a_plan=False)
                self.standing = self._standing(is_solved)
        except Exception as error:
            self.runner.lose(ReviewPart("challenge", "The challengers", run, ()), error)
        self._show_a_draft()

    def _standing(self, is_solved: bool) -> Standing:
        plan = self.plan
        with self._ring() as ring:
            if self.given.scheduler is not None:
                wanted = [(players, plan.strong(players)[0]) for players in plan.counts]
                with suppress(PlaytesterError):  # A part that meets this failure will report it.
                    ring.tables([(plan.usual, plan.second(plan.usual)[0]), *wanted])
            return challenge(ring, self.plan, is_solved)

    def _play(self) -> None:
        """Weak players replay the runs and the audit, and any other part that gave cause for concern."""
        plan = self.plan
        for part in parts_of(plan):
            own = self._judged(part, plan.games_to_confirm)
            self.judgements += own
            if part.lineup != (WEAK,) and any(judgement.is_worth_asking_the_weak for judgement in own):
                self.judgements += self._judged(part.for_the_weak(), plan.games_to_confirm)
            self._show_a_draft()
        if (
            plan.has_choices
            and plan.usual in self.proofs.counts
            and any(one.is_beyond_the_solver for one in self.judgements)
        ):
            self.judgements += [
                one for one in self._judged(games_of_best_play(plan)) if one.is_beyond_the_solver
            ]
        if self.standing and self.standing.is_strong:
            for part in list(second_opinions(self._valid_judgements(), plan)):
                self.judgements += self._judged(part)
                self._show_a_draft()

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
        return [self._tried(judgement) for judgement in judgements]

    def _tried(self, judgement: PartJudgement) -> PartJudgement:
        """Only strong players' neglect is worth a trial, and only of what best play is not known to need."""
        if not (judgement.peers and self.standing and self.standing.is_strong) or self.proofs.needs(
            judgement.name
        ):
            return judgement
        lengths = (
            run.metrics.value["turns.max"] for run in self.runner.results.values() if run.verb == "run"
        )
        most_turns = min(self.baseline.max_turns, 2 * int(min(lengths, default=self.baseline.max_turns)))
        with suppress(PlaytesterError), self._ring() as ring:
            return tried(ring, judgement, most_turns)
        return judgement

    def _valid_judgements(self) -> list[PartJudgement]:
        """The judgements, less what the author meant and what is true of one plan alone."""
        results = self.runner.results
        return vetoed(unmarked(self.game, self.judgements), results.get(PLANS), results)

    def _result(self, assumptions: Iterable[str], is_draft: bool = False) -> Result[ReviewFacts]:
        """A draft has no chapters, since drawing their charts each time would take longer than the play."""
        game, baseline, runner, plan = self.game, self.baseline, self.runner, self.plan
        judgements = without_noise(self._valid_judgements())
        concerns, unconfirmed = concerns_of(
            self._scales().faults(judgements), plan.is_named, len(plan.counts) == 1
        )
        commands = [next_step(concern.worst, baseline, plan) for concern in concerns]
        looks = [closer_look(concern.worst, runner.results) for concern in unconfirmed]
        cited = {concern.worst.part.name for concern in concerns}
        cited |= {concern.worst.part.name for concern in unconfirmed if concern.worst.kind == "endings"}
        facts = ReviewFacts(
            game=game.name, summary=game.summary, cooperative=game.cooperative,
            players=[table.players for table in self.tables], games=self.given.games or 0,
            seed=self.session.seed, rules=dict(baseline.rules), assumed=baseline.assumptions,
            strategies=list(dict.fromkeys(part.who for part in runner.played if part.lineup)),
            concerns=list(map(record_of, concerns, commands)),
            unconfirmed=list(map(record_of, unconfirmed, looks)),
            parts=[] if is_draft else [self._about(part, part.name in cited) for part in runner.played],
        )  # fmt: skip
        metrics = {one.metric.name: one.metric for one in judgements if one.size.known}
        shown = {
            "meanings": meanings(metrics.values()),
            "glossary": glossary(self.tables),
            "summary": side_by_side(runner.played, runner.results),
        }
        lost = [finding for _, finding in runner.lost]
        findings = [
            *self._faults,
            *lost,
            *(warning for warning in self.checked.warnings if warning.topic == SKIPPED),
            *text.of_concerns(concerns, commands),
        ]
        rest = list(text.of_the_rest(judgements, self._raised([*concerns, *unconfirmed]), self._is_strong))
        remarks = [self.standing.finding] if self.standing else []
        # A doubt about the player qualifies all that it showed, so it stands beside the first finding.
        is_doubted = self.standing and (self.standing.is_improving or not self.standing.is_strong)
        doubts, remarks = (remarks, []) if is_doubted else ([], remarks)
        remarks = [text.PURE_SKILL] * self.is_open + remarks
        remarks += remarks_on(runner.results[PLANS]) if PLANS in runner.results else []
        remarks += text.of_best_play(self.proofs.outcome, [*concerns, *unconfirmed])
        remarks += [
            *text.of_unconfirmed(unconfirmed, looks),
            *text.of_gaps(judgements, self.proofs, plan.plans > 1),
        ]
        if is_draft:
            findings += [*text.of_a_draft(None if len(shown["summary"]) else self.first_look), *remarks]
        else:  # A sound game's review opens by saying so.
            is_sound = self._is_strong and all(concern.worst.part.is_weak for concern in unconfirmed)
            findings += [*rest, *remarks] if is_sound and not findings else [*remarks, *rest]
        # With nothing confirmed, a weak player is the chief news.
        place = int(bool(concerns) or self._is_strong)
        findings[place:place] = doubts
        return Result.of(
            "review",
            facts,
            rows_of(judgements),
            self.recipe.command(self.session.seed, self.given.games, None),
            findings=[*findings, *self._caveats()],
            assumptions=[
                *assumptions,
                *self.limits,
                *text.coverage(baseline),
                *accounts(game),
                *runner.left_out,
                *list(assumptions_of(self.tables))[1:],
            ],
            tables=shown,
            ok=self.checked.ok and not lost,
            chapters={} if is_draft else runner.results,
        )

    @property
    def _is_strong(self) -> bool:
        return not self.plan.has_choices or bool(self.standing and self.standing.is_strong)

    def _scales(self) -> Scales:
        beaten = [
            part.name for part, _ in self._doubts_of_runs() if part.settings["players"] != self.plan.usual
        ]
        if self.plan.needs_a_search:  # Plain learners miss the best plan, and played the other tables.
            beaten += [
                part.name for part in self.runner.played if part.settings["players"] != self.plan.usual
            ]
        is_routed = self.plan.needs_a_search and self.standing and self.standing.rout
        plans_differ = bool(is_routed or self.plan.counter)
        return Scales(self.plan, self._is_strong, self.is_open, beaten, plans_differ)

    def _raised(self, concerns: Sequence[Concern]) -> set[str]:
        """The aspects that cannot be called sound. If a run was lost, those are all that a run judges."""
        kinds = {concern.worst.kind for concern in concerns if not concern.worst.part.is_weak}
        kinds |= {concern.worst.kind for concern in concerns if concern.worst.kind == "endings"}
        if any(part.study is run and part.lineup for part, _ in self.runner.lost):
            kinds.update(OF_TABLES)
        if self.is_open or any(warning.topic == SKIPPED for warning in self.checked.warnings):
            kinds.update(("seats", "roles"))
        if self._faults:
            kinds.add("endings")
        return {KINDS[kind].aspect for kind in kinds}

    def _about(self, part: ReviewPart, is_cited: bool) -> PartRecord:
        """A page has the strong players' parts, and others as evidence. Replays are most of its size."""
        is_usual = part.settings["players"] in (None, self.baseline.players)
        is_main = part.voice in ("proof", "first", "stand-in")
        return PartRecord(part.name, part.title, list(part.lineup), is_cited or is_main, is_usual and is_main)

    def _doubts_of_runs(self) -> Iterator[tuple[ReviewPart, Finding]]:
        """Each run whose learner lost to a strategy of the game, with the warning that says so."""
        for part in self.runner.played:
            doubt = worst_on("learned", self.runner.results[part.name].findings)
            if part.study is run and doubt and doubt.level == "warning":
                yield part, doubt

    def _caveats(self) -> Iterable[Finding]:
        """The doubts that qualify a review. Its check is too brief to call an option or an event idle."""
        yield from refusals(self.refused)
        yield from (
            replace(warning, level="unsure", topic="check")
            for warning in self.checked.warnings
            if warning.topic not in ("idle_option", "idle_event", SKIPPED)
        )
        for fault in self.checked.faults:
            if fault not in self._faults:
                text = f"The check found a fault under another setting. {fault.text}"
                yield replace(fault, text=text, level="unsure", topic="check")
        yield from stray_marks(self.baseline, self.runner.results.get("moves"))
        for part, doubt in self._doubts_of_runs():
            yield replace(doubt, text=f"With {part.title}, {doubt.text}", level="unsure")
