"""`simulate review`, on a game whose faults are planted."""

import json
import re
from pathlib import Path

import pytest

import sim
from reports.replays import fair_budget
from sim.loading.game import load_game
from sim.reviewing.challenge import Ring
from sim.reviewing.review_plan import ReviewPlan
from sim.studies.shared.settings import Watcher
from sim.system import shipped
from tests.cli.conftest import simulate  # noqa: F401

FERRY = str(Path(__file__).with_name("ferry.py"))
QUICK = {"effort": 0.02, "games": 40_000, "seed": 3}


def concerns_of(result):
    return {each["kind"]: each for each in result.about["concerns"]}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    out = tmp_path_factory.mktemp("review") / "out"
    return out, sim.review(FERRY, rules={"knack": 0.2, "reef": True}, out=out, **QUICK)


def test_the_planted_faults_come_worst_first(saved):
    concerns = saved[1].about["concerns"]
    assert [each["kind"] for each in concerns] == ["seats", "endings", "rulings", "foregone"]
    assert [each["basis"] for each in concerns] == ["proved", "proved", "confirmed", "confirmed"]
    assert "toll" in concerns[2]["title"] and not any("flag" in each["title"] for each in concerns)
    assert [each.command for each in saved[1].findings[:3]] == [each["command"] for each in concerns[:3]]


def test_a_saved_concern_keeps_what_it_rests_on(saved):
    seats, endings, ruling, _ = sim.load(saved[0]).findings[:4]
    assert (endings.subject, endings.basis, endings.invocation.words[1]) == (
        "end.deadlock",
        "proved",
        "replay",
    )
    assert (seats.subject, seats.estimate.value) == ("seat 1", pytest.approx(0.7))
    assert (ruling.subject, ruling.verdict, ruling.basis) == ("toll", "outside", "confirmed")


def test_it_says_what_depends_on_skill(saved):
    found = concerns_of(saved[1])
    assert [found[kind]["skill"] for kind in ("endings", "seats", "rulings")] == [
        "depends",
        "depends",
        "both",
    ]
    assert re.search(r"with perfect and (9|10)\.\d% .* with random", found["endings"]["about_skill"])
    assert "concern with perfect, and not with random" in found["seats"]["about_skill"]


def test_a_ruling_is_told_as_an_audit_tells_it(saved):
    evidence = concerns_of(saved[1])["rulings"]["evidence"]
    assert re.search(r"the mean length rises by 1(\.0+)? ", evidence), evidence


SEATS = """
from sim import kit

PLAYERS = kit.players(3, 3, usual=3)


class State(kit.State):
    pass


def turn(state, rules, dice):
    first, second = {skilled} if state.ask(0, "berth", range(200)) == 0 else {unskilled}
    roll = dice.below(100)
    state.win(0 if roll < first else 1 if roll < first + second else 2)


@kit.strategy
def skilled(state, rules, legal, dice):
    return legal[0]
"""


@pytest.mark.parametrize(
    ("skilled", "unskilled", "skill"),
    [((25, 20), (40, 10), "both"), ((25, 20), (25, 60), "depends")],
    ids=["only another seat turns round", "the named seat turns round"],
)
def test_the_other_way_round_is_said_of_the_seat_that_is_named(tmp_path, skilled, unskilled, skill):
    (tmp_path / "seats.py").write_text(SEATS.format(skilled=skilled, unskilled=unskilled))
    seats = concerns_of(sim.review(tmp_path / "seats.py", strategies="skilled", games=5000, seed=1))["seats"]
    assert "Going third is an advantage" in seats["evidence"] and seats["skill"] == skill


def test_every_table_is_played_by_both(saved):
    table = saved[1].tables["summary"]
    assert [
        list(table["players"][table["played by"] == who]) for who in ("learned:effort=0.02", "random")
    ] == [["2", "3"]] * 2
    assert saved[1].chapters["2-players"].metrics.value["win.seat1"] == pytest.approx(0.7, abs=0.02)


def test_each_command_to_go_on_with_runs(saved, simulate):  # noqa: F811
    for concern in saved[1].about["concerns"]:
        verb = concern["command"].split()[1]
        few = " --games 200" * (verb != "replay") + " --trials 2" * (verb == "balance")
        done = simulate(concern["command"] + few)
        assert done.status in (0, 1) and "error" not in done.err, concern["command"]


