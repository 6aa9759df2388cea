"""Launches a kernel that Triton has compiled."""

from __future__ import annotations

import json
import math
import operator
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from triton.runtime.cache import get_cache_manager
from triton.runtime.jit import TensorWrapper

from hiprun import _native
from hiprun._arguments import NULL
from hiprun._array import Array
from hiprun._errors import ArgumentError, Error
from hiprun._host import HostArray, as_host_array
from hiprun._module import Kernel, dimensions
from hiprun._staging import Passed, Staging
from hiprun.triton import _addresses, _versions
from hiprun.triton._emulation import current

__tracebackhide__ = True
# Those of Triton's metadata that say what a launch needs.
_NEEDS = ("name", "shared", "num_warps", "global_scratch_size", "profile_scratch_size")


@dataclass(frozen=True)
class Binary:
    """What Triton takes for a loaded module and for its function."""

    code: bytes
    target: str


def _as_float32(number: float) -> bytes:
    try:
        return struct.pack("<f", number)
    except OverflowError:
        return struct.pack("<f", math.copysign(math.inf, number))


# As in Triton's own launcher, which cuts a bf16 off and does not round it.
_FLOATS: dict[str, Callable[[float], bytes]] = {
    "fp16": struct.Struct("<e").pack,
    "bf16": lambda number: _as_float32(number)[2:],
    "fp32": _as_float32,
    "f32": _as_float32,
    "fp64": struct.Struct("<d").pack,
}


def _flatten(name: str, kind: Any, value: Any) -> Iterator[tuple[str, str, Any]]:
    """The name, Triton's type and the value of each parameter of the machine code that one argument turns into."""
    if isinstance(kind, tuple):
        for index, (inner_kind, inner) in enumerate(zip(kind, value, strict=True)):
            yield from _flatten(f"{name}[{index}]", inner_kind, inner)
    elif kind.startswith("tensordesc"):
        flags = [value.padding == "nan"]
        flags += [value.round_f32_to_tf32] if hasattr(value, "round_f32_to_tf32") else []
        yield name, "*", value.base
        for number in (*value.shape, *value.strides, *flags, *value.shape, *value.strides):
            yield name, "i", number
    elif kind != "constexpr":
        yield name, kind, value


class Launcher:
    """Triton makes one for each compiled kernel, and calls it for each launch."""

    def __init__(self, source: Any, metadata: Any) -> None:
        self._source = source
        self._metadata = metadata
        self._kernel: Kernel | None = None
        self._makes_pointers = False

    def _load(self, binary: Binary) -> Kernel:
        metadata = self._metadata
        needs = json.dumps({key: getattr(metadata, key, None) for key in _NEEDS})
        native = _native.Module.from_bytes(binary.code, binary.target, needs).kernel(metadata.name)
        ir = get_cache_manager(metadata.hash).get_file(f"{self._source.name[:150]}.ttgir")
        self._makes_pointers = ir is None or b"tt.int_to_ptr" in Path(ir).read_bytes()
        self._kernel = Kernel(native, binary.target)
        return self._kernel

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: object,
        binary: Binary,
        packed_metadata: object,
        launch_metadata: object,
        enter_hook: Callable[[object], object] | None,
        exit_hook: Callable[[object], object] | None,
        *args: object,
    ) -> None:
        if not isinstance(binary, Binary):
            raise _versions.misfit("it calls launchers in another way")
        emulation = current()
        kernel = self._kernel or self._load(binary)
        if enter_hook is not None:
            enter_hook(launch_metadata)
        try:
            # As on a GPU, an empty grid is no error.
            if x and y and z:
                staging = Staging()
                arguments = self._bind(kernel, args, staging)
                grid = dimensions("grid", (x, y, z))
                report = emulation.report = kernel._run(arguments, staging, grid, None, None, emulation._options)
                if emulation._options.check:
                    report.check()
        except Error as error:
            error.add_note(f"in Triton's kernel {self._describe()} on {binary.target}")
            raise
        if exit_hook is not None:
            exit_hook(launch_metadata)

    def _bind(self, kernel: Kernel, args: tuple[object, ...], staging: Staging) -> list[Passed]:
        signature = self._source.signature
        if len(args) != len(signature):
            raise ArgumentError(f"the kernel takes {len(signature)} arguments, but got {len(args)}")
        flat = [
            part
            for (name, kind), value in zip(signature.items(), args, strict=True)
            for part in _flatten(name, kind, value)
        ]
        parameters = kernel._parameters
        if len(flat) != len(parameters):
            raise _versions.misfit(f"the machine code has {len(parameters)} parameters for {len(flat)} values")

        arguments: list[Passed] = [NULL] * len(parameters)
        arrays: list[HostArray] = []
        numbers: list[tuple[int, str, int]] = []
        for index, (name, kind, value) in enumerate(flat):
            label = f"argument `{name}`"
            while isinstance(value, TensorWrapper):
                value = value.base
            try:
                if kind in _FLOATS:
                    arguments[index] = _FLOATS[kind](value)
                elif isinstance(value, Array):
                    arguments[index] = (value._memory, 0, label)
                elif not kind.startswith("*") or isinstance(value, int | np.integer):
                    size = parameters[index].size
                    arguments[index] = (operator.index(value) % (1 << 8 * size)).to_bytes(size, "little")
                    numbers += [(index, label, value)] if size == 8 else []
                elif value is not None:
                    arrays.append(_host_array(value))
                    staging.add_strided(index, label, arrays[-1])
            except (TypeError, OverflowError, struct.error) as error:
                raise ArgumentError(f"{label}, of type {kind}: {error}") from error.__cause__
        if self._makes_pointers:
            _addresses.follow(arrays, numbers, staging)
        return arguments

    def _describe(self) -> str:
        """The kernel with the constants that it was compiled for, which tells an autotuner's configurations apart."""
        constants = getattr(self._source, "constants", {})
        parts = [
            f"{name}={constants[(index,)]}" if (index,) in constants else f"{name}: {kind}"
            for index, (name, kind) in enumerate(self._source.signature.items())
        ]
        return f"{self._metadata.name}({', '.join(parts)}) with num_warps={self._metadata.num_warps}"


def _host_array(value: object) -> HostArray:
    array = as_host_array(value)
    if array is None:
        raise ArgumentError(f"a `{type(value).__name__}` is no array that hiprun can read")
    return array
