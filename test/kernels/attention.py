# RUN: %values %s
"""The library's attention kernels and rotary embedding."""

import numpy as np
from library import library

from harness import close, random

kernels = library(
    "attention",
    "rope",
    causal="attention<bf16, 32, true, 32, 16>",
    full="attention<f16, 32, false, 16, 32>",
    paged="paged_decode<bf16, 32, 3, 4, 16>",
    rope="rope<f32, 16>",
)


def attention(q, k, v, seen=True):
    weights = np.exp(0.25 * q @ k.swapaxes(-1, -2)) * seen
    return weights @ v / np.maximum(weights.sum(-1, keepdims=True), 1e-300)


for batch, heads, groups, m, n in (1, 2, 2, 64, 64), (2, 2, 1, 37, 37), (1, 1, 1, 3, 45):
    q = random("bf16", batch, heads, m, 32)
    k, v = random("bf16", 2, batch, groups, n, 32)
    shared = k.repeat(heads // groups, 1), v.repeat(heads // groups, 1)
    kernels.full(close(attention(q, *shared)), q, k, v, 0.25)
    kernels.causal(close(attention(q, *shared, np.tri(m, n))), q, k, v, 0.25)

lengths, table = [40, 17, 1, 0], random("i32", 4, 10, low=0, high=12)
q, (k, v) = random("bf16", 4, 6, 32), random("bf16", 2, 12, 4, 2, 32)
keys, values = (cache[table].reshape(4, 40, 2, 32).swapaxes(1, 2) for cache in (k, v))
seen = np.arange(40) < np.reshape(lengths, (4, 1, 1, 1))
o = attention(q.reshape(4, 2, 3, 32), keys, values, seen).reshape(q.shape)
kernels.paged(close(o), q, k, v, table, lengths, 0.25)

x, positions = random("f32", 3, 11, 16), np.array([0, 7, 30])
turns = np.exp(1j * positions[:, None, None] * 10000.0 ** (-np.arange(8) / 8))
turned = (x[..., :8] + 1j * x[..., 8:]) * turns
want = np.concatenate([turned.real, turned.imag], -1)
kernels.rope(close(want), x, positions, 10000)
in_place = close(want, before=x)
kernels.rope(in_place, in_place, positions, 10000)
