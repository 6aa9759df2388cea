"""Runs `@triton.jit` kernels on the emulator, compiled by Triton's own AMD back end. It needs no ROCm and no PyTorch.

with hiprun.triton.emulate("gfx942", sanitize=True):
    add[grid](x, y, out, n, BLOCK=256)    # NumPy arrays, CPU tensors of PyTorch, or hiprun.Array
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal, Unpack

from hiprun import _native
from hiprun._errors import ArgumentError, Error
from hiprun._options import LaunchOptions, defaults
from hiprun.triton import _cuda, _emulation, _versions
from hiprun.triton._emulation import Emulation

__tracebackhide__ = True
__all__ = ["Emulation", "emulate"]


@contextmanager
def emulate(
    target: str | None = None,
    *,
    autotune: Literal["all", "first"] | None = None,
    asserts: bool | None = None,
    cuda: bool = False,
    **options: Unpack[LaunchOptions],
) -> Iterator[Emulation]:
    """Makes an emulated `target`, gfx942 by default, Triton's device within a `with` block or a decorated function.

    `autotune="all"`, the default, runs each configuration once and keeps the one with the fewest instructions.
    `"first"` keeps the first that fits the target, and compiles no other.

    `asserts`, true by default, keeps `tl.device_assert` in the code, which Triton drops unless it is debugging.

    With `cuda`, PyTorch's CPU tensors stand in for those of `device="cuda"`.

    The other keywords, from `LaunchOptions`, apply to every launch. What is left out comes from an enclosing emulation.
    """
    if autotune not in ("all", "first", None):
        raise ArgumentError(f'autotune must be "all" or "first", not {autotune!r}')
    outer = _emulation.innermost()
    emulation = Emulation(
        target or (outer.target if outer else defaults.target) or _native.DEFAULT_TARGET,
        (outer._options if outer else defaults.options).updated(options),
        autotune or (outer._autotune if outer else "all"),
        (outer is None or outer._asserts) if asserts is None else asserts,
    )
    _versions.check()
    try:
        from hiprun.triton import _driver, _hooks

        _hooks.install()
    except (ImportError, AttributeError) as error:
        raise _versions.misfit(str(error)) from error
    if _hooks.is_interpreting():
        raise Error("with TRITON_INTERPRET=1 Triton compiles nothing, so there is nothing to emulate; unset it")
    with ExitStack() as stack:
        stack.enter_context(_emulation.entered(emulation))
        stack.enter_context(_driver.activated())
        if cuda:
            stack.enter_context(_cuda.standing_in())
        yield emulation
