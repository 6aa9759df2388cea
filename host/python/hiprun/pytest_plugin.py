"""The pytest plugin. A test that asks for the fixture `hiprun_target` runs once for each target of `--hiprun`.

While such a test and its fixtures run, that target and the checkers of `--hiprun-sanitize` are the defaults of
`hiprun.compile`, `hiprun.load` and every launch, and Triton's kernels go to the emulator. Other tests are left alone.
"""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pytest

import hiprun
import hiprun.triton
from hiprun import _native
from hiprun._options import LaunchOptions, Options, changed_defaults
from hiprun.triton._versions import looks_usable

FIXTURE = "hiprun_target"
_TARGETS = pytest.StashKey[list[str]]()
_OPTIONS = pytest.StashKey[LaunchOptions]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("hiprun", "kernels on hiprun's emulated AMD GPU")
    group.addoption(
        "--hiprun",
        metavar="TARGETS",
        help=f"run the tests that use the fixture {FIXTURE} on each of these, as in gfx942,gfx1100",
    )
    group.addoption("--hiprun-sanitize", action="store_true", help="fail on races, unset values and missing barriers")
    group.addoption("--hiprun-checkers", metavar="LIST", help="the same, from race, uninit, barrier, wait and nan")
    group.addoption("--hiprun-timeout", metavar="SECONDS", type=float, help="stop a kernel after so long")
    group.addoption("--hiprun-autotune", choices=["all", "first"], help="which of Triton's configurations to try")
    group.addoption("--hiprun-cuda", action="store_true", help="let PyTorch's CPU tensors stand in for device='cuda'")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "hiprun(**options): defaults for this test's launches, as in sanitize=False")
    listed = (config.getoption("--hiprun") or _native.DEFAULT_TARGET).replace(",", " ").lower().split()
    options: LaunchOptions = {
        "sanitize": config.getoption("--hiprun-checkers") or config.getoption("--hiprun-sanitize"),
        "timeout": config.getoption("--hiprun-timeout"),
    }
    try:
        if not listed:
            raise hiprun.Error("it names no target")
        for target in listed if config.getoption("--hiprun") else ():
            _native.describe_target(target)
        Options(options)
    except hiprun.Error as error:
        raise pytest.UsageError(f"--hiprun: {error}") from None
    config.stash[_TARGETS] = list(dict.fromkeys(listed))
    config.stash[_OPTIONS] = options


def pytest_report_header(config: pytest.Config) -> str | None:
    if not config.getoption("--hiprun"):
        return None
    checks = ", sanitized" if config.stash[_OPTIONS]["sanitize"] else ""
    return f"hiprun: emulating {', '.join(config.stash[_TARGETS])}{checks}"


@pytest.fixture(scope="session")
def hiprun_target(request: pytest.FixtureRequest) -> str:
    """The emulated GPU of this run of the test, such as "gfx942". A fixture that compiles should ask for it too."""
    if not hasattr(request, "param"):
        raise hiprun.Error(f"{FIXTURE} must be an argument of a test function or of one of its fixtures")
    return str(request.param)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if FIXTURE not in metafunc.fixturenames:
        return
    for marker in metafunc.definition.iter_markers("parametrize"):
        names = marker.args[0] if marker.args else marker.kwargs["argnames"]
        if FIXTURE in (names.replace(",", " ").split() if isinstance(names, str) else names):
            return
    metafunc.parametrize(FIXTURE, metafunc.config.stash[_TARGETS], indirect=True, scope="session")


@contextmanager
def _emulating(config: pytest.Config, target: str, options: LaunchOptions) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(changed_defaults(target, config.stash[_OPTIONS] | options))
        cuda = config.getoption("--hiprun-cuda")
        # A Triton that is merely installed, and does not fit, must not fail tests of HIP kernels.
        if cuda or "triton" in sys.modules or looks_usable():
            autotune = config.getoption("--hiprun-autotune")
            stack.enter_context(hiprun.triton.emulate(target, autotune=autotune, cuda=cuda))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    """Modules of Triton kernels often ask for the device as they are imported."""
    config = collector.config
    with ExitStack() as stack:
        if config.getoption("--hiprun") and isinstance(collector, pytest.Module):
            # Each test that asks for the fixture will fail with this error.
            with suppress(hiprun.Error):
                stack.enter_context(_emulating(config, config.stash[_TARGETS][0], {}))
        return (yield)


def _phase(item: pytest.Item) -> Generator[None, Any, Any]:
    callspec = getattr(item, "callspec", None)
    if callspec is None or FIXTURE not in callspec.params:
        return (yield)
    options: Any = {}
    for marker in item.iter_markers("hiprun"):
        options = {**marker.kwargs, **options}
    with _emulating(item.config, callspec.params[FIXTURE], options):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, Any, Any]:
    return (yield from _phase(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    return (yield from _phase(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, Any, Any]:
    return (yield from _phase(item))
