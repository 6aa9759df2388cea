"""Five ordinary Triton kernels. Nothing here knows hiprun: the arguments are tensors, or whatever looks like one."""

import triton
import triton.language as tl


@triton.jit
def add_kernel(x, y, out, count, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < count
    tl.store(out + places, tl.load(x + places, inside) + tl.load(y + places, inside), inside)


def add(x, y, out):
    count = out.numel()
    add_kernel[(triton.cdiv(count, 1024),)](x, y, out, count, BLOCK=1024)


@triton.heuristics({"BLOCK": lambda args: triton.next_power_of_2(args["width"])})
@triton.jit
def softmax_kernel(x, out, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0) * width + columns
    scores = tl.load(x + places, columns < width, float("-inf"))
    weights = tl.exp(scores - tl.max(scores))
    tl.store(out + places, weights / tl.sum(weights), columns < width)


def softmax(x, out):
    rows, width = x.shape
    softmax_kernel[(rows,)](x, out, width)


@triton.jit
def layer_norm_kernel(x, weight, bias, out, width, epsilon, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    inside = columns < width
    places = tl.program_id(0) * width + columns
    values = tl.load(x + places, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, values - tl.sum(values) / width, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred) / width + epsilon)
    result = centred * scale * tl.load(weight + columns, inside) + tl.load(bias + columns, inside)
    tl.store(out + places, result, inside)


def layer_norm(x, weight, bias, out, epsilon=1e-5):
    rows, width = x.shape
    layer_norm_kernel[(rows,)](x, weight, bias, out, width, epsilon, BLOCK=triton.next_power_of_2(width))


@triton.autotune(
    configs=[
        triton.Config({"ROWS": 32, "COLUMNS": 32, "DEPTH": 32}, num_warps=2),
        triton.Config({"ROWS": 64, "COLUMNS": 64, "DEPTH": 32}, num_warps=4),
    ],
    key=["m", "n", "k"],
)
@triton.jit
def matmul_kernel(a, b, out, m, n, k, ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0.0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0.0)
        total = tl.dot(left, right, total)
    tl.store(out + rows * n + columns, total, (rows < m) & (columns < n))


def matmul(a, b, out):
    m, k = a.shape
    n = b.shape[1]

    def grid(config):
        return triton.cdiv(m, config["ROWS"]), triton.cdiv(n, config["COLUMNS"])

    matmul_kernel[grid](a, b, out, m, n, k)


@triton.jit
def attention_kernel(q, k, v, out, length, scale, WIDTH: tl.constexpr, TILE: tl.constexpr, CAUSAL: tl.constexpr):
    """Flash attention: the softmax is kept up to date as the tiles of keys go by."""
    features = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    queries = tl.load(q + rows[:, None] * WIDTH + features, rows[:, None] < length, 0.0)
    most = tl.full((TILE,), float("-inf"), tl.float32)
    weight_sum = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    end = (tl.program_id(0) + 1) * TILE if CAUSAL else length
    for start in range(0, end, TILE):
        others = start + tl.arange(0, TILE)
        keys = tl.load(k + others[:, None] * WIDTH + features, others[:, None] < length, 0.0)
        values = tl.load(v + others[:, None] * WIDTH + features, others[:, None] < length, 0.0)
        visible = others[None, :] < length
        if CAUSAL:
            visible = visible & (others[None, :] <= rows[:, None])
        scores = tl.where(visible, tl.dot(queries, tl.trans(keys)) * scale, float("-inf"))
        new_most = tl.maximum(most, tl.max(scores, 1))
        weights = tl.exp(scores - new_most[:, None])
        decay = tl.exp(most - new_most)
        weight_sum = weight_sum * decay + tl.sum(weights, 1)
        total = tl.dot(weights.to(values.dtype), values, total * decay[:, None])
        most = new_most
    tl.store(out + rows[:, None] * WIDTH + features, total / weight_sum[:, None], rows[:, None] < length)


def attention(q, k, v, out, causal):
    heads, length, width = q.shape
    grid = (triton.cdiv(length, 64), heads)
    attention_kernel[grid](q, k, v, out, length, width**-0.5, WIDTH=width, TILE=64, CAUSAL=causal)
