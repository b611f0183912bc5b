"""cuTile kernels for the round and ragged tables, each with a search over tiles and hints."""

import functools
import math
from typing import Any, TypeAlias

import cuda.tile as ct
import torch
from cuda.tile import Array, Tile
from torch import Tensor

from .common import LOG2E, Candidate, Candidates, cdiv, label, power_of_two

Size: TypeAlias = ct.Constant[int]
Flag: TypeAlias = ct.Constant[bool]
ZERO, NEG_INF = ct.PaddingMode.ZERO, ct.PaddingMode.NEG_INF


@functools.cache
def with_hints(kernel: Any, **hints: int) -> Any:
    return kernel.replace_hints(**hints) if hints else kernel


def candidate(
    kernel: Any,
    grid: tuple[int, ...],
    *arguments: Any,
    occupancy: int = 0,
    ctas: int = 0,
    warps: int = 0,
) -> Candidate:
    """A hint of 0 is left to tileiras."""
    given = {"occupancy": occupancy, "num_ctas": ctas, "num_worker_warps": warps}
    hints = {name: value for name, value in given.items() if value}
    hinted, stream = with_hints(kernel, **hints), torch.cuda.current_stream()
    constants = [argument for argument in arguments if isinstance(argument, int)]
    return f"{constants} {label(hints)}", lambda: ct.launch(stream, grid, hinted, arguments)


@ct.kernel
def add_kernel(c: Array, a: Array, b: Array, B: Size) -> None:
    i = ct.bid(0)
    ct.store(c, (i,), ct.load(a, (i,), (B,)) + ct.load(b, (i,), (B,)))


def add(c: Tensor, a: Tensor, b: Tensor) -> Candidates:
    for size in (1024, 2048, 4096):
        yield candidate(add_kernel, (cdiv(len(c), size),), c, a, b, size)


@ct.kernel
def copy_rows_kernel(y: Array, x: Array, B: Size) -> None:
    r = ct.bid(0)
    for j in range(ct.cdiv(x.shape[1], B)):
        ct.store(y, (r, j), ct.load(x, (r, j), (1, B)))


def copy_rows(y: Tensor, x: Tensor) -> Candidates:
    for size in (1024, 4096):
        for occupancy in (0, 8):
            yield candidate(copy_rows_kernel, (len(x),), y, x, size, occupancy=occupancy)


@ct.kernel
def gather_kernel(y: Array, table: Array, ids: Array, R: Size, B: Size, POINTERS: Flag) -> None:
    i, j = ct.bid(0), ct.bid(1)
    rows = ct.load(ids, (i,), (R,))
    if POINTERS:
        tile = ct.gather(table, (rows[:, None], (j * B + ct.arange(B, dtype=ct.int32))[None, :]))
    else:
        tile = ct.load_advanced_indexing(table, (rows, ct.Slice(j * B, B)), padding_mode=ZERO)
    ct.store(y, (i, j), tile)


def gather(y: Tensor, table: Tensor, ids: Tensor) -> Candidates:
    for rows, columns in ((2, 1024), (8, 256), (4, 512), (16, 64)):
        grid = (cdiv(len(y), rows), cdiv(y.shape[1], columns))
        for pointers in (False, True):
            yield candidate(gather_kernel, grid, y, table, ids, rows, columns, pointers)


