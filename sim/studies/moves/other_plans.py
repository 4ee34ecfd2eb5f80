"""With `plan=best`, a move's worth is judged across all the plans, and not only for the seated one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.learning.lineups import with_lineup
from sim.learning.policy import BEST
from sim.loading.strategy import learner_of
from sim.results.finding import Finding
from sim.results.wording import some
from sim.runner.total import Sums
from sim.studies.moves.counting import count_moves
from sim.studies.moves.losses import stakes_of
from sim.studies.moves.picks import Pick
from sim.studies.moves.result import PlanUse
from sim.studies.moves.text import MOST_NAMED, PickWording, outcome_of_a_ban
from sim.studies.moves.verdicts import SELDOM, JudgedPick, judge
from sim.studies.shared.plans import SeatedPlan, seated_plans
from sim.studies.shared.study import Study
from sim.text import names


def asks_for_the_best(player: Player) -> bool:
    return player.strategy.learns and not player.strategy.file and player.params.plan.lower() == BEST


def _is_used(move: JudgedPick | None) -> bool:
    return move is not None and move.free_rate.value >= SELDOM


class AcrossPlans:
    """`judged` has the verdicts of the seated player, but a move that another plan uses is not dead."""

    def __init__(
        self,
        study: Study,
        experiment: Experiment,
        judged: Sequence[JudgedPick],
        picks_of: Callable[[Sums], Sequence[Pick]],
        threshold: float,
    ) -> None:
        self._experiment, self.judged = experiment, list(judged)
        self._by_plan: list[tuple[SeatedPlan, dict[str, JudgedPick]]] = []
        if not (judged and asks_for_the_best(experiment.lineup[0])):
            return
        best, *others = seated_plans(study, experiment, experiment.lineup[0])[1]
        by_plan = [(best, {move.label: move for move in judged})]
        with suppress(KeyboardInterrupt):  # The seated player's verdicts are still to be shown.
            for plan in others:
                table = study.seeded(with_lineup(experiment, plan.player), for_bans=True)
                picks = picks_of(count_moves(study, table))
                by_plan.append((plan, {move.label: move for move in judge(study, table, picks, threshold)}))
            self._by_plan = by_plan
            self.judged = [self._revised(move) for move in judged]

    def _revised(self, move: JudgedPick) -> JudgedPick:
        users = self._users(move.label)
        is_spared = users and not _is_used(move) and move.verdict in ("dead", "unsure")
        verdict = "other plan" if is_spared else move.verdict
        return replace(move, verdict=verdict, users=tuple(plan.name for plan in users))

    def _users(self, label: str) -> list[SeatedPlan]:
        return [plan for plan, moves in self._by_plan if _is_used(moves.get(label))]

    def records(self) -> list[PlanUse] | None:
        return [
            PlanUse(
                label,
                str(plan.player),
                "needs" if move.verdict == "essential" else "uses" if _is_used(move) else "does not use",
                move.lost,
            )
            for plan, moves in self._by_plan
            for label, move in moves.items()
            if move.verdict != "forced"
        ] or None

    def findings(self, words: PickWording) -> Iterator[Finding]:
        """Which plan needs what. A move that they all need, or all use, tells none of them apart."""
        stake = stakes_of(self._experiment.game)[0]
        for plan, moves in self._by_plan:
            own = [move for move in moves.values() if self._users(move.label) == [plan] and not move.is_meant]
            if len(self._by_plan) == 1 or not own:
                continue
            others = names.listed((other.name for other, _ in self._by_plan if other is not plan), "or")
            needed = [move for move in own if move.verdict == "essential"]
            for move in needed[:MOST_NAMED]:
                text = (
                    f"{move.label} is no part of {others}, but {plan.name} cannot do without it: "
                    f"a player who never {words.makes} it {outcome_of_a_ban(self._experiment, move)}."
                )
                yield Finding(text, "fine", "plans").on("outside", move.evidence(stake), subject=move.label)
            if rest := [move.label for move in own if move not in needed[:MOST_NAMED]]:
                yield Finding(f"Only {plan.name} uses {some(rest, MOST_NAMED)}.", "fine", "plans")

    def method(self) -> Iterator[str]:
        if self._by_plan:
            every = names.listed((plan.name for plan, _ in self._by_plan), "and")
            yield f"The table is for the best plan. Use and need were judged for each of {every}."
        elif self.judged:
            yield (
                "These verdicts are true of this player's plan alone. To judge across plans, "
                f"use -s {learner_of(self._experiment.game)}:plan={BEST}."
            )
