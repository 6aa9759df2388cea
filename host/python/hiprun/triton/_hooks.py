"""What a driver cannot do, done by wrapping five of Triton's methods. Outside an emulation, the wrappers do nothing."""

from __future__ import annotations

import functools
import hashlib
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from triton import knobs
from triton.backends.amd.compiler import HIPBackend
from triton.compiler import ASTSource, CompiledKernel
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction

from hiprun._errors import ArgumentError
from hiprun._host import as_host_array
from hiprun.triton._driver import count_instructions
from hiprun.triton._emulation import Emulation, innermost
from hiprun.triton._launcher import Binary

__tracebackhide__ = True
Method = Callable[..., Any]
# What an emulation replaces in an autotuner.
_TUNER_STATE = ("cache", "cache_results", "do_bench")


class _Tensor(np.ndarray[Any, Any]):
    """A NumPy array with the methods that Triton and its autotuner expect of a tensor."""

    def data_ptr(self) -> int:
        return self.ctypes.data

    def ptr_range(self) -> float:
        """Below 2 GiB, Triton uses instructions whose offsets cannot be negative."""
        if min(self.strides, default=0) < 0:
            return math.inf
        reaches = ((extent - 1) * stride for extent, stride in zip(self.shape, self.strides, strict=True))
        return int(sum(reaches)) + self.itemsize

    def zero_(self) -> None:
        self[...] = 0

    def clone(self) -> Self:
        return self.copy()

    def copy_(self, values: Self) -> None:
        self[...] = values


def _as_tensor(value: Any) -> Any:
    if isinstance(value, tuple):
        items = [_as_tensor(item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if hasattr(value, "data_ptr") or not hasattr(value, "__dlpack__") or (array := as_host_array(value)) is None:
        return value
    if not array.dtype.isnative:
        raise ArgumentError(f"an array of {array.dtype} has the wrong byte order; convert it with .astype()")
    return array.view(_Tensor)


def _with_tensors(args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    return [_as_tensor(value) for value in args], {name: _as_tensor(value) for name, value in keywords.items()}


def _run_kernel(run: Method, kernel: Any, /, *args: Any, **keywords: Any) -> Any:
    if (emulation := innermost()) is None:
        return run(kernel, *args, **keywords)
    if emulation._asserts and kernel.debug is None and "debug" not in keywords and not knobs.runtime.debug:
        # Debugging would also add a check for overflow to each sum and product.
        keywords = {"debug": True, "sanitize_overflow": False, **keywords}
    tensors, keywords = _with_tensors(args, keywords)
    return run(kernel, *tensors, **keywords)


def _run_tuner(run: Method, tuner: Any, /, *args: Any, **keywords: Any) -> Any:
    """An autotuner remembers its choices whatever the device, so it gets a memory for each kind of emulation."""
    state = vars(tuner)
    if (emulation := innermost()) is None:
        if "_hiprun_own" in state:
            for name in _TUNER_STATE:
                state.pop(name, None)
            state.update(state.pop("_hiprun_own"))
        return run(tuner, *args, **keywords)
    state.setdefault("_hiprun_own", {name: state[name] for name in _TUNER_STATE if name in state})
    kind = (emulation.target, emulation._autotune, repr(emulation._options.checkers))
    choices = state.setdefault("_hiprun_choices", {}).setdefault(kind, {})
    state.update(cache=choices, cache_results=False, do_bench=_benchmarker(emulation))
    tensors, keywords = _with_tensors(args, keywords)
    return run(tuner, *tensors, **keywords)


def _benchmarker(emulation: Emulation) -> Method:
    has_found_one = False

    def until_one_fits(launch: Callable[[], object], quantiles: Sequence[float]) -> Any:
        nonlocal has_found_one
        if has_found_one:
            return [math.inf] * len(quantiles)
        costs = count_instructions(launch, quantiles)
        has_found_one = True
        return costs

    return until_one_fits if emulation._autotune == "first" else count_instructions


def _hash_source(hash_of: Method, source: Any, /) -> Any:
    """Triton's cache ignores the file's name, so a report would name the file from which a kernel was copied."""
    key = hash_of(source)
    if innermost() is None:
        return key
    return hashlib.sha256(f"{key} {source.fn.fn.__code__.co_filename!a}".encode()).hexdigest()


def _is_small(is_small: Method, tensor: Any, /) -> Any:
    """Some releases import PyTorch before they look for `ptr_range`."""
    if innermost() is None or "torch" in sys.modules:
        return is_small(tensor)
    return hasattr(tensor, "ptr_range") and tensor.ptr_range() < 1 << 31


def _drop_kernel(drop: Method, kernel: Any, /, binary_type: type = Binary) -> None:
    """Triton would give our module to whichever driver is active by then. This may run when globals are gone."""
    if not isinstance(getattr(kernel, "module", None), binary_type):
        drop(kernel)


def _wrap(owner: type, name: str, wrapper: Method) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(*args: Any, **keywords: Any) -> Any:
        return wrapper(original, *args, **keywords)

    setattr(owner, name, method)


@functools.cache
def install() -> None:
    _wrap(JITFunction, "run", _run_kernel)
    _wrap(Autotuner, "run", _run_tuner)
    _wrap(ASTSource, "hash", _hash_source)
    if hasattr(HIPBackend, "is_within_2gb"):
        # It is static, and only ever called through the class.
        _wrap(HIPBackend, "is_within_2gb", _is_small)
    if hasattr(CompiledKernel, "__del__"):
        _wrap(CompiledKernel, "__del__", _drop_kernel)


def is_interpreting() -> bool:
    return bool(knobs.runtime.interpret)
