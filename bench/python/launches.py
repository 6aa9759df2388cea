"""The time of a small launch, and what 100,000 of them add to the process's memory."""

import mmap
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import hiprun
import hiprun.triton

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/python"))
import kernels  # noqa: E402

LAUNCHES = 100_000
SOURCE = """
__global__ void add(const float *x, const float *y, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = x[i] + y[i];
}
"""


def resident_kib() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE // 1024


def microseconds_each(launch: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        launch()
    return (time.perf_counter() - start) / count * 1e6


def measure(name: str, launch: Callable[[], object], runs: int) -> None:
    microseconds_each(launch, 2000)
    before = resident_kib()
    times = [microseconds_each(launch, LAUNCHES // runs) for _ in range(runs)]
    spread = f"{min(times):.0f} to {max(times):.0f}"
    print(f"| {name} | {statistics.median(times):.0f} ({spread}) | {resident_kib() - before} |", flush=True)


def main(runs: int) -> None:
    module = hiprun.compile(SOURCE)
    host = [np.ones(64, np.float32) for _ in range(3)]
    device = [hiprun.array(each) for each in host]
    print(f"| Adding 64 floats | µs for a launch | KiB added by {LAUNCHES:,} |\n|---|---|---|")
    measure("HIP, NumPy arrays", lambda: module.add[1, 64](*host, 64), runs)
    measure("HIP, `hiprun.array`", lambda: module.add[1, 64](*device, 64), runs)
    with hiprun.triton.emulate():
        measure("Triton, NumPy arrays", lambda: kernels.add_kernel[(1,)](*host, 64, BLOCK=64), runs)
        measure("Triton, `hiprun.array`", lambda: kernels.add_kernel[(1,)](*device, 64, BLOCK=64), runs)
    assert (host[2] == 2).all() and (device[2].numpy() == 2).all()


main(int(sys.argv[1]))
