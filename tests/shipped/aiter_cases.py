"""AMD's aiter: kernels that were written in assembly. Each of their arguments has a slot of 16 bytes."""

from __future__ import annotations

import json
from functools import partial

import numpy as np
from launch import BF16, HIPRUN, TOOLS, Argument, Array, Case, Launch, Output
from launch import call, normal, normalized, numbers, softmax
from make_cases import encode, exact_values

SLOT = 16
HEAD = 128
BOTH = ["gfx942", "gfx950"]


def launch(target: str, name: str, slots: list[Argument | int | float], grid: tuple[int, ...]) -> Launch:
    """The metadata lists the padding as arguments too. It gets zeros, and so do the slots that are left out."""
    file = TOOLS / "amd-aiter/aiter_meta/hsa" / target / f"{name}.co"
    [kernel] = json.loads(call(HIPRUN, "inspect", "--json", file))["objects"][0]["kernels"]
    arguments: list[Argument] = []
    for parameter in kernel["args"]:
        index, within = divmod(parameter["offset"], SLOT)
        value = slots[index] if within == 0 and index < len(slots) else None
        if isinstance(value, int):
            value = np.array(value, f"u{parameter['size']}")[()]
        elif isinstance(value, float):
            value = np.float32(value)
        elif value is None and parameter["kind"] == "by_value":
            value = np.void(parameter["size"])
        arguments.append(value)
    return Launch(file, arguments, grid)


