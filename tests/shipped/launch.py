"""Describes a launch with NumPy arrays, and runs it with the command. An array of uint16 stands for bf16."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
HIPRUN = os.environ["HIPRUN_BIN"]
TOOLS = Path(os.environ["HIPRUN_TOOLS"])
CACHE = Path("target/shipped")
BF16 = np.uint16

# How far a result of each type may be off, as a share of the largest expected value.
TOLERANCES: dict[Any, float] = {np.float32: 2e-5, np.float16: 2e-3, BF16: 1.6e-2}


class Failure(Exception):
    """A tool failed, or a result is wrong."""


def stored(values: Array, dtype: Any) -> Array:
    """Rounds to nearest even."""
    if dtype != BF16:
        return values.astype(dtype)
    bits = values.astype(np.float32).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(BF16)


def numbers(array: Array) -> Array:
    if array.dtype == BF16:
        array = (array.astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float64)


def normal(seed: int, shape: int | tuple[int, ...], dtype: Any = np.float32) -> Array:
    return stored(np.random.default_rng(seed).standard_normal(shape), dtype)


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def normalized(rows: Array, epsilon: float) -> Array:
    return (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + epsilon)


@dataclass
class Output:
    """A buffer that the kernel writes. Integers must be equal unless `tolerance` is given."""

    expected: Array
    dtype: Any
    tolerance: float | None = None
    start: Array | None = None  # zeros by default
    read: Callable[[Array], Array] = numbers  # from the buffer to what `expected` describes

    def contents(self) -> Array:
        return np.zeros(self.expected.shape, self.dtype) if self.start is None else self.start

    def bound(self) -> float:
        share = TOLERANCES.get(self.dtype, 0) if self.tolerance is None else self.tolerance
        return share * float(np.abs(self.expected).max())


Argument = Array | Output | np.generic | None


@dataclass
class Launch:
    file: Path
    arguments: Sequence[Argument]
    grid: tuple[int, ...]
    block: int | None = None  # by default, what the kernel requires
    kernel: str | None = None
    shared: int = 0

    def outputs(self) -> dict[int, Output]:
        return {index: argument for index, argument in enumerate(self.arguments) if isinstance(argument, Output)}


@dataclass
class Case:
    name: str
    targets: Sequence[str]
    make: Callable[[str], Launch]


def call(*command: object) -> str:
    ran = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        raise Failure(f"exit {ran.returncode}: {ran.stderr.strip()[:2000]}")
    return ran.stdout


def spell(argument: Argument, file: Path) -> str:
    """The command's word for an argument. A buffer's bytes go to `file`."""
    if argument is None:
        return "null"
    if isinstance(argument, np.generic):
        return f"bytes={argument.tobytes().hex()}"
    array = argument.contents() if isinstance(argument, Output) else argument
    file.write_bytes(array.tobytes())
    return f"{array.nbytes}xu8=@{file}"


def run(launch: Launch, target: str) -> list[Array]:
    """The values of each output."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(len(launch.arguments))]
        options = ["--device=emu", f"--target={target}", "--timeout=10m", f"--shared={launch.shared}"]
        options.append("--grid=" + ",".join(map(str, launch.grid)))
        if launch.block:
            options.append(f"--block={launch.block}")
        if launch.kernel:
            options.append(f"--kernel={launch.kernel}")
        options += [f"--save={index}={files[index]}.after" for index in launch.outputs()]
        call(HIPRUN, launch.file, *map(spell, launch.arguments, files), *options)
        return [
            output.read(np.fromfile(f"{files[index]}.after", output.dtype)).reshape(output.expected.shape)
            for index, output in launch.outputs().items()
        ]
