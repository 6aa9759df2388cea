"""What the benchmarks share: building, timing beside a peer, and printing Markdown.

Environment: RUNS (each benchmark has its own default), HIPRUN_BIN (a release build of this checkout), HIPRUN_TOOLS
(target/tools).
"""

import os
import shlex
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILT = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
TOOLS = ROOT / os.environ.get("HIPRUN_TOOLS", "target/tools")
TARGETS = ["gfx942", "gfx1100"]
WITHOUT_ROCM = "clang-22 -x hip -std=c++17 --cuda-device-only --no-gpu-bundle-output -nogpulib -nogpuinc -O3"

Command = Sequence[object]


def words(text: str) -> list[str]:
    return shlex.split(text)


def output(*command: object) -> bytes:
    """Runs a command in the checkout, and fails if that does."""
    return subprocess.run([str(word) for word in command], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout


def folder(name: str) -> Path:
    path = BUILT / "bench" / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def is_stale(product: Path, *sources: Path) -> bool:
    return not product.exists() or any(source.stat().st_mtime > product.stat().st_mtime for source in sources)


def c_program(source: str, *flags: object) -> Path:
    program = folder("programs") / source.replace("/", "-").removesuffix(".c")
    output("cc", "-O2", "-ffp-contract=off", source, *flags, "-o", program, "-lm")
    return program


def release(package: str) -> Path:
    """Builds a package, and gives the folder that it is in."""
    output("cargo", "build", "--quiet", "--release", "-p", "hiprun", "-p", package)
    return BUILT / "release"


@cache
def hiprun() -> Path:
    return ROOT / (os.environ.get("HIPRUN_BIN") or release("hiprun") / "hiprun")


def emulate(*arguments: object) -> list[object]:
    return [hiprun(), "--quiet", "--device", "emu", *arguments]


def runs(usual: int) -> int:
    return int(os.environ.get("RUNS", usual))


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"error: {what}")


def same_lines(ours: Command, theirs: Command) -> None:
    lines = [sorted(output(*command).splitlines()) for command in (ours, theirs)]
    require(lines[0] == lines[1] != [], f"{ours} and {theirs} do not print the same lines")


@dataclass
class Timing:
    """The runs of one command, in seconds and KiB."""

    walls: Sequence[float]
    cpus: Sequence[float] = ()
    peaks: Sequence[float] = ()

    @property
    def wall(self) -> float:
        return statistics.median(self.walls)

    @property
    def cpu(self) -> float:
        return statistics.median(self.cpus)

    @property
    def memory(self) -> str:
        return f"{max(self.peaks) / 1024:.0f} MiB"

    def __str__(self) -> str:
        """The median, and half of the distance between the quartiles."""
        if len(self.walls) == 1:
            return duration(self.wall)
        first, _, third = statistics.quantiles([*self.walls] * 2, n=4, method="inclusive")
        return f"{duration(self.wall)} ±{(third - first) / 2 / self.wall:.0%}"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{1e3 * seconds:.{1 if seconds < 0.1 else 0}f} ms"


@cache
def measure() -> Path:
    return c_program("bench/measure.c")


def race(count: int, *commands: Command) -> list[Timing]:
    """Runs the commands in turn, `count` times, so that a change in the machine's speed meets them all."""
    rounds = [[output(measure(), 1, *command).split() for command in commands] for _ in range(count)]
    return [
        Timing(*([float(figure) for figure in figures] for figures in zip(*results, strict=True)))
        for results in zip(*rounds, strict=True)
    ]


def ratio(value: float) -> str:
    return f"{value:.{2 if value < 1 else 1}f}"


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def headlines(ratios: dict[str, float]) -> None:
    """Marks figures for the picture, in comments that Markdown does not show."""
    print()
    for label, value in ratios.items():
        print(f"<!-- headline: {label}: {ratio(value)} -->")
