"""Runs a Python script as it is, with its Triton kernels on the emulator."""

from __future__ import annotations

import argparse
import importlib.util
import runpy
import sys
from contextlib import ExitStack
from pathlib import Path

import hiprun
import hiprun.triton


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m hiprun.triton", description=__doc__)
    parser.add_argument("--target", help="the GPU to emulate (default: gfx942)")
    parser.add_argument("--sanitize", action="store_true", help="look for races, unset values and missing barriers")
    parser.add_argument("--allow", action="append", default=[], metavar="KIND[:FILE[:LINE]]", help="hide such findings")
    parser.add_argument("--autotune", choices=["all", "first"], help="which configurations to try (default: all)")
    parser.add_argument("script", type=Path)
    parser.add_argument("args", nargs=argparse.REMAINDER, help="the script's arguments")
    options = parser.parse_args()
    if not options.script.exists():
        parser.error(f"there is no file {options.script}")

    emulation = hiprun.triton.emulate(
        options.target,
        autotune=options.autotune,
        cuda=importlib.util.find_spec("torch") is not None,
        sanitize=options.sanitize,
        allow=options.allow,
    )
    with ExitStack() as stack:
        try:
            stack.enter_context(emulation)
        except hiprun.Error as error:
            parser.error(str(error))
        sys.argv = [str(options.script), *options.args]
        sys.path[0] = str(options.script.resolve().parent)
        runpy.run_path(str(options.script), run_name="__main__")


if __name__ == "__main__":
    main()
