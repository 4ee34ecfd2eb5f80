"""What an answer must say about the strength of those who played."""

from collections.abc import Iterator, Sequence

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import MOST_EFFORT
from sim.loading.strategy import learner_of
from sim.results.finding import Finding, worst_first
from sim.results.wording import changes_text, some
from sim.text.commands import Command, typed

MOST_WARNINGS = 3
MORE_EFFORT = 4


def caveats_of_players(experiments: Sequence[Experiment]) -> Iterator[str]:
    players = list(dict.fromkeys(player for experiment in experiments for player in experiment.everyone))
    if all(player.is_random for player in players):
        learner = learner_of(experiments[0].game)
        yield f"Random play may be unlike good play. For players who have learnt the game, add -s {learner}."
    trained = [player for player in players if player.strategy.learns and not player.strategy.file]
    if trained and len({player.params.seed for player in trained}) == 1:
        again = trained[0].changed("seed", trained[0].params.seed + 1)
        yield (
            "Intervals cover the dice, and not the luck of training. "
            f"Before you rely on a verdict, repeat it with {again}."
        )


def doubts_of_learners(experiments: Sequence[Experiment]) -> Iterator[Finding]:
    """Warnings about the learned players of these experiments, which must have been trained."""
    doubts: dict[str, Finding] = {}
    for experiment in experiments:
        for player in experiment.everyone:
            if player.learnt:
                doubts |= {doubt.text: doubt for doubt in _doubts(experiment, player, experiments[0])}
    yield from list(doubts.values())[:MOST_WARNINGS]
    if rest := len(list(doubts)[MOST_WARNINGS:]):
        level = worst_first(list(doubts.values())[MOST_WARNINGS:])[0].level
        yield Finding(f"The like holds for {rest:,} more of the learned players.", level, "learned")


def _doubts(experiment: Experiment, player: Player, baseline: Experiment) -> Iterator[Finding]:
    learnt, name = player.learnt, player.strategy.name
    if player.strategy.file:
        rules = {key: value for key, value in learnt.rules.items() if key not in experiment.tables}
        other = [
            changes_text({key: value}) for key, value in rules.items() if experiment.rules.get(key) != value
        ]
        if other:
            text = (
                f"{name} learnt under other rules ({some(other, 3)}), and a saved player does not adapt. "
                f"For one that does, use -s {learner_of(experiment.game)}."
            )
            yield Finding(text, "warning", "learned")
    changed = {key: value for key, value in experiment.rules.items() if baseline.rules.get(key) != value}
    changed |= {"players": experiment.players} if experiment.players != baseline.players else {}
    where = f" with {changes_text(changed)}" if changed else ""
    if learnt.still_improving and not learnt.beaten_by:
        text = f"{name} was still improving{where} when its training ended, so a stronger player may differ."
        more = learn_command(experiment, learnt, MORE_EFFORT)
        yield Finding(text, "unsure", "learned").showing(more, ". Train it for longer with:")
    if learnt.beaten_by:
        text = f"{name} is not the strongest player{where}: {learnt.beaten_by[0]}. More effort may help."
        yield Finding(text, "warning", "learned").showing(learn_command(experiment, learnt, MORE_EFFORT))


def learn_command(experiment: Experiment, learnt: TrainedPlayer, times: float) -> Command:
    """The command for the same training, with so many times the effort."""
    given = [player.settings.get("from") for player in experiment.everyone if player.learnt is learnt]
    flags = {
        "--players": experiment.players,
        "--set": experiment.changed,
        "--start": experiment.game.start and experiment.game.start.name,
        "--against": learnt.against or None,
        "--from": next(iter(given), None),
        "--effort": f"{min(learnt.effort * times, MOST_EFFORT):g}",
    }
    return Command.simulate("learn", experiment.game.reference, *typed(flags))
