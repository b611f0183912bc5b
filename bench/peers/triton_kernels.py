"""Triton kernels for the workloads, each with a search over tiles and warps."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from triton.language import constexpr, tensor
from triton.tools.tensor_descriptor import TensorDescriptor

from .common import LOG2E, Candidate, Candidates, cdiv, label, power_of_two, space

LONGEST_ROW = 65536  # that one block can hold


def candidate(kernel: Any, grid: tuple[int, ...], *arguments: Any, **settings: int) -> Candidate:
    return label(settings), lambda: kernel[grid](*arguments, **settings)


def tile_grid(y: Tensor, settings: dict[str, int]) -> tuple[int]:
    return (cdiv(y.shape[0], settings["R"]) * cdiv(y.shape[1], settings["B"]),)


def fitted(y: Tensor, *tiles: tuple[int, int]) -> list[dict[str, int]]:
    """The tiles, with those wider than y made narrower and taller."""
    width = power_of_two(y.shape[1])
    shapes = dict.fromkeys((r * b // min(b, width), min(b, width)) for r, b in tiles)
    return [{"R": r, "B": b, "num_warps": warps} for r, b in shapes for warps in (4, 8)]


@triton.jit
def tile_indices(width: tensor, R: constexpr, B: constexpr) -> tuple[tensor, tensor]:
    across = tl.cdiv(width, B)
    rows = tl.program_id(0) // across * R + tl.arange(0, R)
    columns = tl.program_id(0) % across * B + tl.arange(0, B)
    return rows[:, None], columns[None, :]


@triton.jit
def add_kernel(c: tensor, a: tensor, b: tensor, n: tensor, B: constexpr) -> None:
    i = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(c + i, tl.load(a + i, i < n) + tl.load(b + i, i < n), i < n)


def add(c: Tensor, a: Tensor, b: Tensor) -> Candidates:
    for s in space(B=(1024, 4096), num_warps=(4, 8)):
        yield candidate(add_kernel, (cdiv(len(c), s["B"]),), c, a, b, len(c), **s)


@triton.jit
def copy_rows_kernel(y: tensor, x: tensor, N: tensor, B: constexpr) -> None:
    row = tl.program_id(0) * N
    for j in range(0, N, B):
        i = j + tl.arange(0, B)
        tl.store(y + row + i, tl.load(x + row + i, i < N), i < N)


def copy_rows(y: Tensor, x: Tensor) -> Candidates:
    for s in space(B=(1024, 4096), num_warps=(4, 8)):
        yield candidate(copy_rows_kernel, (len(x),), y, x, x.shape[1], **s)


@triton.jit
def copy_kernel(
    y: tensor, x: tensor, M: tensor, N: tensor, sm: tensor, sn: tensor, R: constexpr, B: constexpr
) -> None:
    r, c = tile_indices(N, R, B)
    inside = (r < M) & (c < N)
    tl.store(y + r * N + c, tl.load(x + r * sm + c * sn, inside), inside)


def copy(y: Tensor, x: Tensor) -> Candidates:
    for s in fitted(y, (2, 1024), (64, 64), (128, 128)):
        yield candidate(copy_kernel, tile_grid(y, s), y, x, *y.shape, *x.stride(), **s)


def transpose(y: Tensor, x: Tensor) -> Candidates:
    return copy(y, x.T)


@triton.jit
def gather_kernel(
    y: tensor, table: tensor, ids: tensor, n: tensor, D: tensor, sv: tensor, sd: tensor,
    R: constexpr, B: constexpr,
) -> None:  # fmt: skip
    r, c = tile_indices(D, R, B)
    inside = (r < n) & (c < D)
    rows = tl.load(ids + r, r < n)
    tl.store(y + r * D + c, tl.load(table + rows * sv + c * sd, inside), inside)


def gather(y: Tensor, table: Tensor, ids: Tensor) -> Candidates:
    for s in fitted(y, (2, 256), (8, 256), (2, 1024), (8, 1024)):
        yield candidate(
            gather_kernel, tile_grid(y, s), y, table, ids, *y.shape, *table.stride(), **s
        )


@triton.jit
def repack_kernel(y: tensor, x: tensor, C: tensor, R: constexpr, B: constexpr) -> None:
    r, c = tile_indices(C, R, B)
    shifts = tl.arange(0, 8) * 4
    values = (tl.load(x + r * C + c)[:, None, :] >> shifts[None, :, None]) & 15
    words = tl.sum(tl.reshape(values, (R * 8, B // 8, 8)) << shifts[None, None, :], 2)
    rows, columns = tile_indices(C // 8, R * 8, B // 8)
    tl.store(y + rows * (C // 8) + columns, words)


def repack(y: Tensor, x: Tensor) -> Candidates:
    for s in space(R=(2, 4, 8), B=(256, 512), num_warps=(4, 8)):
        yield candidate(repack_kernel, tile_grid(x, s), y, x, x.shape[1], **s)


@triton.jit
def softmax_kernel(
    y: tensor, x: tensor, M: tensor, N: tensor, sm: tensor, sn: tensor, R: constexpr, B: constexpr
) -> None:
    r, c = (tl.program_id(0) * R + tl.arange(0, R))[:, None], tl.arange(0, B)[None, :]
    inside = (r < M) & (c < N)
    v = tl.load(x + r * sm + c * sn, inside, -float("inf")).to(tl.float32)
    e = tl.exp(v - tl.max(v, 1, keep_dims=True))
    tl.store(y + r * N + c, e / tl.sum(e, 1, keep_dims=True), inside)


def whole_rows(y: Tensor) -> list[dict[str, int]]:
    width = power_of_two(y.shape[1])
    warps = (4, 8, 16) if width <= 8192 else (16, 32)
    return space(R=(cdiv(1024, width),), B=(width,), num_warps=warps) * (width <= LONGEST_ROW)


def softmax(y: Tensor, x: Tensor) -> Candidates:
    for s in whole_rows(y):
        yield candidate(softmax_kernel, tile_grid(y, s), y, x, *x.shape, *x.stride(), **s)


@triton.jit
def rms_norm_kernel(
    y: tensor, x: tensor, w: tensor, M: tensor, N: tensor, sm: tensor, sn: tensor,
    R: constexpr, B: constexpr,
) -> None:  # fmt: skip
    r, c = (tl.program_id(0) * R + tl.arange(0, R))[:, None], tl.arange(0, B)[None, :]
    inside = (r < M) & (c < N)
    v = tl.load(x + r * sm + c * sn, inside, 0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(v * v, 1, keep_dims=True) / N + 1e-6)
    tl.store(y + r * N + c, v * scale * tl.load(w + c, c < N).to(tl.float32), inside)


def rms_norm(y: Tensor, x: Tensor, w: Tensor) -> Candidates:
    for s in whole_rows(y):
        yield candidate(rms_norm_kernel, tile_grid(y, s), y, x, w, *x.shape, *x.stride(), **s)


@triton.jit
def stencil_kernel(
    y: tensor, x: tensor, H: tensor, W: tensor, sh: tensor, sw: tensor, R: constexpr, B: constexpr
) -> None:
    r, c = tile_indices(W, R, B)
    p, inside = x + r * sh + c * sw, (r < H) & (c < W)
    v = tl.load(p - sh, inside & (r > 0), 0).to(tl.float32)
    v += tl.load(p + sh, inside & (r < H - 1), 0)
    v += tl.load(p - sw, inside & (c > 0), 0)
    v += tl.load(p + sw, inside & (c < W - 1), 0)
    tl.store(y + r * W + c, v - 4 * tl.load(p, inside), inside)


def stencil(y: Tensor, x: Tensor) -> Candidates:
    for s in fitted(y, (4, 128), (16, 128), (4, 512), (16, 512)):
        yield candidate(stencil_kernel, tile_grid(y, s), y, x, *x.shape, *x.stride(), **s)


@triton.jit
def resize_kernel(
    y: tensor, x: tensor, P: tensor, Q: tensor, H: tensor, W: tensor, R: constexpr, B: constexpr
) -> None:
    p, q = tile_indices(Q, R, B)
    row, column = tl.maximum((p + 0.5) * (H / P) - 0.5, 0), tl.maximum((q + 0.5) * (W / Q) - 0.5, 0)
    i, j = tl.minimum(row.to(tl.int32), H - 1), tl.minimum(column.to(tl.int32), W - 1)
    right = tl.minimum(j + 1, W - 1)
    top = x + tl.program_id(1) * H * W + i * W
    bottom = top + tl.where(i < H - 1, W, 0)
    upper = tl.load(top + j) * (1 - (column - j)) + tl.load(top + right) * (column - j)
    lower = tl.load(bottom + j) * (1 - (column - j)) + tl.load(bottom + right) * (column - j)
    target = y + tl.program_id(1) * P * Q + p * Q + q
    tl.store(target, upper + (lower - upper) * (row - i), (p < P) & (q < Q))


def resize(y: Tensor, x: Tensor) -> Candidates:
    for s in fitted(y[0], (8, 128), (4, 512)):
        grid = (*tile_grid(y[0], s), len(y))
        yield candidate(resize_kernel, grid, y, x, *y.shape[1:], *x.shape[1:], **s)


@triton.jit
def matmul_kernel(
    c: tensor, a: tensor, b: tensor, M: tensor, N: tensor, K: tensor, sk: tensor, sn: tensor,
    R: constexpr, B: constexpr, BK: constexpr,
) -> None:  # fmt: skip
    block, down, across = tl.program_id(0), tl.cdiv(M, R), tl.cdiv(N, B)
    first = block // (8 * across) * 8
    size = min(down - first, 8)
    rows = ((first + block % (8 * across) % size) * R + tl.arange(0, R))[:, None]
    columns = (block % (8 * across) // size * B + tl.arange(0, B))[None, :]
    k = tl.arange(0, BK)
    left, right = a + rows % M * K + k[None, :], b + k[:, None] * sk + columns % N * sn
    acc = tl.zeros((R, B), tl.int32 if a.dtype.element_ty == tl.int8 else tl.float32)
    for done in range(0, K, BK):
        x, w = tl.load(left, k[None, :] < K - done, 0), tl.load(right, k[:, None] < K - done, 0)
        acc = tl.dot(x, w, acc, input_precision="ieee", out_dtype=acc.dtype)
        left += BK
        right += BK * sk
    tl.store(c + rows * N + columns, acc, (rows < M) & (columns < N))


def matmul(c: Tensor, a: Tensor, b: Tensor) -> Candidates:
    depth = 128 // a.element_size()
    if a.dtype == torch.float32:
        shapes = [(128, 64, 4, 3), (32, 32, 4, 3)]
    elif min(c.shape) >= 2048:
        shapes = [(128, 256, 8, 3), (128, 256, 8, 4), (128, 128, 4, 4), (128, 128, 8, 3)]
    else:
        shapes = [(128, 128, 8, 3), (64, 64, 4, 4), (32, 32, 4, 4)]
    for rows, columns, warps, stages in shapes:
        s = {"R": rows, "B": columns, "BK": depth, "num_warps": warps, "num_stages": stages}
        yield candidate(matmul_kernel, tile_grid(c, s), c, a, b, *c.shape, len(b), *b.stride(), **s)


@triton.jit
def matmul_int4_kernel(
    y: tensor, x: tensor, words: tensor, scales: tensor, M: tensor, N: tensor, K: tensor,
    B: constexpr,
) -> None:  # fmt: skip
    rows, columns = tl.arange(0, 16)[:, None], (tl.program_id(0) * B + tl.arange(0, B))[:, None]
    shifts = 28 - tl.arange(0, 8) * 4
    acc = tl.zeros((16, B), tl.float32)
    for group in range(K // 128):
        packed = tl.load(words + columns * (K // 8) + group * 16 + tl.arange(0, 16)[None, :])
        values = tl.reshape(packed[:, :, None] << shifts[None, None, :] >> 28, (B, 128))
        scale = tl.load(scales + columns * (K // 128) + group)
        left = tl.load(x + rows * K + group * 128 + tl.arange(0, 128)[None, :], rows < M, 0)
        acc = tl.dot(left, tl.trans(values.to(scale.dtype) * scale), acc)
    tl.store(y + rows * N + tl.trans(columns), acc, rows < M)


def matmul_int4(y: Tensor, x: Tensor, words: Tensor, scales: Tensor) -> Candidates:
    for s in space(B=(16, 32, 64), num_warps=(2, 4)):
        grid = (y.shape[1] // s["B"],)
        yield candidate(matmul_int4_kernel, grid, y, x, words, scales, *y.shape, x.shape[1], **s)


@triton.jit
def attend(
    acc: tensor, total: tensor, top: tensor, scores: tensor, values: tensor
) -> tuple[tensor, tensor, tensor]:
    higher = tl.maximum(top, tl.max(scores, 1))
    weights, decay = tl.exp2(scores - higher[:, None]), tl.exp2(top - higher)
    acc = tl.dot(weights.to(values.dtype), values, acc * decay[:, None])
    return acc, total * decay + tl.sum(weights, 1), higher


@triton.jit
def attention_kernel(
    o: tensor, q: tensor, k: tensor, v: tensor, S: tensor, scale: tensor,
    D: constexpr, BM: constexpr, BN: constexpr,
) -> None:  # fmt: skip
    first, base = tl.program_id(0) * BM, tl.program_id(1) * S
    rows, queries = first + tl.arange(0, BM), q.load([base + first, 0])
    acc, total = tl.zeros((BM, D), tl.float32), tl.zeros((BM,), tl.float32)
    top = total - float("inf")
    for j in range(0, first, BN):
        scores = tl.dot(queries, k.load([base + j, 0]).T) * scale
        acc, total, top = attend(acc, total, top, scores, v.load([base + j, 0]))
    for j in range(first, first + BM, BN):
        scores = tl.dot(queries, k.load([base + j, 0]).T) * scale
        scores = tl.where(rows[:, None] >= j + tl.arange(0, BN)[None, :], scores, -1e6)
        acc, total, top = attend(acc, total, top, scores, v.load([base + j, 0]))
    o.store([base + first, 0], (acc / total[:, None]).to(queries.dtype))


def attention(*tensors: Tensor) -> Candidates:
    batch, heads, length, depth = tensors[0].shape
    for s in space(D=(depth,), BM=(128,), BN=(64, 128), num_warps=(8,), num_stages=(3,)):
        descriptors = (
            TensorDescriptor(t, [batch * heads * length, depth], [depth, 1], [s[rows], depth])
            for t, rows in zip(tensors, ("BM", "BM", "BN", "BN"), strict=True)
        )
        grid = (length // s["BM"], batch * heads)
        yield candidate(attention_kernel, grid, *descriptors, length, depth**-0.5 * LOG2E, **s)


@triton.jit
def paged_decode_kernel(
    o: tensor, q: tensor, k: tensor, v: tensor, table: tensor, lengths: tensor, W: tensor,
    scale: tensor, G: constexpr, GROUP: constexpr, PAGE: constexpr, D: constexpr, BN: constexpr,
) -> None:  # fmt: skip
    b, g = tl.program_id(0), tl.program_id(1)
    rows, d, length = tl.arange(0, 16)[:, None], tl.arange(0, D)[None, :], tl.load(lengths + b)
    heads = ((b * G + g) * GROUP + rows) * D + d
    queries = tl.load(q + heads, rows < GROUP, 0)
    acc, total = tl.zeros((16, D), tl.float32), tl.zeros((16,), tl.float32)
    top = total - float("inf")
    for j in range(0, length, BN):
        t = j + tl.arange(0, BN)
        pages = tl.load(table + b * W + t // PAGE, t < length, 0)
        at = (((pages * PAGE + t % PAGE) * G + g) * D)[:, None] + d
        scores = tl.dot(queries, tl.load(k + at).T) * scale
        scores = tl.where(t[None, :] < length, scores, -float("inf"))
        acc, total, top = attend(acc, total, top, scores, tl.load(v + at))
    tl.store(o + heads, acc / total[:, None], rows < GROUP)


def paged_decode(
    o: Tensor, q: Tensor, k: Tensor, v: Tensor, table: Tensor, n: Tensor
) -> Candidates:
    _, page, heads, depth = k.shape
    sizes = (table.shape[1], depth**-0.5 * LOG2E, heads, q.shape[1] // heads, page, depth)
    for s in space(BN=(64, 128), num_warps=(4, 8)):
        yield candidate(paged_decode_kernel, (len(q), heads), o, q, k, v, table, n, *sizes, **s)