def test_the_page_opens_with_the_concerns_and_links_to_their_charts(saved, tmp_path):
    out, result = saved
    result.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    head = page[: page.index("<nav")]
    assert re.findall(r"<h3>.*?</span> <span>(.*?)</span>", head) == [
        each["title"] for each in result.about["concerns"]
    ]
    links = re.findall(r'href="#(.*?)"[^>]*>Evidence', head)
    assert [link.partition("-")[2] for link in links[:3]] == ["seats", "endings", "effects"]
    assert all(f'id="{link}"' in page for link in links)
    assert "<b>toll" not in page and str(Path(FERRY).parent) not in page

    sim.report(out, tmp_path / "again.html")
    again = (tmp_path / "again.html").read_text(encoding="utf-8")
    assert re.findall("<h[23].*", again) == re.findall("<h[23].*", page)


def test_a_folder_carries_on_with_its_seed_and_refuses_another_review(saved):
    out, first = saved
    notes = []
    watcher = type("Noting", (Watcher,), {"note": lambda _, text: notes.append(text)})()
    again = sim.review(
        FERRY, rules={"knack": 0.2, "reef": True}, out=out, watcher=watcher, **QUICK | {"seed": None}
    )
    assert again.about == first.about and again.rows.equals(first.rows)
    assert notes[0].startswith("The plan for ferry") and any("Carrying on" in note for note in notes)
    with pytest.raises(sim.BadInput, match="holds a different experiment: --set"):
        sim.review(FERRY, out=out, **QUICK)


def test_ctrl_c_keeps_the_parts_that_were_played(tmp_path):
    def note(_, text):
        if text.startswith("Playing: Unclear"):
            raise KeyboardInterrupt

    settings = {"strategies": ["random"], "games": 2000, "out": tmp_path / "out"}
    with pytest.raises(KeyboardInterrupt):
        sim.review(FERRY, watcher=type("Stopping", (Watcher,), {"note": note})(), **settings)
    seed = sim.load(tmp_path / "out/parts/2-players").about["seed"]
    assert sim.review(FERRY, **settings).about["seed"] == seed


