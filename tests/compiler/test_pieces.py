"""Ordinary Python means the same compiled, or is refused with what to write."""

import pytest

from tests.compiler import harness


@pytest.mark.parametrize("path", sorted((harness.HERE / "pieces").glob("*.txt")), ids=lambda path: path.stem)
def test_each_piece_means_what_it_means_in_python(tmp_path, path):
    bench = harness.Bench(tmp_path, *harness.read(path.read_text()))
    assert bool(bench.game.catalog) == (path.stem in ("objects", "classes"))  # The others lie flat.
    complaints = bench.complaints()
    assert not complaints, "\n".join(complaints)
    # LLVM may miscompile a pointer that has been through an integer.
    assert "inttoptr" not in bench.translation.text


def test_the_harness_notices_a_difference(tmp_path):
    top, pieces = harness.read(
        "STEP = 1\n\na + STEP\n1 // (STEP - 1) if a else 0\n1 // (STEP - 2) if a else 0"
    )
    bench = harness.Bench(tmp_path, top, pieces)
    bench.module.STEP = 2
    value, compiled, plain = bench.complaints()
    assert "out is" in value and "only compiled play fails" in compiled and "only Python raises" in plain
