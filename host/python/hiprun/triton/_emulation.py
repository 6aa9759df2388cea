"""Which emulation a launch belongs to.

Triton has one driver for the whole process. A thread's launches go to its own innermost emulation. If it has none, as a
worker that was started inside a `with` block, they go to the one that was entered last.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hiprun import _native
from hiprun._errors import ArgumentError, Error
from hiprun._options import Options
from hiprun._report import Report


class Emulation:
    """What `emulate` gives to its `with` block."""

    target: str
    report: Report | None
    """That of the last launch, also if it raised an exception."""

    def __init__(self, target: str, options: Options, autotune: str, asserts: bool) -> None:
        self.target, self._wave_size, self._lds_size = _native.describe_target(target)
        if "generic" in self.target:
            raise ArgumentError(f"Triton compiles for one processor, such as gfx942, and not for {self.target}")
        self.report = None
        self._options = options
        self._autotune = autotune
        self._asserts = asserts

    def __repr__(self) -> str:
        return f"<hiprun.triton.Emulation of {self.target}>"


# Each with the thread that entered it.
_entered: list[tuple[int, Emulation]] = []


def innermost() -> Emulation | None:
    thread = threading.get_ident()
    newest_first = _entered[::-1]
    for owner, emulation in newest_first:
        if owner == thread:
            return emulation
    return newest_first[0][1] if newest_first else None


def current() -> Emulation:
    if (emulation := innermost()) is None:
        raise Error("this kernel was compiled for the emulator; launch it inside `with hiprun.triton.emulate()`")
    return emulation


@contextmanager
def entered(emulation: Emulation) -> Iterator[None]:
    entry = (threading.get_ident(), emulation)
    _entered.append(entry)
    try:
        yield
    finally:
        _entered.remove(entry)