def test_the_command_names_its_page_after_the_game(simulate, tmp_path):  # noqa: F811
    done = simulate(
        f"review {FERRY} -s random --players 2 --games 2e4 --set current=0.1 --seed 1 --format json"
    )
    answer = json.loads(done.out)
    assert done.status == 0 and (tmp_path / "ferry-review.html").exists()
    assert answer["concerns"][0]["kind"] == "seats" and answer["concerns"][0]["skill"] == "untested"
    assert answer["players"] == [2] and "A first page is in" in done.err
    assert "still being played" not in (tmp_path / "ferry-review.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("current, is_uneven", [(0, False), (0.02, True)])
def test_seats_that_look_uneven_by_a_narrow_margin_are_played_for_longer(
    monkeypatch, tmp_path, current, is_uneven
):
    table = {"players": 2, "strategies": ["random"], "rules": {"current": current}, "seed": 59}
    short = sim.run(FERRY, games=1000, **table)
    assert [each.level for each in short.findings if each.topic == "seats"] == ["warning"]

    monkeypatch.setattr(ReviewPlan, "games_of_a_run", 1000)
    result = sim.review(FERRY, out=tmp_path, **table)
    assert ("seats" in concerns_of(result)) == is_uneven
    assert [each.about["games"] for each in result.chapters.values() if each.verb == "run"] == [10_000]
    assert sim.review(FERRY, out=tmp_path, **table).about == result.about
    assert list(sim.load(tmp_path).chapters) == list(result.chapters)


def test_the_replays_of_all_parts_share_one_budget(monkeypatch, tmp_path):
    result = sim.review("forest", strategies=["eager"], players=2, games=200, seed=1)

    def sizes():
        result.report(tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        return [len(each) for each in re.findall(r'<script type="application/json">(.*?)</script>', page)]

    whole = sizes()
    monkeypatch.setattr(shipped.import_module("reports.page"), "REVIEW_BUDGET", sum(whole) // 2)
    cut = sizes()
    assert len(cut) == len(whole) > 1 and sum(cut) <= sum(whole) // 2


FRAGILE = """
@kit.strategy
def fragile(state, rules, legal, dice):
    return legal[6 // (3 - state.players)]
"""


def test_a_strategy_that_fails_at_one_table_costs_only_that_part(simulate, tmp_path):  # noqa: F811
    (tmp_path / "bots.py").write_text(f"from sim import kit\n{FRAGILE}")
    done = simulate(f"review {FERRY} -s bots.py:fragile --games 2e4 --seed 1 --out saved --format json")
    saved = sim.load(tmp_path / "saved")
    lost = {finding.subject: finding for finding in saved.findings if finding.topic == "lost"}
    assert done.status == 1 and not json.loads(done.out)["ok"] and "division by zero" in done.err
    assert list(lost) == ["3-players", "audit"] and {"2-players", "moves", "course"} <= {*saved.chapters}
    assert lost["3-players"].level == "broken" and lost["3-players"].invocation.words[1] == "replay"
    assert not any("the seats" in finding.text for finding in saved.findings if finding.topic == "sound")
    assert "“3 players” failed" in (tmp_path / "ferry-review.html").read_text(encoding="utf-8")


def test_a_fault_of_ours_in_one_part_costs_only_that_part(monkeypatch, tmp_path):
    monkeypatch.setattr("sim.reviewing.parts.audit", lambda *_, **__: {}["oops"])
    result = sim.review(FERRY, strategies="random", players=2, games=2000, seed=1)
    assert (result.ok, list(result.chapters)) == (False, ["best-play", "2-players", "moves", "course"])
    assert (result.findings[0].subject, result.findings[0].level) == ("audit", "warning")
    assert "KeyError: 'oops'" in result.findings[0].text

    def undrawable():
        raise sim.GameError("draw_state failed")

    result.chapters["2-players"].recorder = undrawable
    result.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "This review is not complete" in page and "No replays could be saved" in page


def test_small_viewers_leave_their_share_to_the_large():
    assert fair_budget([900, 100, 700, 200], 1300) == 500
    assert fair_budget([900, 100], 1000) >= 900


def test_nobody_is_trained_for_a_game_with_no_choices():
    result = sim.review("chutes", players=2, games=5000, seed=1)
    assert "player" not in result.chapters and result.about["strategies"] == ["perfect", "random"]
    assert "Left out: the learned player, since nobody ever has a choice to make." in result.assumptions
    assert "overshoot" in result.about["concerns"][0]["title"]


def test_a_game_that_good_players_draw_says_so():
    draws = concerns_of(sim.review("tic_tac_toe", strategies="mcts:rollouts=300", games=100, seed=1))["draws"]
    assert (draws["title"], draws["skill"], draws["basis"]) == ("Most games are drawn", "depends", "proved")


def test_a_game_with_a_bug_is_not_played_further(simulate, tmp_path):  # noqa: F811
    (tmp_path / "bug.py").write_text(Path(FERRY).read_text().replace("(berth == 8)", "1 / berth"))
    done = simulate("review bug.py -o page.html")
    assert done.status == 1 and "division by zero" in done.out and "Playing" not in done.err
    assert "Mend the game" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"effort": 1e9}, "--effort must be"),
        ({"effort": 1, "strategies": ["random"]}, "with -s it trains none"),
        ({"precision": 0.1}, "no setting 'precision'"),
        ({"players": 9}, "players"),
        ({"strategies": "random", "scheduler": "no such address"}, "--scheduler"),
    ],
)
def test_bad_input_is_refused_before_any_play(settings, cause):
    with pytest.raises(sim.BadInput, match=cause):
        sim.review(FERRY, **settings)


def test_the_players_fit_the_budget():
    learnt = type(
        "TrainedPlayer", (), {"beaten_by": [], "effort": 1.0, "games": 200_000, "seed": 1, "moves": range(50)}
    )

    def cast(readings, scripted):
        return ReviewPlan(load_game("pig"), range(1, 7), 2, readings, (scripted,), None, learnt)

    assert [cast(0, "hold").strong(players) for players in (2, 6)] == [("learned",), ("learned:effort=0.2",)]
    assert cast(2, "hold").auditors == ("learned",) and cast(9, "hold").auditors == ("hold",)
    assert cast(9, "random").auditors == ("learned:effort=0.34",)
    learnt.beaten_by = ["beside hold, it loses"]
    assert cast(2, "hold").strong(2) == cast(2, "hold").auditors == ("hold",)


def test_a_challenger_that_fails_costs_only_its_own_bout(monkeypatch):
    bout = Ring.bout

    def fail_if_it_searches(ring, name, *rest):
        if name.startswith("mcts"):
            raise sim.GameError("it broke")
        return bout(ring, name, *rest)

    monkeypatch.setattr(Ring, "bout", fail_if_it_searches)
    result = sim.review(FERRY, players=2, effort=0.02, games=1000, seed=1, threads=1)
    (strength,) = (finding for finding in result.findings if finding.topic == "strength")
    assert result.ok and "seems strong" in strength.text and "ended in an error" in strength.text