def tiled(weights: Array, rows: int) -> Array:
    """Weights as the kernels want them: tiles of `rows` rows by 16 bytes, each in one piece."""
    return weights.view(np.uint8).reshape(len(weights) // rows, rows, -1, 16).transpose(0, 2, 1, 3)


def bf16_gemm(rows: int, splits: int, target: str) -> Launch:
    m, n, k = 2 * rows - 5, 128, 512
    a = normal(1, (m, k), BF16)
    b = normal(2, (n, k), BF16)
    out = Output(numbers(a) @ numbers(b).T, np.float32)
    slots = [out, None, a, b, 1.0, 0.0, 0, 0, 4 * n, 0, 2 * k, 0, 2 * k, 0, m, n, k, splits]
    return launch(target, f"bf16gemm/bf16gemm_outf32_tn_{rows}x64_pf3", slots, (n // 64, 2, splits))


def int8_gemm(rows: int, target: str) -> Launch:
    m, n, k = rows + 40, 256, 512
    random = np.random.default_rng(3)
    a = random.integers(-128, 128, (m, k), np.int8)
    b = random.integers(-128, 128, (n, k), np.int8)
    a_scales = normal(4, (m, 1)) / 256
    b_scales = normal(5, n) / 256
    bias = normal(6, n)
    out = Output(numbers(a) @ numbers(b).T * a_scales * b_scales + bias, BF16)
    slots = [out, a, tiled(b, 32), a_scales, b_scales, bias, m, n, k, k, k, 2 * n, 1]
    return launch(target, f"i8gemm/I8gemm_bf16_perTokenI8_BpreShuffle_{rows}x128", slots, (n // 128, 2))


def fp4_operand(seed: int, rows: int, k: int) -> tuple[Array, Array, Array]:
    """Its values, its packed codes, and its scales in the kernels' order."""
    random = np.random.default_rng(seed)
    values = exact_values(random, "fp4", (rows, k))
    codes = encode(values, "fp4").data
    powers = random.integers(-2, 3, (-(-rows // 256) * 256, k // 32))
    scales = (powers + 127).astype(np.uint8).reshape(-1, 2, 16, k // 256, 2, 4).transpose(0, 3, 5, 2, 4, 1)
    return values * np.repeat(2.0 ** powers[:rows], 32, axis=1), codes[:, 0::2] | codes[:, 1::2] << 4, scales


def fp4_gemm(m: int, n: int, is_tiled: bool, target: str) -> Launch:
    k = 1024
    a_values, a, a_scales = fp4_operand(7, m, k)
    b_values, b, b_scales = fp4_operand(8, n, k)
    out = Output(a_values @ b_values.T, BF16)
    slots = [out, None, a, tiled(b, 16) if is_tiled else b, 1.0, 0.0, 0, 0, n, 0, k, 0, k, 0, m, n, k]
    slots += [a_scales, b_scales, k // 32, 0, k // 32, 0, 0]
    name = f"f4gemm/f4gemm_bf16_per1x32Fp4_{'' if is_tiled else 'no'}BpreShuffle_{m}x{n}"
    return launch(target, name, slots, (1,))


def fp8_gemm(m: int, target: str) -> Launch:
    """Each 128 values of a row of A have a scale, and each 128 by 128 of B."""
    n, k = 256, 512
    random = np.random.default_rng(9)
    a = exact_values(random, "fp8e4nv", (m, k))
    b = exact_values(random, "fp8e4nv", (n, k))
    a_scales = normal(10, (k // 128, m))
    b_scales = normal(11, (n // 128, k // 128))
    out = Output(a * a_scales.T.repeat(128, 1) @ (b * b_scales.repeat(128, 0).repeat(128, 1)).T, BF16)
    slots = [out, encode(a, "fp8e4nv").data, tiled(encode(b, "fp8e4nv").data, 16), None, a_scales, b_scales]
    slots += [None, None, None, k, n, m, 1, k, k, 2 * n]
    return launch(target, f"f8_block_scale_mi350_x{m}", slots, (1,))


def top_k(rows: int, experts: int, count: int, target: str) -> Launch:
    tokens = 2 * rows
    scores = normal(12, (tokens, experts))
    best = np.argsort(-scores)[:, :count]
    weights = Output(np.take_along_axis(softmax(numbers(scores)), best, 1), np.float32)
    slots = [Output(best, np.int32), weights, scores, tokens, experts, count, 0, 4 * count]
    return launch(target, f"topksoftmax/topksoftmax_{rows}x{experts}x{count}", slots, (2,))


def layer_norm(target: str) -> Launch:
    m, n = 4, 8192
    x, residual = normal(13, (2, m, n), BF16)
    weight, bias = normal(14, (2, n), BF16)
    total = numbers(x) + numbers(residual)
    out = Output(normalized(total, 1e-5) * numbers(weight) + numbers(bias), BF16)
    return launch(target, "layer_norm", [out, x, weight, bias, 1e-5, m, n, Output(total, BF16), residual], (m // 2,))


def attention(is_causal: bool, target: str) -> Launch:
    length, tile, heads = 300, 256, 2
    q, k, v = normal(15, (3, heads, length, HEAD), BF16)
    scores = numbers(q) @ numbers(k).transpose(0, 2, 1) * HEAD**-0.5
    if is_causal:
        scores = np.where(np.tri(length, dtype=bool), scores, -np.inf)
    out = Output(softmax(scores) @ numbers(v), BF16)
    log_sums = Output(np.log(np.exp(scores).sum(-1)), np.float32, tolerance=1e-3)
    row = 2 * HEAD
    strides = [row, row * length, row * length * heads]
    slots = [out, q, k, v, log_sums, HEAD**-0.5, length, row, tile * row, *strides[1:], 1, *strides]
    slots += [3 if is_causal else 5, 1, length, HEAD, HEAD, heads, *strides, *strides, None, None, 4 * length]
    folder = "fmha_v3_fwd/MI300" if target == "gfx942" else "fmha_v3_fwd"
    name = "fwd_hd128_bf16" + "_causal" * is_causal + "_rtne" * (target == "gfx942")
    return launch(target, f"{folder}/{name}", slots, (1 if is_causal else 2, heads))


def paged_attention(element: str, target: str) -> Launch:
    """One new token of each sequence attends to a cache, whose pages are in any order."""
    dtype = BF16 if element == "bf16" else np.float16
    lengths = np.array([300, 77], np.int32)
    heads, page, pages = 8, 16, 32
    q = normal(16, (len(lengths), heads, HEAD), dtype)
    k, v = normal(17, (2, len(lengths) * pages, page, HEAD), dtype)
    tables = np.random.default_rng(18).permutation(len(k)).astype(np.int32).reshape(-1, pages)
    expected = []
    for queries, table, length in zip(numbers(q), tables, lengths, strict=True):
        keys = numbers(k[table]).reshape(-1, HEAD)[:length]
        values = numbers(v[table]).reshape(-1, HEAD)[:length]
        expected.append(softmax(queries @ keys.T * HEAD**-0.5) @ values)
    k_cache = k.reshape(-1, page, HEAD // 8, 8).transpose(0, 2, 1, 3)
    v_cache = v.reshape(-1, page // 8, 8, HEAD).transpose(0, 1, 3, 2)
    slots = [Output(np.array(expected), dtype), q, k_cache, v_cache, tables, lengths, None, None]
    slots += [float(np.log2(np.e)) * HEAD**-0.5, pages, 1, q[0].nbytes, k[0].nbytes, k[0].nbytes, heads]
    return launch(target, f"pa/pa_{element}_noquant_gqa8_1tg_4w", slots, (1, len(lengths)))


CASES = [
    *(Case(f"aiter/gemm-bf16-{rows}", BOTH, partial(bf16_gemm, rows, 1)) for rows in (32, 48, 64, 96)),
    Case("aiter/gemm-bf16-split", BOTH, partial(bf16_gemm, 64, 2)),
    *(Case(f"aiter/gemm-int8-{rows}", ["gfx942"], partial(int8_gemm, rows)) for rows in (128, 192)),
    *(
        Case(f"aiter/gemm-fp4-{m}x{n}", ["gfx950"], partial(fp4_gemm, m, n, True))
        for m, n in ((32, 128), (96, 384), (128, 512), (256, 256))
    ),
    Case("aiter/gemm-fp4-plain", ["gfx950"], partial(fp4_gemm, 256, 256, False)),
    *(Case(f"aiter/gemm-fp8-{rows}", ["gfx950"], partial(fp8_gemm, rows)) for rows in (32, 128)),
    Case("aiter/top-8-of-128", ["gfx942"], partial(top_k, 4, 128, 8)),
    Case("aiter/top-6-of-256", ["gfx942"], partial(top_k, 12, 256, 6)),
    Case("aiter/layer-norm", ["gfx942"], layer_norm),
    Case("aiter/attention", BOTH, partial(attention, False)),
    Case("aiter/attention-causal", BOTH, partial(attention, True)),
    *(Case(f"aiter/paged-{element}", BOTH, partial(paged_attention, element)) for element in ("bf16", "fp16")),
]
