"""A solution in sentences. Each says what it rests on, and none calls an approximate figure exact."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.replaying.stuck_games import table_in_brief
from sim.results.estimate import Estimate, Estimates
from sim.results.finding import Basis, Evidence, Finding, Level, Verdict, worst_on
from sim.results.judgement import Judgement
from sim.results.metrics import Metric
from sim.results.wording import counted, some
from sim.solving.solution import Solution
from sim.studies.shared.text import RARE, lineup_text
from sim.studies.solve.digits import error, figure, with_error
from sim.studies.solve.naming import command_for, game_after
from sim.studies.solve.result import OpeningRecord, SolveFacts
from sim.text import names

SLIGHT = 0.02  # A gap between win rates that nobody at a table would notice, as in a run.
MOST_NAMED = 6


def findings(
    experiment: Experiment, facts: SolveFacts, solution: Solution, figures: Estimates
) -> Iterator[Finding]:
    """The answer comes first, unless the game can get stuck."""
    if facts.against:
        answer = _reply(experiment, facts, figures)
    else:
        answer = _outcome(experiment, facts, solution, figures)
    answer = replace(answer, text=f"{answer.text} {_grounds(facts, solution)}")
    if facts.forced_winner and solution.sample_line:
        answer = answer.showing(command_for(experiment, solution.sample_line), ". See such a game with:")
    basis: Basis = "proved" if facts.exact else "bots"
    yield replace(answer, basis="proved" if facts.forced_winner else basis)
    yield from (replace(finding, basis=basis) for finding in (*_openings(facts), _length(figures)))
    for finding in _endings(experiment, facts, solution, figures):
        yield replace(finding, basis=basis if facts.stuck == "unknown" else "proved")


def _grounds(facts: SolveFacts, solution: Solution) -> str:
    positions = counted(facts.positions, "position")
    if facts.exact or facts.forced_winner:
        every = "all " if solution.is_whole and not solution.skips_after_wins else ""
        return f"This is {'proved' if facts.forced_winner else 'exact'}, over {every}{positions}."
    if facts.iterations and facts.value:
        doubt = error(facts.value.estimate, facts.unit) or "a millionth"
        return (
            f"This is approximate: {counted(facts.iterations, 'iteration')} of CFR+, over all {positions}, "
            f"came within {doubt.lstrip('±')} of an equilibrium's value."
        )
    return f"This is computed over {positions}, and is approximate: each figure has bounds on its error."


def _outcome(experiment: Experiment, facts: SolveFacts, solution: Solution, figures: Estimates) -> Finding:
    seats, is_best = range(1, experiment.players + 1), facts.question == "best play"
    lead = f"With {'best play' if is_best else lineup_text(facts.strategies)},"
    lead = lead if solution.has_choices else "Nobody ever has a choice:"
    if experiment.game.for_score:
        scores = (f"{with_error(figures[f'score.seat{seat}'], 'number')} for seat {seat}" for seat in seats)
        text = f"{lead} the score averages {names.listed(scores, 'and')}."
        text += _by_player(experiment, facts, figures)
        return Finding(text, "fine", "scores").on(
            "described", Evidence("score.seat1", figures["score.seat1"])
        )
    if experiment.game.cooperative or experiment.players == 1:
        who = "the player wins" if experiment.players == 1 else "the players win together in"
        text = f"{lead} {who} {with_error(figures['end.win'])} of games."
        return Finding(text, "fine", "wins").on("described", Evidence("end.win", figures["end.win"]))
    wins = [figures[f"win.seat{seat}"] for seat in seats]
    evidence = [Evidence(f"win.seat{seat}", share) for seat, share in zip(seats, wins, strict=True)]
    level: Level = "warning" if max(wins).value - min(wins).value >= SLIGHT else "fine"
    if facts.forced_winner:
        text = f"Seat {facts.forced_winner} can force a win{_by_openings(facts, facts.forced_winner)}."
    elif is_best and facts.value and facts.value.estimate == (0.5, 0.5, 0.5) and not solution.has_chance:
        text = f"Neither seat can force a win. With best play {_how_it_ends(figures)}."
    else:
        shares = [f"seat {seat} {with_error(share)}" for seat, share in zip(seats, wins, strict=True)]
        shares[0] = f"seat 1 wins {with_error(wins[0])} of games"
        text = f"{lead} {', '.join(shares[:-1])}, and {shares[-1]}."
        text += f" {with_error(figures['end.draw'])} are drawn." if figures["end.draw"].value else ""
        text += _by_player(experiment, facts, figures)
    return Finding(text, level, "seats").on(
        "described", *evidence, subject=f"seat {wins.index(max(wins)) + 1}"
    )


def _by_openings(facts: SolveFacts, winner: int) -> str:
    if not facts.openings or facts.openings[0].position:
        return ""
    if facts.openings[0].seat != winner:
        return f", however seat {facts.openings[0].seat} opens"
    best = [opening.move for opening in facts.openings if opening.best]
    if len(best) == len(facts.openings):
        return ", with any opening"
    are_others_worse = all(opening.best or opening.estimate.high < 1 for opening in facts.openings)
    moves = names.listed(best, "or") if len(best) <= MOST_NAMED else f"one of {len(best):,} moves"
    return f", {'but only ' * are_others_worse}by opening with {moves}"


def _how_it_ends(figures: Estimates) -> str:
    ways = {
        "end.draw": "is drawn",
        "end.win": "ends in a shared win",
        "end.loss": "is lost by both",
        "end.deadlock": "gets stuck",
        "end.timeout": "is never finished",
    }
    return "the game " + names.listed([words for name, words in ways.items() if figures[name].value], "or")


def _by_player(experiment: Experiment, facts: SolveFacts, figures: Estimates) -> str:
    if experiment.seatings == 1:
        return ""
    verb = "scores" if facts.stake == "score" else "wins"
    parts = []
    for player in dict.fromkeys(facts.strategies):
        metric = f"{facts.stake}.player{facts.strategies.index(player) + 1}"
        parts.append(f"{player} {verb} {with_error(figures[metric], facts.unit)}")
    return f" Over every seating, {names.listed(parts, 'and')}."


def _reply(experiment: Experiment, facts: SolveFacts, figures: Estimates) -> Finding:
    metric = "score.player1" if facts.stake == "score" else "end.win" if facts.cooperative else "win.player1"
    gain = with_error(figures[metric], facts.unit)
    gets = f"scores {gain} on average" if facts.stake == "score" else f"wins {gain} of games"
    seats = (
        "in seat 1"
        if experiment.seatings == 1
        else f"over {'both' if experiment.players == 2 else 'all'} seats"
    )
    text = f"The best {'partner for' if facts.cooperative else 'reply to'} {facts.against} {gets}, {seats}."
    if facts.exploitability:
        excess = facts.exploitability.estimate
        amount = figure(excess, facts.unit)
        if excess.low > 0 and facts.stake == "score":
            text += f" So {facts.against} gives away {amount} a game, where best play gives nothing."
        elif excess.low > 0:
            halves = ", counting a game that nobody wins as half" if figures["end.win"].high < 1 else ""
            amount = amount.replace("%", " points")
            text += f" So {facts.against} is {amount} from best play, which holds any reply to 50%{halves}."
        else:
            text += f" So no reply does better against {facts.against} than against best play."
    return Finding(text, "fine", "players").on("described", Evidence(metric, figures[metric]))


def _openings(facts: SolveFacts) -> Iterator[Finding]:
    """A forced win has named its openings already, and a table has those of several positions."""
    if not facts.openings or facts.openings[0].position or facts.forced_winner:
        return
    best = [opening for opening in facts.openings if opening.best]
    others = [opening for opening in facts.openings if not opening.best]
    seat = facts.openings[0].seat
    if facts.iterations:
        mix = [f"{opening.move} {opening.share:.1%}" for opening in best]
        text = f"Seat {seat} opens with {some(mix, MOST_NAMED)} of the time."
    elif not others:
        text = f"Each of seat {seat}'s {len(best):,} openings gives it {_worth(facts, best[0])}."
    else:
        moves = some([opening.move for opening in best], MOST_NAMED)
        second = max(others, key=lambda opening: opening.estimate.value)
        text = (
            f"Seat {seat}'s best {'opening is' if len(best) == 1 else 'openings are'} {moves}, which "
            f"{'gives' if len(best) == 1 else 'give'} it {_worth(facts, best[0])}. The next best, "
            f"{second.move}, gives {figure(second.estimate, facts.unit)}."
        )
    yield Finding(text, "fine", "openings")


def _worth(facts: SolveFacts, opening: OpeningRecord) -> str:
    amount = figure(opening.estimate, facts.unit)
    return f"a mean score of {amount}" if facts.stake == "score" else f"{amount} of the win"


def _length(figures: Estimates) -> Finding:
    turns = figures["turns.mean"]
    length = with_error(turns, "turns")
    text = f"A game lasts {length} turn{'s' * (length != '1')} on average."
    if figures["end.timeout"].value:
        text += " A timeout counts as long as the limit of turns."
    return Finding(text, "fine", "length").on("described", Evidence("turns.mean", turns))


def _endings(
    experiment: Experiment, facts: SolveFacts, solution: Solution, figures: Estimates
) -> Iterator[Finding]:
    stuck, late = figures["end.deadlock"], figures["end.timeout"]
    play = "best play" if facts.question == "best play" else "these players"
    if solution.stuck_line:
        game = game_after(experiment, solution.stuck_line)
        table = table_in_brief(game)
        lead = f". With {play}, " if solution.has_choices else ": "
        share = f"{with_error(stuck)} of games reach" if stuck.value else "no game reaches"
        text = (
            f"The game can get stuck{lead}{share} a position from which no end can be reached. The shortest "
            f"way to one takes {counted(game.turns, 'turn')}{f' ({table})' if table else ''}."
        )
        finding = Finding(text, "broken" if stuck.value > RARE else "warning", "endings")
        evidence = Evidence("end.deadlock", stuck)
        verdict: Verdict = "occurred" if stuck.value else "described"
        yield finding.on(verdict, evidence).showing(facts.stuck_replay, ". See it with:")
    elif facts.stuck == "never":
        yield Finding("The game can always end: no moves and no rolls can get it stuck.", "fine", "endings")
    elif not solution.meets_limit:
        text = f"With {play}, the game never gets stuck."
        if not solution.is_whole:
            text = f"With {play}, no stuck position was met, though not every position could be listed."
        elif solution.skips_after_wins and facts.question == "best play":
            text = "The game cannot get stuck while players take a sure win when they have one."
        else:
            text += " To test every move, use -s random."
        yield Finding(text, "fine", "endings")
    if late.value:
        text = f"With {play}, {with_error(late)} of games "
        text += (
            f"hit the limit of {counted(experiment.max_turns, 'turn')}."
            if solution.counts_turns
            else "go on for ever, which a run counts as a timeout."
        )
        finding = Finding(text, "broken" if late.value > RARE else "warning", "endings")
        line = solution.endless_line
        command = command_for(experiment, line) if line else None
        yield finding.on("occurred", Evidence("end.timeout", late)).showing(
            command, ". See how one begins with:"
        )


def precision_missed(solution: Solution) -> Finding:
    assert solution.worth
    text = f"--precision was not reached: CFR+ stopped with its bounds {solution.worth.width:.2g} apart."
    return Finding(text, "warning", "precision").on("not judged")


def assumptions(experiment: Experiment, facts: SolveFacts, solution: Solution) -> Iterator[str]:
    is_together = facts.cooperative or experiment.players == 1
    if facts.question == "given players":
        if solution.has_choices:
            moving = ", taking every seating in turn" if experiment.seatings > 1 else ""
            who = lineup_text(facts.strategies)
            yield f"The players are bots, and people may play otherwise: {who}{moving}."
    elif solution.has_choices:
        if facts.stake == "score":
            yield f"Best play seeks the highest mean {'total ' * facts.cooperative}score."
        elif is_together:
            yield "Best play seeks the best chance of a win, in which a draw counts as half."
        else:
            yield "Best play seeks the largest share of the win. A game that nobody wins is shared equally."
        if solution.iterations:
            yield "A game may have many equilibria. They agree on its value, but on no other figure."
        elif solution.has_secrets:
            yield "Of equally good moves it makes the first. Other best play may give other lengths."
        elif is_together:
            yield "Of equally good ways, it takes the one that needs the fewest turns."
        else:
            yield (
                "Of equally good moves, the side that is ahead hurries and the other delays. Other best play "
                "has the same value, but may give other lengths and endings."
            )
        if solution.has_secrets:
            yield "A seat knows all that it has ever seen of the state, and every answer that was not secret."
    if not solution.counts_turns:
        yield "No limit of turns was applied. For one, add --max-turns."
    elif solution.meets_limit:
        yield "Where the count of turns is part of a position, a game that is stuck counts as a timeout."
    if facts.exact:
        yield "The figures have no sampling error. In JSON and CSV, low and high bound the rounding."


def left_out(metrics: Sequence[Metric]) -> Iterator[str]:
    if metrics:
        listed = some([metric.name for metric in metrics], MOST_NAMED)
        yield f"Left out: {listed}, since a measure counts turns or events, which positions do not keep."


def judgements(
    facts: SolveFacts,
    solution: Solution,
    said: Sequence[Finding],
    figures: Estimates,
    metrics: Mapping[str, Metric],
) -> Iterator[Judgement]:
    """The proved answers to two of a review's questions."""
    players = facts.player_counts[0]
    if seats := worst_on("seats", said):
        wins = {f"seat {seat}": figures[f"win.seat{seat}"] for seat in range(1, players + 1)}
        most, least = max(wins.values()), min(wins.values())
        gap = Estimate(most.value - least.value, max(most.low - least.high, 0), most.high - least.low)
        mean = sum(share.value for share in wins.values()) / players
        leanings = {seat: share.side_of(mean) for seat, share in wins.items()}
        metric = Metric("seat_gap", "Best seat less worst", "share", "seat gap")
        yield Judgement("seats", seats, players, metric, gap, weight=gap.value, leanings=leanings)
    if solution.stuck_line and (endings := worst_on("endings", said)):
        stuck = figures["end.deadlock"]
        yield Judgement("endings", endings, players, metrics["end.deadlock"], stuck, weight=stuck.value)
