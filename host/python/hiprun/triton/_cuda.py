"""Lets code that was written for `device="cuda"` run on PyTorch's CPU tensors.

It covers what wrappers of Triton kernels commonly do: making tensors, moving them, asserting `is_cuda`, and asking
`torch.cuda` about the device. A tensor's `.device` is still the CPU, and there are no streams or graphs.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any

from hiprun import _native
from hiprun._errors import Error
from hiprun.triton._emulation import current
from hiprun.triton._sharing import shared

# Those of `torch`, and of its tensors, that take a device.
_FUNCTIONS = """
    arange as_tensor asarray empty empty_like empty_strided eye full full_like linspace logspace normal ones ones_like
    rand rand_like randint randint_like randn randn_like randperm tensor tril_indices triu_indices zeros zeros_like
"""
_METHODS = "new_empty new_empty_strided new_full new_ones new_tensor new_zeros to"


def _on_cpu(torch: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    def replace(value: object) -> object:
        is_gpu = isinstance(value, str | torch.device) and str(value).partition(":")[0] == "cuda"
        return "cpu" if is_gpu else value

    @functools.wraps(function)
    def wrapper(*args: Any, **keywords: Any) -> Any:
        if "device" in keywords:
            keywords["device"] = "cpu" if isinstance(keywords["device"], int) else replace(keywords["device"])
        return function(*map(replace, args), **keywords)

    return wrapper


def _properties(device: object = None) -> SimpleNamespace:
    emulation = current()
    return SimpleNamespace(
        name="hiprun emulator",
        gcnArchName=emulation.target,
        major=int(emulation.target[3:-2]),
        minor=int(emulation.target[-2], 16),
        multi_processor_count=_native.COMPUTE_UNITS,
        max_threads_per_multi_processor=_native.THREADS_PER_UNIT,
        regs_per_multiprocessor=_native.REGISTERS,
        shared_memory_per_block=emulation._lds_size,
        warp_size=emulation._wave_size,
    )


_DEVICE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "is_available": lambda: True,
    "is_bf16_supported": lambda including_emulation=True: True,
    "is_current_stream_capturing": lambda: False,
    "device_count": lambda: 1,
    "current_device": lambda: 0,
    "set_device": lambda device: None,
    "device": lambda device: nullcontext(),
    "synchronize": lambda device=None: None,
    "get_device_properties": _properties,
    "get_device_name": lambda device=None: _properties().name,
    "get_device_capability": lambda device=None: (_properties().major, _properties().minor),
}


@shared
@contextmanager
def standing_in() -> Iterator[None]:
    from unittest import mock

    try:
        import torch
    except ImportError as error:
        raise Error(f"standing in for `cuda` needs PyTorch: {error}") from error
    changes = [
        *((torch, name, _on_cpu(torch, getattr(torch, name))) for name in _FUNCTIONS.split()),
        *((torch.Tensor, name, _on_cpu(torch, getattr(torch.Tensor, name))) for name in _METHODS.split()),
        *((torch.cuda, name, function) for name, function in _DEVICE_FUNCTIONS.items()),
        (torch.Tensor, "cuda", lambda tensor, *args, **keywords: tensor),
        (torch.Tensor, "is_cuda", property(lambda tensor: True)),
    ]
    with ExitStack() as stack:
        for owner, name, replacement in changes:
            stack.enter_context(mock.patch.object(owner, name, replacement))
        yield
