"""Changes to the whole process that several emulations need at once."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


def shared(change: Callable[[], AbstractContextManager[None]]) -> Callable[[], AbstractContextManager[None]]:
    """The first to enter makes the change, and the last to leave undoes it, in whatever order threads do so."""
    lock = threading.Lock()
    undo = ExitStack()
    users = 0

    @functools.wraps(change)
    @contextmanager
    def use() -> Iterator[None]:
        nonlocal users
        with lock:
            if users == 0:
                undo.enter_context(change())
            users += 1
        try:
            yield
        finally:
            with lock:
                users -= 1
                if users == 0:
                    undo.close()

    return use
