"""Inputs and expected results for triton_kernels.py."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np
import triton.language as tl
import triton_kernels as kernels
from launch import BF16, CACHE, Array, Case, Launch, Output, normal, normalized, numbers, softmax
from make_cases import compile_kernel

TARGETS = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
TYPE_NAMES = {np.float32: "fp32", np.float16: "fp16", BF16: "bf16", np.int32: "i32"}


def launch(target: str, kernel: Any, arguments: list[Array | Output | int], programs: int, **constants: Any) -> Launch:
    described: list[str | int | float] = []
    for argument in arguments:
        if isinstance(argument, int):
            described.append(argument)
        else:
            array = argument.contents() if isinstance(argument, Output) else argument
            described.append(TYPE_NAMES[array.dtype.type])
    compiled = compile_kernel(kernel, described, constants, target)
    CACHE.mkdir(parents=True, exist_ok=True)
    file = CACHE / f"triton-{compiled.hash[:16]}.hsaco"
    file.write_bytes(compiled.asm["hsaco"])
    passed = [np.int32(argument) if isinstance(argument, int) else argument for argument in arguments]
    threads = compiled.metadata.num_warps * compiled.metadata.warp_size
    return Launch(file, [*passed, None, None], (programs,), threads, shared=compiled.metadata.shared)


def row_softmax(target: str) -> Launch:
    x = normal(1, (11, 781))
    return launch(target, kernels.softmax, [x, Output(softmax(numbers(x)), np.float32), *x.shape], 3, BLOCK=1024)


def matmul(target: str) -> Launch:
    m, n, k = 100, 144, 80
    a = normal(2, (m, k), np.float16)
    b = normal(3, (k, n), np.float16)
    product = numbers(a) @ numbers(b)
    out = Output(np.where(product < 0, product / 100, product), np.float16)
    return launch(target, kernels.matmul, [a, b, out, m, n, k], 4, BLOCK=64)


def split_matmul(dtype: Any, target: str) -> Launch:
    a, b = normal(4, (2, 32, 96), dtype)
    return launch(target, kernels.split_matmul, [a, b, Output(numbers(a) @ numbers(b).T, dtype), 96], 3, BLOCK=32)


def philox(seed: int, count: int) -> Array:
    """The first word of Philox-4x32-10 for each counter."""
    low = 0xFFFFFFFF
    words = [np.arange(count, dtype=np.uint64), *np.zeros((3, count), np.uint64)]
    for step in range(10):
        first = words[0] * 0xD2511F53
        second = words[2] * 0xCD9E8D57
        keys = [(seed + step * 0x9E3779B9) & low, step * 0xBB67AE85 & low]
        words = [second >> 32 ^ words[1] ^ keys[0], second & low, first >> 32 ^ words[3] ^ keys[1], first & low]
    return words[0].astype(np.uint32)


def dropout(target: str) -> Launch:
    x = normal(5, 3001)
    seed = 123
    bits = philox(seed, len(x)).view(np.int32)
    is_kept = np.where(bits < 0, ~bits, bits) / 2**31 > 0.25
    return launch(target, kernels.dropout, [x, Output(is_kept * x / 0.75, np.float32), len(x), seed], 3, BLOCK=1024)


def layer_norm(target: str) -> Launch:
    x = normal(6, (40, 1000), np.float16)
    rows = normalized(numbers(x), 1e-5)
    arguments = [x, Output(rows, np.float16), Output(rows.sum(0), np.float32), np.zeros(1, np.int32), x.shape[1]]
    return launch(target, kernels.layer_norm, arguments, len(x), BLOCK=1024)


def functions(target: str) -> Launch:
    x = np.linspace(-1, 1, 256, dtype=np.float32)
    wide = numbers(x)
    rows = [np.arcsin(wide), np.tanh(3 * wide), np.vectorize(math.erf)(2 * wide), np.sin(100 * wide)]
    rows += [1 / (1 + np.exp(-5 * wide)), np.log(wide + 2)]
    return launch(target, kernels.functions, [x, Output(np.array(rows), np.float32)], 1, BLOCK=len(x))


def statistics(target: str) -> Launch:
    x = np.random.default_rng(7).integers(0, 100_000, 256, np.int32)
    results = [np.sort(x), np.cumsum(x), np.bincount(x % 32, minlength=32), np.array([x.argmax()])]
    return launch(target, kernels.statistics, [x, *(Output(each, np.int32) for each in results)], 1, BLOCK=len(x))


def casts(target: str) -> Launch:
    """The values are normal numbers in every format, so only the width of the significand matters."""
    x = normal(8, 1024)
    x = 16 * (x + np.sign(x) / 16)
    fractions, powers = np.frexp(numbers(x))
    roundings = [(np.rint, 4), (np.rint, 3), (np.rint, 8), (np.trunc, 11)]
    rows = [np.ldexp(whole(fractions * 2**bits), powers - bits) for whole, bits in roundings]
    fp8, bf8 = (tl.float8e4b8, tl.float8e5b16) if target == "gfx942" else (tl.float8e4nv, tl.float8e5)
    out = Output(np.array(rows), np.float32, tolerance=0)
    return launch(target, kernels.casts, [x, out], 1, BLOCK=len(x), FP8=fp8, BF8=bf8)


CASES = [
    Case("triton/softmax", TARGETS, row_softmax),
    Case("triton/matmul", TARGETS, matmul),
    Case("triton/split-matmul-f16", TARGETS, partial(split_matmul, np.float16)),
    Case("triton/split-matmul-bf16", TARGETS, partial(split_matmul, BF16)),
    Case("triton/dropout", TARGETS, dropout),
    Case("triton/layer-norm", TARGETS, layer_norm),
    Case("triton/functions", TARGETS, functions),
    Case("triton/statistics", TARGETS, statistics),
    Case("triton/casts", TARGETS, casts),
]
