from pathlib import Path

import pytest

from tests.cli.conftest import simulate  # noqa: F401

PLANTED, MARKET, RELAY = (
    str(Path(__file__).with_name(f"{name}.py")) for name in ("planted", "market", "relay")
)


def warnings_of(result):
    return [each.text for each in result.findings if each.level in ("warning", "broken")]


@pytest.fixture
def page_of(tmp_path):
    def page_of(result):
        result.report(tmp_path / "page.html")
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return page_of
