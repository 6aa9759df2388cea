"""The options of a launch, and the defaults that the pytest plugin sets."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict

from hiprun import _native
from hiprun._errors import ArgumentError

__tracebackhide__ = True


class LaunchOptions(TypedDict, total=False):
    """The keywords that every launch takes."""

    sanitize: bool | str | Iterable[str]
    """Checkers from `race`, `uninit`, `barrier`, `wait` and `nan`. `True` is all but `nan`."""
    allow: str | Iterable[str]
    """Findings to hide, each as `KIND`, `KIND:FILE` or `KIND:FILE:LINE`."""
    profile: bool
    """Whether to count the work of each source line, for `Report.profile`."""
    timeout: float | None
    """The seconds after which the kernel is stopped."""
    check: bool
    """If false, a fault, a timeout, findings or a loss raise nothing, and are only in the report."""
    echo: bool
    """If false, the kernel's output is only in the report, and does not go to `sys.stdout`."""
    stack: int | None
    """Bytes of dynamic stack for each thread. The default is as much as the target allows."""
    printf_buffer: int | None
    """Bytes of the printf buffer. The default has no limit."""
    threads: int | None
    """Host threads. The default is one for each core."""


def whole_number(name: str, value: object, least: int, bits: int) -> int:
    """`value`, if it is an integer of at least `least` that fits in so many bits."""
    try:
        number = operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        raise ArgumentError(f"{name} must be an integer, not {value!r:.60}") from None
    if not least <= number < 1 << bits:
        raise ArgumentError(f"{name} must be from {least} to 2**{bits} - 1, not {number}")
    return number


def _checkers(sanitize: bool | str | Iterable[str] | None) -> list[str] | None:
    if isinstance(sanitize, str):
        return sanitize.split(",") if sanitize else []
    if isinstance(sanitize, Iterable):
        return [str(kind) for kind in sanitize]
    return None if sanitize else []


class Options:
    """Options that have been checked."""

    def __init__(self, given: LaunchOptions) -> None:
        known = LaunchOptions.__annotations__
        if unknown := [name for name in given if name not in known]:
            raise ArgumentError(
                f"`{unknown[0]}` is no option of a launch; they are {', '.join(known)}. "
                "A kernel's own arguments are given by position"
            )

        def size(name: str, value: int | None) -> int | None:
            return None if value is None else whole_number(name, value, 1, 64)

        timeout = given.get("timeout")
        if timeout is not None and not hasattr(timeout, "__float__"):
            raise ArgumentError(f"timeout must be a number of seconds, not {timeout!r:.60}")
        allow = given.get("allow") or ()
        self.checkers = _checkers(given.get("sanitize"))
        self.check = bool(given.get("check", True))
        self.echo = bool(given.get("echo", True))
        allowed = [allow] if isinstance(allow, str) else [str(each) for each in allow]
        self.native = _native.Options(
            self.checkers,
            allowed,
            bool(given.get("profile")),
            timeout,
            size("stack", given.get("stack")),
            size("printf_buffer", given.get("printf_buffer")),
            size("threads", given.get("threads")),
        )
        # As lists, since an iterator can be read only once.
        self._given: LaunchOptions = {**given, "sanitize": self.checkers is None or self.checkers, "allow": allowed}

    def updated(self, more: LaunchOptions) -> Options:
        return Options(self._given | more) if more else self


@dataclass
class Defaults:
    target: str | None
    options: Options


defaults = Defaults(None, Options({}))


@contextmanager
def changed_defaults(target: str, options: LaunchOptions) -> Iterator[None]:
    """They hold for all threads, so that those which a test starts get them too."""
    before = vars(defaults).copy()
    defaults.options = defaults.options.updated(options)
    defaults.target = target
    try:
        yield
    finally:
        vars(defaults).update(before)
