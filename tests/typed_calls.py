"""Calls that a type checker must accept, and calls that it must refuse. Only mypy reads this file.

mypy reports an ignore comment that is not needed, so each one below asserts that its line is an error.
"""

from typing import assert_type

import pandas as pd

import sim


def accepted() -> None:
    result = sim.run("pig", games=1e6, players=3, strategies=["hold"], rules={"goal": 50}, seed=7, jit=False)
    assert_type(result.metrics, pd.DataFrame)
    assert_type(result.findings[0].estimate.low, float)
    assert_type(sim.audit("forest", threshold="1%").facts.readings[0].effect.high, float)
    assert_type(sim.balance("pig", vary={"goal": [50]}, targets="seat_gap<0.02", players=[2, 3]).ok, bool)
    assert_type(sim.check("pig", games=100, jit=False).ok, bool)


def refused() -> None:
    sim.run("pig", gamse=1000)  # type: ignore[call-overload]
    sim.run("pig", seed=[7])  # type: ignore[call-overload]
    sim.rnu("pig")  # type: ignore[attr-defined]
    sim.audit("pig", treshold=0.1)  # type: ignore[call-arg]
    sim.balance("pig", target="seat_gap<0.02")  # type: ignore[call-arg]
    sim.check("pig", out="saved")  # type: ignore[call-arg]
    sim.compare("pig", change={"goal": 50})  # type: ignore[call-arg]
    sim.components("menagerie", player=2)  # type: ignore[call-arg]
    sim.learn("pig", efort=1)  # type: ignore[call-arg]
    sim.moves("pig", move="roll")  # type: ignore[call-arg]
    sim.play("pig", seats=1)  # type: ignore[call-arg]
    sim.playtests("pig", "nights.csv", bots="hold")  # type: ignore[call-arg]
    sim.start("pig", games=1)  # type: ignore[call-arg]
    sim.env("pig", player=2)  # type: ignore[call-arg]
    sim.replay("pig", game_index=1)  # type: ignore[call-arg]
    sim.report("saved", "page.html", titel="Pig")  # type: ignore[call-arg]
    sim.review("pig", precision=0.01)  # type: ignore[call-arg]
    sim.sweep("pig", varied="goal=1,2")  # type: ignore[call-overload]
    sim.tournament("pig", strategy="hold")  # type: ignore[call-arg]
    sim.unfold("pig", thread=1)  # type: ignore[call-arg]
