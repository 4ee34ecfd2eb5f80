"""docs/api.md lists all that programs may rely on. Nothing on it may go, and nothing may be left off."""

import inspect
import json
import re
from dataclasses import fields
from pathlib import Path
from typing import Unpack, get_origin

import pytest
from pettingzoo import AECEnv

import sim
from sim import kit
from sim.cli.dispatch import VERBS, _command
from sim.kit import layout
from sim.loading.game import PARTS, game_names, load_game
from sim.loading.strategy import strategies_of
from sim.stepping.pettingzoo_env import Environment
from sim.stepping.position import Position
from sim.stepping.stepper import Stepper
from sim.store.loading import SavedResult
from sim.studies.shared.settings import Settings, StudyKeywords

ROWS = re.findall(r"^\| (.+?) \| (`.*`) \|$", (Path(__file__).parents[1] / "docs/api.md").read_text(), re.M)
LISTED = {what: set(re.findall(r"`(.+?)`", names)) for what, names in ROWS}
# The kit's records show these fields too, but only the engine has a use for them.
INNER = {
    kit.State: {"in_turn", "ending", "winners", "eliminated"},
    kit.Dice: {"position"},
    Stepper: {"engine", "match", "saved", "has_refused", "refused"},
    kit.Pile: {"forget_order"},
    kit.Legal: {"forget_order"},
    kit.Search: {
        "copy_steps",
        "hooks",
        "rules",
        "state_size",
        "max_turns",
        "copies",
        "last_scores",
        "legal",
        "secrets",
        "guide",
        "has_teams",
    },
}


def arguments(function):
    return [
        name for name, each in inspect.signature(function).parameters.items() if each.kind != each.VAR_KEYWORD
    ]


def members(cls):
    declared = layout.declared(cls) if issubclass(cls, kit.Record) else {}
    own = {name for name in (*vars(cls), *declared) if not name.startswith("_")}
    return sorted(own - INNER.get(cls, set()))


def general(metric):
    metric = re.sub(r"^(bust|stall)\.", "EVENT.", metric)
    return re.sub(r"(seat|player)\d+$", r"\1K", metric)


def surface():
    yield "`sim`", sim.__all__
    for name in sim.__all__:
        if inspect.isfunction(function := getattr(sim, name)):
            yield f"`sim.{name}`", arguments(function)
    yield "the shared settings", [field.name for field in fields(Settings) if field.name != "watcher"]

    result = sim.run("pig", games=100, seed=1)
    inner = {"recorder", "record_replays", "parts", "json_pieces", "facts", "meanings", "metric_kinds"}
    inner |= {"of", "try_recording_replays", "invocation", "judgements"}
    yield "`sim.Result`", sorted({name for name in dir(result) if name[0] != "_"} - inner)
    yield (
        "`sim.Finding`",
        {field.name for field in fields(sim.Finding)} - {"invocation", "lead_in"} | {"estimate"},
    )
    yield "a position", [name for name in dir(Position) if name[0] != "_"]
    yield "a stepper", members(Stepper)
    own = {*vars(Environment), *vars(sim.env("tic_tac_toe"))} - {*dir(AECEnv), *AECEnv.__annotations__}
    yield "an environment, beside PettingZoo's", [name for name in own - {"render_mode"} if name[0] != "_"]
    saved = {*vars(SavedResult), *SavedResult.__annotations__}
    yield "a saved result, beside those", [name for name in saved if name[0] != "_"]
    yield "a run's JSON", list(json.loads(result.to_json()))
    yield "a run's CSV", list(result.rows)
    yield "metrics", list(dict.fromkeys(map(general, result.metrics.index)))

    commands = _command(VERBS).commands
    flags = {
        verb: [
            flag
            for each in commands[verb].params
            for flag in (*each.opts, *each.secondary_opts)
            if flag[0] == "-"
        ]
        for verb in VERBS
    }
    yield "verbs", VERBS
    for verb, own in flags.items():
        if verb != "run" and set(own) >= set(flags["run"]) - {"--by", "--where"}:
            own = ["as run", *(flag for flag in own if flag not in flags["run"])]
        yield f"`simulate {verb}`", own

    yield "`sim.kit`", kit.__all__
    yield "a game's functions", list(PARTS)
    for name in kit.__all__:
        thing = getattr(kit, name)
        if inspect.isfunction(thing) and thing.__module__.split(".")[-1] not in ("bits", "vector"):
            yield f"`kit.{name}`", arguments(thing)
        elif inspect.isclass(thing) and members(thing):
            yield f"`kit.{name}`", members(thing)

    for name in game_names():
        game = load_game(name)
        yield f"`{name}`", [*game.options, *game.events, *game.measures, *strategies_of(game)]
    for name, strategy in strategies_of(load_game("pig")).items():
        if strategy.params:
            yield f"`-s {name}`", list(strategy.params)


@pytest.fixture(scope="module")
def found():
    return {what: set(names) for what, names in surface()}


def test_nothing_listed_has_gone(found):
    gone = {what: names - found.get(what, set()) for what, names in LISTED.items()}
    assert len(LISTED) > 50
    assert {what: names for what, names in gone.items() if names} == {}


def test_all_that_is_public_is_listed(found):
    new = {what: names - LISTED.get(what, set()) for what, names in found.items()}
    assert {what: names for what, names in new.items() if names} == {}


def test_a_type_checker_knows_every_setting():
    """`typed_calls.py` shows that it then refuses a misspelt one."""
    assert StudyKeywords.__optional_keys__ == {field.name for field in fields(Settings)}
    for function in filter(inspect.isfunction, (getattr(sim, name) for name in sim.__all__)):
        assert function.__doc__, function
        for parameter in inspect.signature(function).parameters.values():
            if parameter.kind == parameter.VAR_KEYWORD:
                assert get_origin(parameter.annotation) is Unpack, function
    assert [name for name in StudyKeywords.__optional_keys__ if f"{name}:" not in sim.run.__doc__] == [
        "watcher"
    ]