@ct.kernel
def repack_kernel(y: Array, x: Array, R: Size, B: Size) -> None:
    i, j = ct.bid(1), ct.bid(0)
    shifts = ct.arange(8, dtype=ct.int32) * 4
    values = (ct.load(x, (i, j), (R, B))[:, None, :] >> shifts[None, :, None]) & 15
    ct.store(y, (i, j), ct.sum(values.reshape((R * 8, B // 8, 8)) << shifts[None, None, :], 2))


def repack(y: Tensor, x: Tensor) -> Candidates:
    for rows, columns in ((2, 512), (4, 256), (8, 256)):
        yield candidate(repack_kernel, (x.shape[1] // columns, len(x) // rows), y, x, rows, columns)


def fast_exp(v: Tile) -> Tile:
    return ct.exp2(v * LOG2E, flush_to_zero=True)


@ct.kernel
def softmax_kernel(y: Array, x: Array, B: Size) -> None:
    r = ct.bid(0)
    v = ct.load(x, (r, 0), (1, B), padding_mode=NEG_INF, allow_tma=False).astype(ct.float32)
    e = fast_exp(v - ct.max(v))
    ct.store(y, (r, 0), (e * (1 / ct.sum(e))).astype(y.dtype), allow_tma=False)


@ct.kernel
def softmax_long_kernel(y: Array, x: Array, B: Size) -> None:
    r, count = ct.bid(0), ct.cdiv(x.shape[1], B)
    top, total = ct.full((), -math.inf, ct.float32), ct.zeros((), ct.float32)
    for j in range(count):
        v = ct.load(x, (r, j), (1, B), padding_mode=NEG_INF).astype(ct.float32)
        higher = ct.maximum(top, ct.max(v))
        top, total = higher, total * fast_exp(top - higher) + ct.sum(fast_exp(v - higher))
    scale = 1 / total
    for j in range(count):
        v = ct.load(x, (r, j), (1, B)).astype(ct.float32)
        ct.store(y, (r, j), (fast_exp(v - top) * scale).astype(y.dtype))


def softmax(y: Tensor, x: Tensor) -> Candidates:
    grid, width = (len(x),), power_of_two(x.shape[1])
    if width <= 16384:
        for occupancy in (0, 4, 8, 16):
            yield candidate(softmax_kernel, grid, y, x, width, occupancy=occupancy)
        return
    for size, blocks, warps in (
        (2048, 8, 4),
        (4096, 4, 8),
        (8192, 4, 8),
        (8192, 3, 8),
        (16384, 2, 8),
    ):
        yield candidate(softmax_long_kernel, grid, y, x, size, occupancy=blocks, warps=warps)


@ct.kernel
def rms_norm_kernel(y: Array, x: Array, w: Array, B: Size) -> None:
    r = ct.bid(0)
    v = ct.load(x, (r, 0), (1, B), padding_mode=ZERO).astype(ct.float32)
    scale = ct.rsqrt(ct.sum(v * v) / x.shape[1] + 1e-6)
    ct.store(y, (r, 0), (v * scale * ct.load(w, (0,), (B,)).astype(ct.float32)).astype(y.dtype))


def rms_norm(y: Tensor, x: Tensor, w: Tensor) -> Candidates:
    for blocks in (0, 4, 8, 16):
        yield candidate(rms_norm_kernel, (len(x),), y, x, w, power_of_two(len(w)), occupancy=blocks)


@ct.kernel
def stencil_kernel(y: Array, x: Array, R: Size, B: Size) -> None:
    i, j = ct.bid(1), ct.bid(0)
    r = (i * R + ct.arange(R, dtype=ct.int32))[:, None]
    c = (j * B + ct.arange(B, dtype=ct.int32))[None, :]
    v = ct.gather(x, (r - 1, c)) + ct.gather(x, (r + 1, c))
    v = v + ct.gather(x, (r, c - 1)) + ct.gather(x, (r, c + 1))
    ct.store(y, (i, j), v - 4 * ct.load(x, (i, j), (R, B)))


def stencil(y: Tensor, x: Tensor) -> Candidates:
    for rows, columns in ((4, 128), (4, 256), (8, 256), (16, 128)):
        grid = (cdiv(x.shape[1], columns), cdiv(len(x), rows))
        yield candidate(stencil_kernel, grid, y, x, rows, columns)


def product_tile(c: Array, a: Array, b: Array, block: int, BM: int, BN: int, BK: int) -> None:
    down, across = ct.cdiv(c.shape[0], BM), ct.cdiv(c.shape[1], BN)
    first = block // (8 * across) * 8
    size = ct.minimum(down - first, 8)
    i, j = first + block % (8 * across) % size, block % (8 * across) // size
    acc = ct.zeros((BM, BN), ct.float32)
    for k in range(ct.cdiv(a.shape[1], BK)):
        left = ct.load(a, (i, k), (BM, BK), padding_mode=ZERO)
        acc = ct.mma(left, ct.load(b, (k, j), (BK, BN), padding_mode=ZERO), acc)
    ct.store(c, (i, j), acc.astype(c.dtype))


@ct.kernel
def matmul_kernel(c: Array, a: Array, b: Array, BM: Size, BN: Size, PERSISTENT: Flag) -> None:
    if PERSISTENT:
        count = ct.cdiv(c.shape[0], BM) * ct.cdiv(c.shape[1], BN)
        for block in range(ct.bid(0), count, ct.num_blocks(0)):
            product_tile(c, a, b, block, BM, BN, 64)
    else:
        product_tile(c, a, b, ct.bid(0), BM, BN, 64)


# Rows, columns, occupancy, CTAs, warps and persistence. The large ones need aligned inputs.
SMALL_PRODUCTS = [(128, 128, 0, 0, 0, 0), (128, 128, 2, 0, 0, 0), (128, 256, 1, 0, 8, 0)]
LARGE_PRODUCTS = [
    (128, 256, 1, 0, 8, 1),
    (256, 256, 1, 2, 8, 0),
    (256, 256, 1, 2, 8, 1),
    (256, 128, 1, 0, 8, 0),
]


def matmul(c: Tensor, a: Tensor, b: Tensor) -> Candidates:
    is_aligned = all(max(t.stride()) % 8 == 0 for t in (a, b))
    processors = torch.cuda.get_device_properties().multi_processor_count
    for m, n, occupancy, ctas, warps, persistent in SMALL_PRODUCTS + LARGE_PRODUCTS * is_aligned:
        blocks = processors // max(ctas, 1) if persistent else cdiv(len(c), m) * cdiv(c.shape[1], n)
        arguments = (c, a, b, m, n, bool(persistent))
        yield candidate(
            matmul_kernel, (blocks,), *arguments, occupancy=occupancy, ctas=ctas, warps=warps
        )


@ct.kernel
def conv_kernel(y: Array, x: Array, w: Array, H: Size, W: Size, BM: Size, POINTERS: Flag) -> None:
    """An implicit product: x and y hold one pixel a row."""
    i, j = ct.bid(0), ct.bid(1)
    pixel = i * BM + ct.arange(BM, dtype=ct.int32)
    row, column, steps = pixel // W % H, pixel % W, x.shape[1] // 64
    acc = ct.zeros((BM, 128), ct.float32)
    for k in range(9 * steps):
        r, s, first = k // steps // 3 - 1, k // steps % 3 - 1, k % steps * 64
        inside = (row + r >= 0) & (row + r < H) & (column + s >= 0) & (column + s < W)
        at = ct.where(inside, pixel + r * W + s, -1)
        if POINTERS:
            a = ct.gather(x, (at[:, None], (first + ct.arange(64, dtype=ct.int32))[None, :]))
        else:
            a = ct.load_advanced_indexing(x, (at, ct.Slice(first, 64)), padding_mode=ZERO)
        acc = ct.mma(a, ct.load(w, (k, j), (64, 128)), acc)
    ct.store(y, (i, j), acc.astype(y.dtype))


def conv(y: Tensor, x: Tensor, filters: Tensor) -> Candidates:
    arguments = (y.flatten(0, 2), x.flatten(0, 2), filters.flatten(1).T, *x.shape[1:3])
    for rows, blocks, warps in ((128, 2, 0), (128, 1, 8), (256, 1, 8), (64, 4, 0)):
        grid = (cdiv(math.prod(y.shape[:3]), rows), y.shape[3] // 128)
        for pointers in (False, True):
            yield candidate(
                conv_kernel, grid, *arguments, rows, pointers, occupancy=blocks, warps=warps
            )


@ct.kernel
def attention_kernel(
    o: Array, q: Array, k: Array, v: Array, scale: float, D: Size, BM: Size, BN: Size
) -> None:
    i, h = ct.num_blocks(0) - 1 - ct.bid(0), ct.bid(1)
    queries = ct.load(q, (h, i, 0), (1, BM, D)).reshape((BM, D))
    rows = (i * BM + ct.arange(BM, dtype=ct.int32))[:, None]
    acc, total = ct.zeros((BM, D), ct.float32), ct.zeros((BM, 1), ct.float32)
    top = ct.full((BM, 1), -math.inf, ct.float32)
    unmasked = i * BM // BN
    for j in range(ct.cdiv((i + 1) * BM, BN)):
        keys = ct.load(k, (h, 0, j), (1, D, BN), order=(0, 2, 1), latency=2).reshape((D, BN))
        scores = ct.mma(queries, keys, ct.zeros((BM, BN), ct.float32))
        if j >= unmasked:
            columns = (j * BN + ct.arange(BN, dtype=ct.int32))[None, :]
            scores = scores + ct.where(rows >= columns, 0.0, -math.inf)
        higher = ct.maximum(top, ct.max(scores, 1, keepdims=True) * scale)
        weights = ct.exp2(scores * scale - higher, flush_to_zero=True)
        decay = ct.exp2(top - higher, flush_to_zero=True)
        values = ct.load(v, (h, j, 0), (1, BN, D), latency=4).reshape((BN, D))
        acc = ct.mma(weights.astype(q.dtype), values, acc * decay)
        total, top = total * decay + ct.sum(weights, 1, keepdims=True), higher
    out = ct.truediv(acc, total, flush_to_zero=True, rounding_mode=ct.RoundingMode.APPROX)
    ct.store(o, (h, i, 0), out.reshape((1, BM, D)).astype(o.dtype))


# Rows, columns, occupancy and warps.
ATTENTION_TILES = [
    (128, 128, 0, 0),
    (128, 128, 1, 8),
    (128, 128, 2, 0),
    (128, 64, 2, 0),
    (128, 64, 1, 8),
    (64, 64, 2, 0),
    (64, 128, 2, 0),
    (256, 64, 1, 8),
]


def attention(*tensors: Tensor) -> Candidates:
    batch, heads, length, depth = tensors[0].shape
    arguments = (*(t.flatten(0, 1) for t in tensors), depth**-0.5 * LOG2E, depth)
    for m, n, blocks, warps in ATTENTION_TILES:
        grid = (length // m, batch * heads)
        yield candidate(attention_kernel, grid, *arguments, m, n, occupancy=blocks, warps=warps)
