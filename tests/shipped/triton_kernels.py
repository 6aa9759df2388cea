"""The kinds of kernel that Triton's tutorials teach. make_cases.py has attention and block scales."""

from __future__ import annotations

import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=2):
        scores = tl.load(x + row * width + columns, columns < width, float("-inf"))
        weights = tl.exp(scores - tl.max(scores))
        tl.store(out + row * width + columns, weights / tl.sum(weights), columns < width)


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, m: tl.tensor, n: tl.tensor, k: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """Persistent, for any size, with a leaky ReLU."""
    across = tl.cdiv(n, BLOCK)
    for tile in range(tl.program_id(0), tl.cdiv(m, BLOCK) * across, tl.num_programs(0)):
        rows = tile // across * BLOCK + tl.arange(0, BLOCK)[:, None]
        columns = tile % across * BLOCK + tl.arange(0, BLOCK)[None, :]
        total = tl.zeros((BLOCK, BLOCK), tl.float32)
        for start in range(0, k, 32):
            inner = start + tl.arange(0, 32)
            left = tl.load(a + rows % m * k + inner[None, :], inner[None, :] < k, 0.0)
            right = tl.load(b + inner[:, None] * n + columns % n, inner[:, None] < k, 0.0)
            total = tl.dot(left, right, total)
        tl.store(out + rows * n + columns, tl.where(total < 0, total / 100, total), (rows < m) & (columns < n))


@triton.jit
def split_matmul(a: tl.tensor, b: tl.tensor, out: tl.tensor, k: tl.tensor, BLOCK: tl.constexpr) -> None:
    """Each program takes a part of k, and adds its product atomically. `b` is stored transposed."""
    outer = tl.arange(0, BLOCK)
    places = outer[:, None] * k + tl.program_id(0) * BLOCK + outer[None, :]
    product = tl.dot(tl.load(a + places), tl.trans(tl.load(b + places)))
    tl.atomic_add(out + outer[:, None] * BLOCK + outer[None, :], product.to(out.dtype.element_ty))


@triton.jit
def dropout(x: tl.tensor, out: tl.tensor, count: tl.tensor, seed: tl.tensor, BLOCK: tl.constexpr) -> None:
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + places, places < count)
    tl.store(out + places, tl.where(tl.rand(seed, places) > 0.25, values / 0.75, 0.0), places < count)


@triton.jit
def layer_norm(
    x: tl.tensor, out: tl.tensor, sums: tl.tensor, lock: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """Also sums the rows under a lock, as the backward pass does."""
    columns = tl.arange(0, BLOCK)
    inside = columns < width
    places = tl.program_id(0) * width + columns
    values = tl.load(x + places, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, values - tl.sum(values) / width, 0.0)
    normalized = centred / tl.sqrt(tl.sum(centred * centred) / width + 1e-5)
    tl.store(out + places, normalized, inside)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(sums + columns, tl.load(sums + columns, inside) + normalized, inside)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@triton.jit
def functions(x: tl.tensor, out: tl.tensor, BLOCK: tl.constexpr) -> None:
    places = tl.arange(0, BLOCK)
    values = tl.load(x + places)
    tl.store(out + places, libdevice.asin(values))
    tl.store(out + BLOCK + places, libdevice.tanh(3 * values))
    tl.store(out + 2 * BLOCK + places, tl.erf(2 * values))
    tl.store(out + 3 * BLOCK + places, tl.sin(100 * values))
    tl.store(out + 4 * BLOCK + places, tl.sigmoid(5 * values))
    tl.store(out + 5 * BLOCK + places, tl.log(values + 2))


@triton.jit
def statistics(
    x: tl.tensor, ordered: tl.tensor, sums: tl.tensor, counts: tl.tensor, place: tl.tensor, BLOCK: tl.constexpr
) -> None:
    places = tl.arange(0, BLOCK)
    values = tl.load(x + places)
    tl.store(ordered + places, tl.sort(values))
    tl.store(sums + places, tl.cumsum(values))
    tl.store(counts + tl.arange(0, 32), tl.histogram(values % 32, 32))
    tl.store(place, tl.argmax(values, 0))


@triton.jit
def casts(x: tl.tensor, out: tl.tensor, BLOCK: tl.constexpr, FP8: tl.constexpr, BF8: tl.constexpr) -> None:
    places = tl.arange(0, BLOCK)
    values = tl.load(x + places)
    tl.store(out + places, values.to(FP8).to(tl.float32))
    tl.store(out + BLOCK + places, values.to(BF8).to(tl.float32))
    tl.store(out + 2 * BLOCK + places, values.to(tl.bfloat16).to(tl.float32))
    tl.store(out + 3 * BLOCK + places, values.to(tl.float16, fp_downcast_rounding="rtz").to(tl.float32))
