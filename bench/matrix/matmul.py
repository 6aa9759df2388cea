"""matmul.py HIPRUN RUNS FOLDER: see `run`. hiprun is timed as a whole process, and NumPy as one call."""

from __future__ import annotations

import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import Timing, headlines, ratio, row, table
from make_cases import Case, encode, exact_values, matmul, write_case

SIZE = 1024
TARGETS = ["gfx942", "gfx950", "gfx1100", "gfx1201"]
# The side of a block's tile, and its step along k.
TILES = [(64, 64), (128, 32)]
# NumPy's threads spin for a while after a call, and would take cores from what runs next.
SETTLING_SECONDS = 0.15


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(hiprun: Path, runs: int, out: Path) -> None:
    a, b = (exact_values(np.random.default_rng(seed), "fp16", (SIZE, SIZE)).astype(np.float32) for seed in (1, 2))
    product = a @ b
    inputs = [encode(a, "fp16"), encode(b, "fp16")]
    table("Target", "Tile", "NumPy", "`-j 1`", "All cores", "NumPy / all cores")
    best = dict.fromkeys(TARGETS, 0.0)
    for target in TARGETS:
        for side, step in TILES:
            constants: dict[str, int | str] = {"ROWS": side, "BLOCK": side, "STEP": step, "PRECISION": "ieee"}
            case = Case(matmul, inputs, encode(product, "fp32"), [SIZE, SIZE], constants, (SIZE // side, SIZE // side))
            folder = out / f"{target}-{side}"
            checked = [str(hiprun), *shlex.split(write_case(case, target, 0, folder))[1:], "--quiet"]
            run = partial(subprocess.run, cwd=folder, check=True)
            run(checked)
            unchecked = [*checked[: checked.index("--expect")], "--quiet"]
            rounds = []
            for _ in range(runs):
                numpy = min(seconds(partial(np.matmul, a, b, out=product)) for _ in range(2))
                time.sleep(SETTLING_SECONDS)
                rounds.append([numpy, seconds(partial(run, [*unchecked, "-j1"])), seconds(partial(run, unchecked))])
            theirs, one, every = map(Timing, zip(*rounds, strict=True))
            best[target] = max(best[target], theirs.wall / every.wall)
            row(target, f"{side} x {side} x {step}", theirs, one, every, ratio(theirs.wall / every.wall))
    headlines({"Triton's f16 matmul, against NumPy on all cores": best["gfx942"]})


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]), Path(sys.argv[3]))
