"""What a review is told of each move.

Many moves are needed, and that is no fault: the way to score is one. A move is at fault only if it crowds out
the other answers to its question, and players are right to prefer it. A move that names a card is left to
`components`, which compares the card with its peers.
"""

from collections.abc import Iterator, Sequence

from sim.engine.experiment import Experiment
from sim.results.finding import Evidence, Finding, Level
from sim.results.judgement import UNTESTED, UNUSED, Judgement
from sim.results.wording import figure
from sim.runner.job import BanPatterns
from sim.studies.moves.answers import UsualAnswer, held_to_each, question_of, usual_answers
from sim.studies.moves.losses import stakes_of
from sim.studies.moves.picks import Pick
from sim.studies.moves.text import in_another_plan, outcome_of_a_ban
from sim.studies.moves.verdicts import SELDOM, JudgedPick
from sim.studies.shared.design import is_pass
from sim.studies.shared.text import not_judged

CROWDING = 2 / 3  # Among three or more answers, one with this share leaves little room for the rest.


def judgements_of(
    experiment: Experiment, judged: Sequence[JudgedPick], every: Sequence[Pick]
) -> Iterator[Judgement]:
    usual, players = {answer.pick: answer for answer in usual_answers(every)}, experiment.players
    cards, stake = {card for table in experiment.card_names for card in table}, stakes_of(experiment.game)[0]
    for move in judged:
        name = move.label
        if move.verdict == "forced" or cards & {*move.pick.name} or move.is_meant:
            continue
        if move.verdict == "not measured":
            finding = not_judged("no ban could be played", UNTESTED)
            yield Judgement("needed moves", finding, players, name=name)
        elif move.verdict == "other plan":
            yield Judgement("dead moves", in_another_plan(move), players, name=name)
        elif move.free_rate.value < SELDOM:
            peers = _peers_in_use(move.pick, every)
            yield Judgement(
                "dead moves", not_judged("", UNUSED), players, stake, move.lost, name, peers=peers
            )
        else:
            finding = _dominance(experiment, move, usual.get(move.pick))
            leanings = {name: move.lost.side_of(0)}
            yield Judgement(
                "foregone", finding, players, stake, move.lost, name, "", move.in_wins(stake), leanings
            )


def _peers_in_use(unused: Pick, every: Sequence[Pick]) -> dict[str, BanPatterns]:
    answers = [pick for pick in every if question_of(pick) == question_of(unused) and pick.free_offers.any()]
    peers = [pick for pick in answers if _is_a_word(pick) and not is_pass(pick.name) and pick is not unused]
    return held_to_each(unused, peers, answers) if _is_a_word(unused) else {}


def _is_a_word(pick: Pick) -> bool:
    """Numbers and places lie on a scale, and it is no fault if play keeps to one part of that."""
    return not any(character.isdigit() for character in pick.name[-1])


def _dominance(experiment: Experiment, move: JudgedPick, usual: UsualAnswer | None) -> Finding:
    stake, text = stakes_of(experiment.game)[0], f"A player who does without {move.label}"
    text = f"{text} {outcome_of_a_ban(experiment, move)}."
    others = sum(not is_pass(pick.name) for pick in usual.others) if usual else 0
    can_crowd = others > 1 and _is_a_word(move.pick)
    if not (usual and others and (usual.is_foregone or (can_crowd and usual.share.low > CROWDING))):
        return Finding(text, "fine", "loss").on("described", move.evidence(stake), subject=move.label)
    least_gain, threshold = move.lines
    line = -least_gain if usual.is_foregone else threshold
    level: Level = "warning" if move.lost.low > line else "fine" if move.lost.high <= line else "unsure"
    text = f"{move.label} is {figure(usual.share)} of the answers to its question. {text}"
    evidence = Evidence.under(stake.name, move.lost, line)
    return Finding(text, level, "loss").tested(evidence, subject=move.label)
