"""IREE: programs of one dispatch, whose kernel takes the inputs and then the result."""

from __future__ import annotations

import hashlib
import re
from functools import partial
from typing import Any

import numpy as np
from launch import BF16, CACHE, TOOLS, Array, Case, Failure, Launch, Output, call, normal, numbers

COMPILER = TOOLS / "iree-base-compiler/iree/compiler/_mlir_libs/iree-compile"
TARGETS = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
TYPE_NAMES = {np.float32: "f32", np.float16: "f16", BF16: "bf16", np.int8: "i8", np.int32: "i32"}


def tensor(array: Array) -> str:
    return f"tensor<{'x'.join(map(str, array.shape))}x{TYPE_NAMES[array.dtype.type]}>"


def launch(target: str, operation: str, inputs: list[Array], out: Output, suffix: str = "") -> Launch:
    """Compiles a function whose body is `operation` on the inputs, starting from zeros."""
    result = tensor(out.contents())
    names = [f"%input{index}" for index in range(len(inputs))]
    types = [tensor(array) for array in inputs]
    source = f"""
        func.func @main({", ".join(map("{}: {}".format, names, types))}) -> {result} {{
          %zeros = arith.constant dense<{"0" if out.dtype == np.int32 else "0.0"}> : {result}
          %result = {operation} ins({", ".join(names)} : {", ".join(types)})
                    outs(%zeros : {result}) {suffix} -> {result}
          return %result : {result}
        }}"""
    key = source + target + (TOOLS / "iree-base-compiler/.installed").read_text()
    folder = CACHE / f"iree-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    host_code = folder / "host.mlir"
    if not host_code.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "source.mlir").write_text(source)
        options = ["--iree-hal-target-device=hip", f"--iree-rocm-target={target}", "--compile-to=hal"]
        options.append(f"--iree-hal-dump-executable-binaries-to={folder}")
        call(COMPILER, folder / "source.mlir", *options, "-o", host_code)
    grids = re.findall(r"workgroups\(\[%c(\d+), %c(\d+), %c(\d+)\]\)", host_code.read_text())
    if len(grids) != 1:
        raise Failure(f"{host_code} has {len(grids)} dispatches")
    return Launch(next(folder.glob("*.hsaco")), [*inputs, out], tuple(map(int, grids[0])))


def matmul(m: int, n: int, k: int, dtype: Any, result: Any, target: str) -> Launch:
    if dtype == np.int8:
        a = np.random.default_rng(1).integers(-128, 128, (m, k), dtype)
        b = np.random.default_rng(2).integers(-128, 128, (k, n), dtype)
    else:
        a = normal(1, (m, k), dtype)
        b = normal(2, (k, n), dtype)
    # An f16 total is rounded after every few products.
    out = Output(numbers(a) @ numbers(b), result, 1e-2 if result == np.float16 else None)
    return launch(target, "linalg.matmul", [a, b], out)


def convolution(target: str) -> Launch:
    image = normal(3, (1, 18, 18, 32), np.float16)
    filters = normal(4, (3, 3, 32, 64), np.float16)
    windows = np.lib.stride_tricks.sliding_window_view(numbers(image), (3, 3), (1, 2))
    out = Output(np.einsum("nyxcij,ijcf->nyxf", windows, numbers(filters), optimize=True), np.float32)
    return launch(target, "linalg.conv_2d_nhwc_hwcf", [image, filters], out)


CASES = [
    Case("iree/matmul-f16", TARGETS, partial(matmul, 128, 192, 256, np.float16, np.float32)),
    # IREE cannot compile this one for CDNA.
    Case("iree/matmul-f16-total", ["gfx1100", "gfx1201"], partial(matmul, 128, 192, 256, np.float16, np.float16)),
    # This one uses SMFMAC on gfx942. IREE cannot compile it for gfx950.
    Case("iree/matmul-thin", ["gfx942", "gfx1201"], partial(matmul, 8, 512, 512, np.float16, np.float32)),
    Case("iree/matmul-bf16-ragged", TARGETS, partial(matmul, 100, 70, 130, BF16, np.float32)),
    Case("iree/matmul-i8", TARGETS, partial(matmul, 128, 192, 256, np.int8, np.int32)),
    Case("iree/convolution", TARGETS, convolution),
]
