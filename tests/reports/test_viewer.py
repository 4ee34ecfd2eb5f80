"""Stepping through recorded games."""

import pytest

import sim
from tests.reports import doodle
from tests.reports.conftest import study

LIMIT = 1_500_000


def test_buttons_slider_and_keys_step_through_a_game_shown_as_text(page_of, visit):
    page = visit(page_of("run"))
    typical, longest = study("run").replays

    def shows(replay, place):
        frame = replay["frames"][place]
        assert page.text_content(".caption").startswith(frame["caption"])
        assert page.inner_text(".state") == frame["text"]
        assert int(page.input_value("input")) == place % len(replay["frames"])

    for step, place in [("back", 0), ("next", 1), ("next", 2), ("last", -1), ("next", -1), ("first", 0)]:
        page.click(f"[data-step={step}]")
        shows(typical, place)
    page.fill("input", "9")
    for key, place in [("ArrowRight", 10), ("ArrowLeft", 9), ("End", -1)]:
        page.keyboard.press(key)
        shows(typical, place)
    assert page.text_content(".caption").endswith(typical["ending"])

    page.get_by_role("button", name="The longest game").click()
    page.click(".replay h3")  # The arrows work without the focus, too.
    page.keyboard.press("ArrowRight")
    shows(longest, 1)
    assert page.text_content(".viewer .command") == longest["command"]
    assert not page.is_visible(".picture")


def test_a_finding_opens_the_game_with_its_rare_ending(page_of, visit):
    page = visit(page_of("odd names"))
    page.get_by_role("link", name="Watch it").click()
    assert page.text_content("[aria-pressed=true]") == "A deadlocked game"
    assert page.text_content(".ending").startswith("Deadlock")


def test_what_a_game_draws_stays_data(page_of, visit):
    page = visit(page_of("odd names"))
    assert page.get_attribute(".picture circle", "cx") == "20"
    page.click("[data-step=next]")
    assert page.get_attribute(".picture circle", "cx") == "30"
    assert page.get_attribute(".picture circle", "fill") == "tomato"
    assert page.text_content(".picture text") == doodle.SCRIPT
    assert doodle.SCRIPT in page.text_content(".caption")
    rect = page.eval_on_selector(".picture rect", "rect => rect.outerHTML")
    assert rect == '<rect x="30" y="80" width="20" height="10" fill="grey" stroke="grey"></rect>'
    assert page.locator("img, .picture polyline").count() == 0


def test_a_page_without_scripts_still_shows_the_set_up(page_of, visit):
    page = visit(page_of("odd names"), java_script_enabled=False)
    assert page.is_visible(".picture circle")
    assert not page.is_visible("[data-step=next]")


def test_games_too_large_for_the_page_lose_their_middles(visit, tmp_path):
    result = sim.run(doodle.__file__, rules={"length": 150, "dots": 300}, games=10, seed=1)
    result.report(path := tmp_path / "large.html")
    assert path.stat().st_size < LIMIT
    page, frames = visit(path), result.replays[0]["frames"]
    left_out = len(frames) - 1 - int(page.get_attribute("input", "max"))
    assert 0 < left_out < len(frames) - 20
    assert page.text_content(".skipped").startswith(f"{left_out} moves")
    jumps = page.evaluate(
        """steps => Array.from({ length: steps }, () => {
            document.querySelector("[data-step=next]").click();
            return document.querySelector(".gap").textContent;
        })""",
        len(frames) - left_out - 1,
    )
    assert list(filter(None, jumps)) == [f"{left_out} moves are left out here."]
    assert page.text_content(".turn") == f"Turn {frames[-1]['turn']} of {frames[-1]['turn']}."
    assert page.locator(".picture circle").count() == 301


def test_two_readings_open_side_by_side_where_they_part_and_keep_their_place(visit, tmp_path):
    result = sim.audit("bejeweled", players=4, games=100, seed=7)
    result.report(path := tmp_path / "audit.html")
    page = visit(path, viewport={"width": 390, "height": 800})

    def pictures():
        return page.eval_on_selector_all(".picture", "all => all.map(each => each.innerHTML)")

    titles, links = page.locator(".games button").all_inner_texts(), page.locator(".findings [data-game]")
    assert len(set(titles)) == len(titles) == links.count() > 2
    page.get_by_role("button", name="crossing: each_line or whole_shape").click()
    assert page.locator(".reading").all_inner_texts() == [
        "With crossing=each_line",
        "With crossing=whole_shape",
    ]
    assert page.inner_text(".parting") == "The two games part here." and len(set(pictures())) == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.click("[data-step=back]")
    place, (left, right) = page.input_value("input"), pictures()
    assert left == right and page.inner_text(".parting") == "They are alike so far."
    page.locator(".games button").first.click()
    page.get_by_role("button", name="crossing: each_line or whole_shape").click()
    assert page.input_value("input") == place


def test_what_is_new_is_picked_out_in_a_game_that_marks_nothing(visit, tmp_path):
    sim.replay("connect_four", seed=1, index=0).report(path := tmp_path / "replay.html")
    page = visit(path)
    for _ in range(3):
        page.click("[data-step=next]")
        assert page.locator(".picture circle.new").count() == 1
    sim.replay("tic_tac_toe", seed=1, index=0).report(path := tmp_path / "text.html")
    page = visit(path)
    page.click("[data-step=next]")
    assert page.locator(".state mark").all_inner_texts() == ["X"]


@pytest.mark.parametrize(("game", "players"), [("bejeweled", 4), ("forest", 6)])
def test_the_shipped_games_are_drawn_as_pictures(game, players, visit, tmp_path):
    result = sim.run(game, players=players, games=2000, seed=7)
    result.report(path := tmp_path / "run.html")
    assert path.stat().st_size < LIMIT
    page = visit(path, viewport={"width": 390, "height": 800})
    page.click("[data-step=last]")
    assert page.locator(".picture > *").count() == len(result.replays[0]["frames"][-1]["picture"]["shapes"])
    assert page.locator('.picture [fill="grey"], .picture g').count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert ("deck is assumed" in page.inner_text(".assumptions")) == (game == "forest")


def test_a_game_with_no_display_is_shown_as_a_table_of_its_seats(visit, tmp_path):
    result = sim.replay("spies", seed=7, index=0)
    result.report(path := tmp_path / "spies.html")
    page = visit(path, viewport={"width": 390, "height": 800})
    page.click("[data-step=next]")
    seat = int(page.text_content(".caption").rpartition("send seat ")[2])
    assert page.locator(".fields thead th").all_inner_texts() == ["", *(f"Seat {one}" for one in range(1, 6))]
    assert page.locator(".fields tbody tr").first.all_inner_texts()[0].count("spy") == 2
    assert page.eval_on_selector_all(".fields .new", "all => all.map(cell => cell.cellIndex)") == [seat]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
