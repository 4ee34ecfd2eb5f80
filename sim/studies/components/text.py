"""The cards' verdicts, in sentences."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from more_itertools import map_reduce

from sim.engine.experiment import Experiment
from sim.engine.hands import hands_of, tables_of
from sim.loading.game import PARTS, Game
from sim.results import wording
from sim.results.finding import Finding
from sim.results.wording import counted
from sim.studies.components.verdicts import JudgedCard, furthest_first
from sim.studies.components.worth import DRAWN, CardEstimates
from sim.studies.shared.text import lineup_text, never_finished, not_judged
from sim.text import names

MOST_NAMED = 8  # The findings of one kind name at most this many cards.
ENOUGH_DRAWS = 100  # After this many draws, that a card was never played is a fault, and not chance.
NO_TAKING = 'If players buy or draft the cards, name those moves, as in ("buy", card), with @kit.move_name.'


def findings(
    judged: Sequence[JudgedCard], done: Sequence[CardEstimates], least: float, taken: Collection[str]
) -> Iterator[Finding]:
    """The findings on worth and use. The cards of the tables that are `taken` are judged by bans too."""
    yield from _worths(judged, least)
    for cards in done:
        own = [card for card in judged if card.table == cards.table and card.copies]
        yield from _never_offered(cards.experiment, own) if cards.table in taken else _gaps(cards, own)
        yield from _plays(cards, own)
    yield from never_finished(done[0].experiment, done[0].followed)


def _worths(judged: Sequence[JudgedCard], least: float) -> Iterator[Finding]:
    limit = wording.threshold(least)
    faulty = furthest_first(card for card in judged if card.flagged and not card.is_meant)
    for card in faulty[:MOST_NAMED]:
        size = wording.points(abs(card.worth), [least])
        text = (
            f"{card.name} is {card.by_worth}: one copy in an opening hand, in place of an average card, "
            f"{'raises' if card.worth.value > 0 else 'lowers'} the chance of winning by {size}."
        )
        yield Finding(text, "warning", "worth").tested(card.evidence, subject=card.name)
    if rest := faulty[MOST_NAMED:]:
        yield Finding(f"Also beyond ±{limit}: {_some(rest)}.", "warning", "worth").tested(
            *(card.evidence for card in rest)
        )
    if unsure := furthest_first(card for card in judged if card.by_worth == "unsure"):
        question = f"within {limit} of" if least else "any different from"
        text = f"Too few games to say whether {_some(unsure)} {_are(unsure)} {question} the average card."
        yield Finding(text, "unsure", "worth").tested(*(card.evidence for card in unsure))
    if fine := [card for card in judged if card.by_worth == "fine"]:
        who = (
            f"{counted(len(fine), 'card')} {_are(fine)}"
            if unsure or any(card.flagged for card in judged)
            else "Every card that is dealt is"
        )
        if any(card.copies and card.by_worth == "not measured" for card in judged):
            who = f"In an opening hand, {_some(fine)} {_are(fine)}"
        yield Finding(f"{who} within {limit} of the average card's worth.", "fine", "worth").tested(
            *(card.evidence for card in fine)
        )


def _never_offered(experiment: Experiment, own: Sequence[JudgedCard]) -> Iterator[Finding]:
    missing = [card for card in own if card.verdict == "not measured"]
    idle = [card for card in missing if not card.banned or card.banned.verdict == "forced"]
    for reason, cards in map_reduce(idle, partial(why_not_measured, experiment)).items():
        yield not_judged(f"{_some(cards)} {_are(cards)} not measured: {reason}.", "loss")


def why_not_measured(experiment: Experiment, card: JudgedCard) -> str:
    if card.banned:
        return (
            "taken only when there was no choice" if card.banned.verdict == "forced" else "no ban was played"
        )
    options = experiment.game.options.values()
    choosing = {one.name: experiment.rules[one.name] for one in options if one.domain.cards_of == card.table}
    under = f", which had {wording.changes_text(choosing)}" if choosing else ""
    return f"never in an opening hand or on offer in these games{under}"


def _gaps(cards: CardEstimates, own: Sequence[JudgedCard]) -> Iterator[Finding]:
    """What could not be measured, and what the game would need."""
    experiment, table = cards.experiment, cards.table
    if not hands_of(experiment.game, table, experiment.players):
        yield not_judged(no_hands(experiment.game, table), "worth")
    elif not cards.dealt.any():
        text = (
            f"No hand holds any of {table} after set-up, "
            f"so worth cannot be measured. Deal in setup(). {NO_TAKING}"
        )
        yield not_judged(text, "worth")
    elif missing := [card for card in own if card.verdict == "not measured"]:
        text = (
            f"The worth of {_some(missing)} is not measured: "
            f"chance put none in these opening hands. {NO_TAKING}"
        )
        yield not_judged(text, "worth")
    if not experiment.game.has("card_played"):
        yield not_judged(no_plays(experiment.game, table), "played")


def _plays(cards: CardEstimates, own: Sequence[JudgedCard]) -> Iterator[Finding]:
    idle, games = [card for card in own if card.never_played], counted(cards.games, "game")
    kinds = names.listed(dict.fromkeys(player.strategy.name for player in cards.experiment.lineup))
    if drawn := [card for card in idle if card.draws]:
        draws = sum(card.draws for card in drawn)
        text = f"{_some(drawn)} {_are(drawn)} never played by {kinds}, though drawn {counted(draws, 'time')}"
        sure = min(card.draws for card in drawn) >= ENOUGH_DRAWS
        yield not_judged(f"{text} in {games}.", "played", "warning" if sure else "unsure")
    if unseen := [card for card in idle if not card.draws]:
        never = "never drawn, and never played," if DRAWN in unseen[0].rates else "never played"
        text = f"{_some(unseen)} {_are(unseen)} {never} in {games}."
        yield not_judged(text, "played", "warning" if cards.games >= ENOUGH_DRAWS * len(own) else "unsure")
    if cards.counts.sees_plays and not idle:
        yield Finding("Every card gets played.", "fine", "played")


def no_hands(game: Game, table: str) -> str:
    return (
        f"{game.name} has no hands of {table}, so draws and worth cannot be measured. "
        f'Declare them in its State, as `hands = kit.hands(MOST, of="{table}")`, and deal them in setup().'
    )


def no_plays(game: Game, table: str) -> str:
    if game.has("card_played"):
        return f"Its card_played is about another table than {table}."
    return (
        f"To count the cards played, add `def card_played({PARTS['card_played']}):` to {game.name}. "
        f"It returns the row of {table} that the move plays, or -1."
    )


def method(experiment: Experiment, judged: Sequence[JudgedCard]) -> Iterator[str]:
    if count := sum(card.by_worth != "not measured" for card in judged):
        yield (
            "Worth is measured by the opening deal: one copy against the average card, among hands of the "
            f"same seat, role and size, as {lineup_text(map(str, experiment.lineup))} play them. "
            f"Its intervals and verdicts are corrected for {counted(count, 'card')}."
        )
    if left := [table for table in tables_of(experiment.game) if all(card.table != table for card in judged)]:
        yield f"Not followed: {names.listed(left, 'and')}."


def _some(cards: Sequence[JudgedCard]) -> str:
    return wording.some([card.name for card in cards], MOST_NAMED)


def _are(cards: Sequence[JudgedCard]) -> str:
    return "is" if len(cards) == 1 else "are"
