"""What kernels print, as data."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from hiprun import _native
from hiprun._errors import Loss


class Record(NamedTuple):
    """One call of printf. Who made it is `None` where that is not known, as in a dump from a GPU."""

    format: str
    args: tuple[Any, ...]
    """Each is an `int`, `float`, `bool` or `str`, or a tuple of them for a vector."""
    text: str
    block: int | None
    thread: int | None
    file: str | None
    line: int | None
    stream: str
    """`stdout` or `stderr`."""


def read_dump(path: str | os.PathLike[str], *, check: bool = True) -> Iterator[Record]:
    """Yields the records of a file that `hiprun --dump` wrote, in memory that does not grow with the file.

    If any were lost or damaged, `Loss` is raised after the last one, unless `check` is false.
    """
    return _records_of(_native.Dump(path), os.fspath(path), check)


def _records_of(dump: _native.Dump, name: str, check: bool) -> Iterator[Record]:
    first_problem = None
    while (batch := dump.read()) is not None:
        records, problem = batch
        first_problem = first_problem or problem
        yield from map(Record._make, records)
    if check and first_problem:
        raise Loss(f"{name}: {first_problem}")
