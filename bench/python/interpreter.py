"""Five Triton kernels on the emulator and under TRITON_INTERPRET=1, in alternating runs on the same CPU tensors.

Compiling and tuning happen before the timed runs. Every result is compared with NumPy's.
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE, Popen
from typing import NamedTuple

import numpy as np
import torch
import triton

import hiprun.triton

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/python"))
import kernels  # noqa: E402
import reference  # noqa: E402

TARGETS = ("gfx942", "gfx1100")


class Case(NamedTuple):
    title: str
    function: str
    inputs: list[torch.Tensor]
    expected: np.ndarray
    keywords: dict[str, bool] = {}


def cases() -> Iterator[Case]:
    torch.manual_seed(0)
    x, y = torch.randn(2, 1 << 20)
    yield Case("vector add, 2^20", "add", [x, y], (x + y).numpy())
    rows = torch.randn(1823, 781)
    yield Case("softmax, 1823 x 781", "softmax", [rows], reference.softmax(rows.numpy()))
    inputs = [torch.randn(1024, 1024), torch.randn(1024), torch.randn(1024)]
    yield Case("layer norm, 1024 x 1024", "layer_norm", inputs, reference.layer_norm(*map(np.asarray, inputs)))
    a, b = torch.randn(2, 512, 512).half()
    yield Case("f16 matmul, 512 cubed", "matmul", [a, b], a.numpy().astype(float) @ b.numpy())
    inputs = list(torch.randn(3, 4, 512, 64).half())
    expected = reference.attention(*map(np.asarray, inputs), causal=True)
    yield Case("causal attention, 4 x 512 x 64", "attention", inputs, expected, {"causal": True})


def milliseconds(case: Case) -> float:
    out = torch.zeros(case.expected.shape)
    start = time.perf_counter()
    getattr(kernels, case.function)(*case.inputs, out, **case.keywords)
    elapsed = time.perf_counter() - start
    np.testing.assert_allclose(out.numpy(), case.expected, atol=3e-3)
    return 1000 * elapsed


def interpret() -> None:
    """The peer's process: times the case whose title comes on each line of stdin."""
    # The interpreter cannot tune, so it gets the largest tiles, with which it is fastest.
    kernels.matmul_kernel.configs = kernels.matmul_kernel.configs[-1:]
    by_title = {case.title: case for case in cases()}
    for title in sys.stdin:
        print(milliseconds(by_title[title.strip()]), flush=True)


def compare(runs: int) -> None:
    environment = {**os.environ, "TRITON_INTERPRET": "1"}
    with Popen([sys.executable, __file__], env=environment, stdin=PIPE, stdout=PIPE, text=True) as peer:
        print(f"| Kernel | Interpreter, ms | {' | '.join(f'{each}, ms | Times as fast' for each in TARGETS)} |")
        print("|---" * (2 + 2 * len(TARGETS)) + "|")
        for case in cases():
            rounds = []
            for _ in range(runs + 1):
                print(case.title, file=peer.stdin, flush=True)
                times = [float(peer.stdout.readline())]
                for target in TARGETS:
                    with hiprun.triton.emulate(target):
                        times.append(milliseconds(case))
                rounds.append(times)
            theirs, *ours = np.median(rounds[1:], axis=0)
            cells = " | ".join(f"{each:.1f} | {theirs / each:.1f}" for each in ours)
            print(f"| {case.title} | {theirs:.0f} | {cells} |", flush=True)


if triton.knobs.runtime.interpret:
    interpret()
else:
    compare(int(sys.argv[1]))
