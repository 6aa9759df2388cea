"""The exceptions. The extension module raises some of them by name."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hiprun._report import Finding, Report


class Error(Exception):
    """hiprun could not do something, or a launch is not to be trusted. It is the base of the others."""

    __module__ = "hiprun"


class ArgumentError(Error, TypeError, ValueError):
    """An argument, an option or a launch's shape does not fit."""

    __module__ = "hiprun"


class NotFound(Error, AttributeError, LookupError):
    """The module has no kernel or variable of that name."""

    __module__ = "hiprun"


class CompileError(Error):
    """Source could not be compiled. The message has the compiler's."""

    __module__ = "hiprun"


class Fault(Error):
    """The kernel stopped. `str()` is the report that the command would give."""

    __module__ = "hiprun"

    kind: str
    """`out_of_bounds`, `stack_overflow`, `bad_call`, `trap` or `deadlock`."""
    message: str
    """The report's first line, without the kind."""
    file: str | None
    line: int | None
    block: int | None
    """The flat index of the block in the grid."""
    thread: int | None
    """The flat index of the thread in its block."""
    report: Report


class Findings(Error):
    """The kernel ended, but the checkers of `sanitize` found something."""

    __module__ = "hiprun"

    findings: list[Finding]
    report: Report


class Timeout(Error):
    """The kernel was stopped at its time limit. The message says where its waves were."""

    __module__ = "hiprun"

    report: Report


class Loss(Error):
    """Output was lost or is damaged."""

    __module__ = "hiprun"

    report: Report
    """Only a launch sets it."""
