"""Every kind of page, in a real browser."""

import csv
import json
import re
import shlex

import pytest

import sim
from tests.reports import doodle
from tests.reports.conftest import STUDIES, study
from tests.studies.games import LOTTERY

# What is wrong with the layout: a page that scrolls sideways, and chart text that is cut off or collides.
FAULTS = """() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page overflows"] : [];
  for (const svg of document.querySelectorAll(".plot svg")) {
    const frame = svg.getBoundingClientRect(), seen = [];
    for (const text of frame.width ? svg.querySelectorAll("text") : []) {
      const box = text.getBoundingClientRect();
      const outside = [frame.left - box.left, box.right - frame.right, frame.top - box.top];
      if (Math.max(...outside, box.bottom - frame.bottom) > 3) faults.push(`${text.textContent} is cut off`);
      for (const [name, other] of seen) {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        if (across > 1 && down > 0.3 * Math.min(box.height, other.height))
          faults.push(`${text.textContent} hits ${name}`);
      }
      seen.push([text.textContent, box]);
    }
  }
  return faults;
}"""
CHARTS = {
    "run": "seats players length endings lead events",
    "odd names": "seats roles matchups length endings events stalls",
    "one game": "seats length endings lead events",
    "nobody wins": "length endings events stalls",
    "solitaire": "length endings events",
    "replay": "",
    "one point": "seats length endings lead events",
    "one option": "seats seat_gap turns.mean",
    "one ruling": "win.seat1 seat_gap turns.mean stall.games",
    "two options": "first_player_advantage seat_gap turns.mean stall.games",
    "three options": "turns.mean",
    "compare": "effects counts",
    "no change": "effects counts",
    "audit": "effects",
    "no rulings": "",
    "tournament": "ratings overall matrix",
    "lone players": "overall",
    "ladder": "ladder ratings",
    "balance": "targets candidates moves moves-counts moves2 moves2-counts",
    "components": "worth played",
    "where": "seats length endings events",
    "by": "fairness length",
    "moves": "loss use winners",
    "unfold": "curve.score playing histogram.score events waiting deal",
    "each": "effects",
    "playtests": "figures bots",
    "solve": "openings seats scores endings",
    "learn": "strength curve habits",
    "learn alone": "strength curve habits",
    "plans": "marks table mix",
}


def attributes(page, selector, name):
    return page.eval_on_selector_all(
        selector, "(all, name) => all.map(each => each.getAttribute(name))", name
    )


def table_in(page, name):
    rows = f'[data-table="{name}"] tbody tr'
    return page.eval_on_selector_all(
        rows, "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def downloaded(page, name):
    with page.expect_download() as download:
        page.click(f'[data-table="{name}"] .csv')
    return list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))


def chart_text(page, name):
    return " ".join(page.locator(f'[id="part1-{name}"] svg text').all_text_contents())


@pytest.mark.parametrize("name", STUDIES)
def test_each_kind_of_page_is_whole_and_tidy(name, page_of, visit):
    result, page = study(name), visit(page_of(name))
    sentences = [finding.text.replace("`", "") for finding in result.findings]
    assert page.locator(".sentence").all_text_contents() == sentences
    assert [each.removeprefix("part1-") for each in attributes(page, "figure", "id")] == CHARTS[name].split()
    ids = attributes(page, "[id]", "id")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in attributes(page, 'a[href^="#"]', "href")} <= set(ids)
    for each in ("figure table", "figure .csv"):
        assert page.locator(each).count() == len(CHARTS[name].split())
    descriptions = attributes(page, ".plot", "aria-label")
    assert all(re.search(r"\d", each) for each in descriptions)
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    assert not re.search(r"\b(nan|inf)\b|\.\d{9}", " ".join([page.inner_text("body"), *descriptions]), re.I)
    assert f"Playtester {sim.__version__} " in page.inner_text("article")
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FAULTS) == []


