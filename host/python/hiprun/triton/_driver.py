"""The emulator as Triton's driver: what `triton.runtime.driver.active` is during an emulation."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.runtime import driver as drivers

from hiprun import _native
from hiprun.triton import _versions
from hiprun.triton._emulation import current
from hiprun.triton._launcher import Binary, Launcher
from hiprun.triton._sharing import shared

__tracebackhide__ = True


class _Event:
    """For `triton.testing.do_bench`, which then times the emulator."""

    def __init__(self, enable_timing: bool = False) -> None:
        self._seconds = 0.0

    def record(self) -> None:
        self._seconds = time.perf_counter()

    def synchronize(self) -> None:
        """Every launch has ended when it returns."""

    def elapsed_time(self, end: _Event) -> float:
        return 1000 * (end._seconds - self._seconds)


class _DeviceInterface:
    Event = _Event

    def synchronize(self, device: object = None) -> None:
        """Every launch has ended when it returns."""


class _Utils:
    def get_device_properties(self, device: object = None) -> dict[str, object]:
        emulation = current()
        return {
            "arch": emulation.target,
            "warpSize": emulation._wave_size,
            "max_shared_mem": emulation._lds_size,
            "max_num_regs": _native.REGISTERS,
            "multiprocessor_count": _native.COMPUTE_UNITS,
            "max_threads_per_sm": _native.THREADS_PER_UNIT,
            "sm_clock_rate": _native.CLOCK,
            "mem_clock_rate": _native.CLOCK,
            "mem_bus_width": _native.BUS_WIDTH,
            "cooperativeLaunch": 1,
        }

    def load_binary(self, name: str, code: bytes, shared: int, device: int) -> tuple[Binary, Binary, int, int, int]:
        """Gives the module, the function, its registers, its spilled words and its largest block."""
        binary = Binary(code, current().target)
        facts = _native.Module.from_bytes(code, binary.target, None).kernel(name).facts
        return binary, binary, facts["vgprs"], facts["scratch"] // 4, facts["max_block"]


def count_instructions(launch: Callable[[], object], quantiles: Sequence[float] | None = None, **_: object) -> Any:
    """Stands in for timing, which would tune for the emulator and differ from run to run."""
    emulation = current()
    emulation.report = None
    launch()
    report = current().report
    cost = float(report.wave_instructions if report else 0)
    return [cost] * len(quantiles) if quantiles else cost


class Driver:
    launcher_cls = Launcher
    utils = _Utils()

    def is_active(self) -> bool:
        return True

    def get_current_target(self) -> Any:
        emulation = current()
        return GPUTarget("hip", emulation.target, emulation._wave_size)

    def get_current_device(self) -> int:
        """Triton keeps compiled kernels by device, so each target needs a number that no real GPU has."""
        return int.from_bytes(current().target.removeprefix("gfx").encode())

    def set_current_device(self, device: object) -> None:
        """The emulation decides."""

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def get_benchmarker(self) -> Callable[..., Any]:
        return count_instructions

    def get_device_interface(self) -> _DeviceInterface:
        return _DeviceInterface()

    def get_empty_cache_for_benchmark(self) -> None:
        """There is no cache."""

    def clear_cache(self, cache: None) -> None:
        """There is no cache."""

    def map_python_to_cpp_type(self, name: str) -> Any:
        return ty_to_cpp(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(str(_versions.misfit(f"the emulator's driver has no `{name}`")))


@shared
@contextmanager
def activated() -> Iterator[None]:
    # Asking for the active driver would look for a GPU, and fail.
    before = vars(drivers).copy()
    drivers.set_active(Driver())
    try:
        yield
    finally:
        vars(drivers).update(before)
