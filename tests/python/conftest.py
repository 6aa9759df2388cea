from collections.abc import Callable
from pathlib import Path

import pytest

import hiprun

pytest_plugins = ["pytester"]


@pytest.fixture(scope="session")
def source() -> Path:
    return Path(__file__).with_name("kernels.hip")


@pytest.fixture(scope="session")
def module(source: Path) -> hiprun.Module:
    return hiprun.compile(source, target="gfx942")


@pytest.fixture(scope="session")
def line_of() -> Callable[[object, str], int]:
    """The number of the line of a file that ends in the comment `line of WHAT`."""

    def find(file: object, what: str) -> int:
        lines = Path(str(file)).read_text().splitlines()
        (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(f" line of {what}")]
        return number

    return find