def test_the_numbers_are_those_of_the_json(page_of, visit):
    page, result = visit(page_of("run")), study("run")
    metrics = json.loads(result.to_json())["metrics"]
    rows = downloaded(page, "figures")
    exact = {
        row["metric"]: {key: float(row[key]) if row[key] else None for key in ("value", "low", "high")}
        for row in rows
    }
    assert exact == metrics

    def agrees(text, value):
        """To within the last digit that is shown."""
        digits = text.rstrip("%").replace(",", "")
        scaled = value * (100 if text.endswith("%") else 1)
        return abs(float(digits) - scaled) <= 10 ** -len(digits.partition(".")[2])

    for (_, estimate, span), metric in zip(table_in(page, "figures"), metrics.values(), strict=True):
        assert agrees(estimate, metric["value"])
        if " to " in span:
            assert all(map(agrees, span.split(" to "), (metric["low"], metric["high"])))
    for seat, (_, shown, _) in enumerate(table_in(page, "seats")[:3], 1):
        assert agrees(shown, metrics[f"win.seat{seat}"]["value"])
        assert f"Seat {seat} {shown}" in chart_text(page, "seats")
    assert page.inner_text(".tile .label").startswith("Seat 3 wins")  # It is the furthest from fair.
    assert agrees(page.inner_text(".tile b"), metrics["win.seat3"]["value"])
    assert sum(int(row["games"]) for row in downloaded(page, "length")) == 3000
    assert page.text_content(".repeat") == result.command


def test_findings_link_to_their_charts(page_of, visit):
    page = visit(page_of("odd names"))
    links = attributes(page, ".findings .links a:first-child", "href")
    assert links == [f"#part1-{finding.topic}" for finding in study("odd names").findings]
    assert attributes(visit(page_of("three options")), ".findings a", "href") == ["#part1-turns.mean"]


def test_names_appear_as_typed(page_of, visit, tmp_path):
    typed = {"title": "<script>alert('Т')</script>", "author": '"A" & $b^$', "notes": "One\n</p><b>two"}
    study("odd names").report(tmp_path / "odd.html", **typed)
    page = visit(tmp_path / "odd.html")
    assert [page.text_content(each) for each in ("h1", ".author", ".notes")] == list(typed.values())
    assert (page.title(), page.text_content(".summary")) == (typed["title"], doodle.__doc__)
    for role in doodle.ROLES:
        assert role in chart_text(page, "roles") and role in chart_text(page, "matchups")
    assert "<script>$\\frac{$</script>" in chart_text(page, "events")
    assert {row["role"] for row in downloaded(page, "matchups")} == {*doodle.ROLES[:2], "'" + doodle.ROLES[2]}
    assert 'Is "$a_$" <script>первый</script>?' in chart_text(visit(page_of("audit")), "effects")
    assert "<u>Туз</u> $1^$" in chart_text(visit(page_of("components")), "worth")


def test_commands_keep_odd_names_but_no_absolute_path(visit, tmp_path):
    name = '<Колода> $x$ "it\'s".csv'
    decks = [tmp_path / "jo's secret" / draft / name for draft in ("old", "new")]
    for luck, deck in enumerate(decks):
        deck.parent.mkdir(parents=True)
        deck.write_text(f"name,luck,count\nAce,{luck},9\n")
    run = sim.run(doodle.__file__, rules={"cards": decks[0]}, games=50, seed=1)
    run.report(path := tmp_path / "run.html")
    command = shlex.split(visit(path).text_content(".repeat"))
    assert command[2] == "doodle.py" and f"cards={name}" in command

    sweep = sim.sweep(
        doodle.__file__, vary={"cards": list(map(str, decks))}, metrics="end.win", games=50, seed=1
    )
    sim.report([sweep, run], path)
    page = visit(path)
    assert [row["cards"] for row in downloaded(page, "end.win")] == [f"old/{name}", f"new/{name}"]
    for private in ("secret", tmp_path.name, "tests/reports", "tests%2Freports"):
        assert private not in path.read_text()


