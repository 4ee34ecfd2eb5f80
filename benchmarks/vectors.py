"""Building every side of a benchmark for one width of vector, which may be narrower than the processor's.

The width is kept in the environment, so that it reaches each process that a benchmark starts.
"""

import os
import platform
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import llvmlite.binding as llvm

from benchmarks.timing import in_turn

_CHOSEN = "BENCHMARK_VECTORS"


@dataclass(frozen=True)
class Narrowing:
    """What each compiler is told. All of them still tune for this processor."""

    without: tuple[str, ...]  # The beginnings of LLVM's names for the features to leave out.
    c_flags: tuple[str, ...]
    xla_limit: str


NARROWINGS = {
    256: Narrowing(("avx512", "avx10", "evex", "gfni"), ("-mno-avx512f", "-mno-gfni"), "AVX2"),
    128: Narrowing(
        ("avx", "evex", "gfni", "fma", "f16c", "vaes", "vpclmulqdq", "sha512", "sm3", "sm4", "xop"),
        ("-mno-avx", "-mno-gfni"),
        "SSE4_2",
    ),
}


def _features() -> list[str]:
    from sim.compiler.assembly import processor

    return processor.__wrapped__()[1].split(",")


def width() -> int:
    """In bits, of the vectors of whole numbers that games are compiled for."""
    features = _features()
    return 512 if "+avx512f" in features else 256 if "+avx2" in features else 128


def in_words() -> str:
    return f"{width()}-bit" + ("+GFNI" if "+gfni" in _features() else "")


def narrow_to(bits: int) -> None:
    """Raises `ValueError` if this processor cannot do that."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        raise ValueError("only an x86-64 processor has several widths of vector")
    if bits > width():
        raise ValueError(f"this processor's vectors have only {width()} bits")
    narrowing = NARROWINGS[bits]
    features = (f"-{each[1:]}" if each[1:].startswith(narrowing.without) else each for each in _features())
    os.environ |= {
        _CHOSEN: str(bits),
        "NUMBA_CPU_NAME": llvm.get_host_cpu_name(),
        "NUMBA_CPU_FEATURES": ",".join(features),
        "XLA_FLAGS": f"--xla_cpu_max_isa={narrowing.xla_limit}",
    }


def c_builds() -> list[tuple[str, ...]]:
    """The flags that are worth trying. With AVX-512, a C compiler often makes slower code than without."""
    chosen = int(os.environ.get(_CHOSEN, 0))
    targets = [("-march=native", *NARROWINGS[chosen].c_flags) if chosen else ("-march=native",)]
    if width() == 512:
        targets.append(("-march=native", *NARROWINGS[256].c_flags))
    if width() >= 256:
        targets.append(("-march=x86-64-v3",))
    return [(level, *target) for level in ("-O2", "-O3") for target in targets]


def fastest_c(source: Path, folder: Path, rate: Callable[[Path], float], *flags: str) -> Path:
    """Build it in each way, and give the program that has the highest `rate` in a few rounds."""
    compiler, builds = os.environ.get("CC", "cc"), {}
    for number, build in enumerate(c_builds()):
        program = folder / f"{source.stem}{number}"
        subprocess.run([compiler, *build, source, *flags, "-o", program], check=True)
        builds[program] = build
    readings = in_turn(*(partial(rate, program) for program in builds), rounds=3)
    fastest, _ = max(zip(builds, readings, strict=True), key=lambda pair: statistics.median(pair[1]))
    print(f"{source.name} is fastest with {' '.join(builds[fastest])}", flush=True)
    return fastest
