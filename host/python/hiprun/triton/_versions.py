"""Which releases of Triton fit. Its driver interface is no stable one."""

from __future__ import annotations

import functools
import os
import re

from hiprun._errors import Error

__tracebackhide__ = True
# Earlier ones link with ROCm's own linker.
OLDEST = (3, 5)
TRIED = "3.5 to 3.9"


def _is_too_old(version: str) -> bool:
    return tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST


@functools.cache
def looks_usable() -> bool:
    """Whether a Triton is installed that `emulate` should take. It is not imported."""
    from importlib import metadata

    installed = next(iter(metadata.distributions(name="triton")), None)
    return installed is not None and not _is_too_old(installed.version) and not os.environ.get("TRITON_INTERPRET")


def check() -> None:
    """A release that is newer than those tried is refused only where it is seen not to fit."""
    try:
        import triton
    except ImportError as error:
        raise Error(f"cannot import Triton: {error}\ninstall it with `pip install triton`") from error
    if _is_too_old(getattr(triton, "__version__", "")):
        raise misfit("it is too old")


def misfit(reason: str) -> Error:
    import triton

    version = getattr(triton, "__version__", "of unknown version")
    return Error(f"hiprun cannot drive Triton {version}: {reason}\nit was tried with Triton {TRIED}")
