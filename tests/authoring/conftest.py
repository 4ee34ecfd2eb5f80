from pathlib import Path

import pytest

from tests.cli.conftest import simulate  # noqa: F401  (a fixture)


@pytest.fixture
def faulty(tmp_path):
    """Write the game of faulty.py with one of its faults, and perhaps other changes."""

    def faulty(fault="none", *changes):
        text = Path(__file__).with_name("faulty.py").read_text()
        for old, new in [('FAULT = "none"', f"FAULT = {fault!r}"), *changes]:
            assert old in text
            text = text.replace(old, new)
        (path := tmp_path / "bids.py").write_text(text)
        return path

    return faulty
