"""bitsandbytes: HIP kernels on rocPRIM, launched straight from the libraries that two versions of ROCm built."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from launch import BF16, TOOLS, Array, Case, Launch, Output, normal, numbers, stored

TARGETS = ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201"]
LIBRARIES = {"rocm64": ["gfx90a", "gfx942", "gfx1100", "gfx1201"], "rocm715": TARGETS}
TYPE_NAMES = {np.float32: "float", np.float16: "__half", BF16: "__hip_bfloat16"}

# The levels of the NF4 format, from the QLoRA paper (arXiv 2305.14314), to seven places.
NF4 = np.array(
    [-1, -0.6961928, -0.5250731, -0.3949175, -0.2844414, -0.1847734, -0.0910500, 0]
    + [0.0795803, 0.1609302, 0.2461123, 0.3379152, 0.4407098, 0.5626170, 0.7229568, 1],
    np.float32,
)
EVEN_LEVELS = np.linspace(-1, 1, 256, dtype=np.float32)
I32 = np.int32
F32 = np.float32


def wave_size(target: str) -> int:
    return 64 if target.startswith("gfx9") else 32


def packed(codes: Array) -> Array:
    return (codes[..., 0::2] << 4 | codes[..., 1::2]).astype(np.uint8)


def nearest(levels: Array, values: Array) -> Array:
    return np.abs(values[..., None] - levels).argmin(-1)


def nf4_weights(rows: int, columns: int) -> tuple[Array, Array, Array]:
    """The values, their packed codes, and a scale for each 64."""
    codes = np.random.default_rng(1).integers(0, 16, (rows, columns))
    scales = np.abs(normal(2, (rows, columns // 64)))
    return NF4[codes] * numbers(scales).repeat(64, 1), packed(codes), scales


def quantize(dtype: Any, size: int, bits: int, library: Path, target: str) -> Launch:
    blocks = 6
    x = normal(3, (blocks, size), dtype)
    peaks = np.abs(numbers(x)).max(1, keepdims=True)
    codes = nearest(NF4 if bits == 4 else EVEN_LEVELS, numbers(x) / peaks)
    # A value may be halfway between two of the 256 levels.
    out = Output(packed(codes), np.uint8) if bits == 4 else Output(codes, np.uint8, tolerance=1.5 / 255)
    arguments = [EVEN_LEVELS, x, Output(peaks, F32), out, None, I32(0), np.int64(x.size)]
    if size == 64:
        threads = wave_size(target)
        kernel = f"kQuantizeBlockwiseSmall<{TYPE_NAMES[dtype]}, 64, 2>"
        return Launch(library, arguments, (blocks * 32 // threads,), threads, kernel)
    kernel = f"kQuantizeBlockwise<{TYPE_NAMES[dtype]}, {size}, 4, 0, {2 if bits == 4 else 0}>"
    return Launch(library, arguments, (blocks,), size // 4, kernel)


def dequantize(dtype: Any, library: Path, _target: str) -> Launch:
    values, codes, scales = nf4_weights(7, 320)
    arguments = [None, codes, scales, Output(values, dtype), I32(32), np.int64(values.size)]
    return Launch(library, arguments, (3,), 64, f"kDequantizeBlockwise<{TYPE_NAMES[dtype]}, 512, 64, 8, 2>")


def gemv(dtype: Any, library: Path, target: str) -> Launch:
    n, k = 12, 2048
    values, codes, scales = nf4_weights(n, k)
    x = normal(4, k, dtype)
    out = Output(values @ numbers(x), dtype)
    arguments = [I32(n), I32(1), I32(k), x, codes, scales, NF4, out, I32(n), I32(k // 2), I32(n), I32(64)]
    kernel = f"kgemm_4bit_inference_naive<{TYPE_NAMES[dtype]}, 128, {8 * x.itemsize}>"
    return Launch(library, arguments, (n * wave_size(target) // 128,), 128, kernel)


def gemm(dtype: Any, library: Path, _target: str) -> Launch:
    m, n, k = 3, 12, 2048
    values, codes, scales = nf4_weights(n, k)
    x = normal(5, (m, k), dtype)
    bias = normal(6, n, dtype)
    out = Output(numbers(x) @ values.T + numbers(bias), dtype)
    arguments = [x, codes, scales, None, None, None, out, bias, I32(m), I32(n), I32(k), I32(64), I32(2)]
    return Launch(library, arguments, (n // 4,), 128, f"gemm_4bit_simt<{TYPE_NAMES[dtype]}, {m}>")


def quantize_rows(library: Path, _target: str) -> Launch:
    x = normal(7, (3, 1500), np.float16)
    peaks = np.abs(numbers(x)).max(1, keepdims=True)
    out = Output(numbers(x) * 127 / peaks, np.int8, tolerance=0.501 / 127)
    arguments = [x, out, Output(peaks, F32), F32(0), *map(I32, x.shape)]
    return Launch(library, arguments, (len(x),), 1024, "kInt8VectorQuant<__half, 1024, 0>")


def dequantize_product(library: Path, _target: str) -> Launch:
    rows, columns = 30, 100
    product = np.random.default_rng(8).integers(-50_000, 50_000, (rows, columns), I32)
    row_peaks = normal(9, (rows, 1))
    column_peaks = normal(10, columns)
    bias = normal(11, columns, np.float16)
    out = Output(product * row_peaks * column_peaks / 127**2 + bias, np.float16)
    arguments = [product, row_peaks, column_peaks, out, bias, I32(rows), I32(columns)]
    return Launch(library, arguments, (2,), 512, "kdequant_mm_int32_fp16<4, 512>")


BETAS = (0.9, 0.99)
EPSILON = 1e-8
STEP = 3
RATE = 0.25


def adam_step(weights: Array, gradients: Array, means: Array, squares: Array) -> tuple[Array, Array, Array]:
    """The new weights, means and mean squares."""
    means = BETAS[0] * means + (1 - BETAS[0]) * numbers(gradients)
    squares = BETAS[1] * squares + (1 - BETAS[1]) * numbers(gradients) ** 2
    change = means / (1 - BETAS[0] ** STEP) / (np.sqrt(squares / (1 - BETAS[1] ** STEP)) + EPSILON)
    return numbers(weights) - RATE * change, means, squares


def adam(dtype: Any, library: Path, _target: str) -> Launch:
    count = 5000
    weights, gradients = normal(12, (2, count), dtype)
    means = normal(13, count)
    squares = normal(14, count) ** 2
    starts = [weights, means, squares]
    ends = adam_step(weights, gradients, means, squares)
    outputs = [Output(end, start.dtype.type, start=start) for start, end in zip(starts, ends, strict=True)]
    arguments = [gradients, *outputs, None, *map(F32, [0, 0, *BETAS, 0, 0, EPSILON, 0]), I32(STEP)]
    arguments += [F32(RATE), F32(1), np.bool_(False), I32(count)]
    return Launch(library, arguments, (2,), 1024, f"kOptimizer32bit2State<{TYPE_NAMES[dtype]}, 0>")


def adam_8bit(dtype: Any, library: Path, _target: str) -> Launch:
    """Each block of 256 keeps its means and mean squares as codes, with a scale for each."""
    shape = (4, 256)
    weights, gradients = normal(15, (2, *shape), dtype)
    levels = [EVEN_LEVELS, stored(np.linspace(0, 1, 256), F32)]
    codes = np.random.default_rng(16).integers(1, 256, (2, *shape), np.uint8)
    scale = np.ones((shape[0], 1), F32)
    new_weights, *states = adam_step(weights, gradients, levels[0][codes[0]], levels[1][codes[1]])
    new_codes = []
    new_scales = []
    for state, its_levels, its_codes in zip(states, levels, codes, strict=True):
        peaks = np.abs(state).max(1, keepdims=True)
        new_codes.append(Output(nearest(its_levels, state / peaks), np.uint8, 1.5 / 255, its_codes))
        new_scales.append(Output(peaks, F32, start=scale))
    arguments = [Output(new_weights, dtype, start=weights), gradients, *new_codes, *map(F32, [*BETAS, 0, 0, EPSILON])]
    arguments += [I32(STEP), F32(RATE), *levels, *new_scales, F32(0), F32(1), np.bool_(False), I32(weights.size)]
    kernel = f"kOptimizerStatic8bit2StateBlockwise<{TYPE_NAMES[dtype]}, 0, 256, 1>"
    return Launch(library, arguments, (shape[0],), 256, kernel)


def kinds() -> dict[str, Callable[[Path, str], Launch]]:
    found: dict[str, Callable[[Path, str], Launch]] = {
        "quantize-rows": quantize_rows,
        "dequantize-product": dequantize_product,
    }
    for name, dtype in {"f32": F32, "f16": np.float16, "bf16": BF16}.items():
        found[f"quantize-8bit-{name}"] = partial(quantize, dtype, 4096, 8)
        found[f"quantize-nf4-{name}"] = partial(quantize, dtype, 1024, 4)
        found[f"quantize-nf4-small-{name}"] = partial(quantize, dtype, 64, 4)
        for make in (dequantize, gemv, gemm, adam, adam_8bit):
            found[f"{make.__name__.replace('_', '-')}-{name}"] = partial(make, dtype)
    return found


CASES = [
    Case(
        f"bitsandbytes/{version}/{name}",
        targets,
        partial(make, TOOLS / f"bitsandbytes/bitsandbytes/libbitsandbytes_{version}.so"),
    )
    for version, targets in LIBRARIES.items()
    for name, make in kinds().items()
]
