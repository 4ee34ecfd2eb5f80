"""The least study that uses a session, with a result that shows every count."""

import json
import shlex

import pandas as pd

from sim.engine.experiment import plan
from sim.loading.game import load_game
from sim.results.finding import Finding
from sim.results.result import Result
from sim.runner.job import Job, digest
from sim.studies.shared.session import Session
from sim.studies.shared.settings import Settings


def study(games=3000, *, game="pig", points=({"goal": 30},), precision=None, strategies=None, **settings):
    loaded = load_game(game)
    identity = {"--set": list(points), "--strategy": strategies}
    with Session("run", loaded.name, identity, Settings.read(settings)) as session:
        plans = [plan(loaded, seed=session.seed, rules=rules, strategies=strategies) for rules in points]
        until = precision and (lambda job, played: played.games**-0.5 <= precision)
        played = session.play([Job((each,)) for each in plans], games, until, ("wins", precision))
        rows = pd.DataFrame(
            {
                "games": each.games,
                "metric": digest([json.dumps(each.to_json())]),
                "value": each.tallies[0].total("turns") / each.games,
            }
            for each in played
            if each
        )
        about = {"seed": session.seed, "rules": plans[0].rules}
        result = Result("run", about, rows, shlex.join(["simulate", *plans[0].flags()]), "0.1.0")
        result.findings = [Finding("A game.", "fine", "length", plans[0].replay_command(0))]
        result.replays = [{"index": games - 1, "frames": []}]
        return session.finish(result)


def same(first, second):
    return first.rows.equals(second.rows) and first.about == second.about


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}