def test_seconds_per_turn_gives_minutes(visit, tmp_path):
    study("run").report(tmp_path / "run.html", seconds_per_turn=90)
    minutes = round(study("run").metrics.loc["turns.mean", "value"] * 1.5)
    page = visit(tmp_path / "run.html")
    assert f"{minutes} minutes" in page.locator(".tile b").all_text_contents()
    assert f"{minutes} minutes" in chart_text(page, "length")


def test_an_audit_ranks_its_rulings(page_of, visit):
    page = visit(page_of("audit"))
    assert re.search("host .* Matters .* ink .* Not tested", chart_text(page, "effects"))
    assert page.locator(".tile .detail").all_text_contents() == ["host", "", "", "ink"]


def test_saved_folders_make_one_page_with_contents(visit, tmp_path):
    folders = [tmp_path / name for name in "abc"]
    for folder, players in zip(folders, (2, 3, 3), strict=True):
        live = sim.run("pig", players=players, games=200, seed=1, out=folder)
    sim.report(folders, tmp_path / "all.html")
    page = visit(tmp_path / "all.html", viewport={"width": 390, "height": 800})
    titles = ["2 players", "3 players (1)", "3 players (2)"]
    assert (
        page.locator("nav a").all_text_contents() == page.locator("article h2").all_text_contents() == titles
    )
    assert page.evaluate(FAULTS) == []
    live.report(tmp_path / "live.html")
    sim.report(folders[-1], tmp_path / "saved.html")
    assert (tmp_path / "live.html").read_bytes() == (tmp_path / "saved.html").read_bytes()


def test_changed_rules_stand_in_the_headings_and_in_print(visit, tmp_path):
    usual, short = (sim.run("pig", rules={"goal": goal}, games=50, seed=1) for goal in (100, 30))
    sim.report([usual, short, sim.run("pig", games=50, seed=2)], path := tmp_path / "all.html")
    titles = ["2 players, seed 1", "2 players, under goal=30", "2 players, seed 2"]
    assert visit(path).locator("nav a").all_inner_texts() == titles
    for title, heading in [(" \t", "Pig, under goal=30"), ("Draft", "Draft\n\nChanged rules: goal=30")]:
        short.report(path, title=title)
        page = visit(path)
        page.emulate_media(media="print")
        assert heading in page.inner_text("header")


def test_a_chart_of_changes_has_one_unit_which_is_in_its_csv(page_of, visit):
    page = visit(page_of("compare"))
    row = next(each for each in downloaded(page, "counts") if each["metric"] == "turns.mean")
    assert float(row["percent"]) == pytest.approx(100 * float(row["value"]) / float(row["before"]))
    label = re.search(r"Mean length (\S+)%", chart_text(page, "counts"))
    assert float(label[1]) == pytest.approx(float(row["percent"]), abs=0.5)
    assert "turns" not in chart_text(page, "counts")


def test_a_signed_heat_map_has_zero_in_the_middle_of_its_scale():
    key = study("two options").figures()["first_player_advantage"].axes[-1]
    assert sum(key.get_xlim()) == pytest.approx(0)


def test_the_first_screen_explains_itself(visit, tmp_path):
    result = sim.run(LOTTERY, games=500, seed=1)
    result.findings.append(sim.Finding("Give it `moves`.", "unsure", "rules"))
    result.report(path := tmp_path / "run.html")
    page = visit(path)
    assert "The drum stopped" in page.inner_text(".tiles") and "The drum stopped" in page.inner_text(
        ".findings"
    )
    assert page.inner_text(".sentence code") == "moves" and "`" not in page.inner_text("body")


def test_print_keeps_the_charts_and_drops_the_controls(page_of, visit):
    page = visit(page_of("odd names"), viewport={"width": 690, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(FAULTS) == []
    assert page.locator("button:visible, .csv:visible").count() == 0
    assert page.locator(".plot svg:visible").count() == len(CHARTS["odd names"].split())
