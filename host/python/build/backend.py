"""The build backend: maturin, after building the command and its runtime.

maturin builds an extension module or programs, and not both. What lies in its data folder under `scripts` is installed
to the environment's `bin`, where the command finds the runtime beside it.
"""

from __future__ import annotations

import functools
import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import maturin

DATA = Path("built-by-pip.data")


def build_programs() -> list[str]:
    # Both packages, so that Cargo picks the same features as for the extension module, and builds nothing twice.
    command = ["cargo", "build", "--release", "--locked", "--bins", "-p", "hiprun", "-p", "hiprun-python"]
    built = subprocess.run([*command, "--message-format=json-render-diagnostics"], check=True, stdout=subprocess.PIPE)
    messages = map(json.loads, built.stdout.splitlines())
    return [message["executable"] for message in messages if message.get("executable")]


def with_data(hook: Callable[..., Any], programs: Callable[[], list[str]]) -> Callable[..., Any]:
    @functools.wraps(hook)
    def wrapper(*args: Any, **keywords: Any) -> Any:
        scripts = DATA / "scripts"
        scripts.mkdir(parents=True, exist_ok=True)
        try:
            for program in programs():
                shutil.copy(program, scripts)
            return hook(*args, **keywords)
        finally:
            shutil.rmtree(DATA)

    return wrapper


build_wheel = with_data(maturin.build_wheel, build_programs)
build_editable = with_data(maturin.build_editable, build_programs)
prepare_metadata_for_build_wheel = with_data(maturin.prepare_metadata_for_build_wheel, list)
prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel
