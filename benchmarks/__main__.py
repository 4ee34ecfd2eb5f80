"""Run the benchmarks, and print each ratio beside its target. Nothing else should be running."""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks import vectors
from benchmarks.timing import Ratio, linking

NOT_AREAS = {"timing", "vectors", "grid_tic_tac_toe", "kuhn_reply", "asking_pig", "leduc", "yahtzee"}


def areas() -> list[str]:
    return sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - NOT_AREAS)


def line(ratio: Ratio) -> str:
    target = (
        f"≥ {ratio.at_least:.3g}" if ratio.at_least else f"≤ {ratio.at_most:.3g}" if ratio.at_most else ""
    )
    figures = " / ".join(f"{each:,.0f}" if each >= 100 else f"{each:.3g}" for each in ratio.sides)
    rounds = ratio.rounds
    spread = f"({min(rounds):.2f}–{max(rounds):.2f} in {len(rounds)})" if len(rounds) > 1 else ""
    verdict = "" if ratio.met else "MISSED"
    return (
        f"{ratio.name:<58} {ratio.value:>8.2f}× {spread:<20} {vectors.in_words()}  "
        f"{target:<7} {verdict:<6} {figures} {ratio.unit}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("area", nargs="*", help=f"any of {', '.join(areas())}; all by default")
    parser.add_argument(
        "--vectors",
        type=int,
        choices=list(vectors.NARROWINGS),
        help="build every side for vectors of so many bits: 256 is AVX2; the processor's widest by default",
    )
    arguments = parser.parse_args()
    chosen = arguments.area or areas()
    for unknown in set(chosen) - set(areas()):
        parser.error(f"there is no benchmark {unknown!r}. Use {', '.join(areas())}")
    if arguments.vectors:
        try:
            vectors.narrow_to(arguments.vectors)
        except ValueError as error:
            parser.error(str(error))
    missed = 0
    for area in chosen:
        with linking(
            False
        ):  # Or a short run would use any linked loop that an earlier one left in the cache.
            for ratio in importlib.import_module(f"benchmarks.{area}").measure():
                print(line(ratio), flush=True)
                missed += not ratio.met
    return 1 if missed else 0


sys.exit(main())
