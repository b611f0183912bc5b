# RUN: %values %s
"""Reads that a group of lanes shares, and views whose pad is left to their reads."""

import numpy as np

from harness import Module, exact, iota, random, window

kernels = Module(
    """
kernel scaled(f32 y[2, 64], const i4 w[N, K] packed(1), const f32 s[N, G], u8 first) grid(1) {
    view weights[n < N, k < K] = w[n, k] * s[n, k / 16];
    store(y, load(weights[0 +: 2, 8 * first +: 64]));
}
kernel late(i32 y[n] by [8], const i32 x[n] by [8], int count) {
    auto v = gather(x[iota(8) ^ 1]);
    store(y, 100);
    store(y, iota(8) < count ? v : 0);
}
kernel groups(f32 y[3, 64], const f32 s[n], u8 k) grid(1) {
    store(y[0], gather(s[iota(64) / 24], .pad = 9));
    store(y[1], gather(s[5 - (4 * k + iota(64)) / 16], .mask = iota(64) >= 6));
    store(y[2], gather(s[iota(64) >> 3], .mask = iota(64) % 5 != 0));
}
""",
    configurations=["-O3", "-O0"],
    layouts=["dense", "scattered"],
)

# Lanes past the end stay positive zeros, even in a group whose scale is negative or infinite.
for n, k, first in (2, 64, 0), (1, 37, 0), (2, 72, 3):
    w, s = random("u2", n, k) + 1, random("f32", n, -(-k // 16), high=0)
    s[0, -1] = np.inf
    weights = w * s.repeat(16, 1)[:, :k]
    kernels.scaled(exact(window(weights, iota(2, 1), 8 * first + iota(64))), w, s, first)

i = iota(64)
for n, k in (2, 1), (8, 7):
    s = random("f32", n)
    rows = [
        window(s, i // 24, pad=9),
        np.where(i >= 6, window(s, 5 - (4 * k + i) // 16), 0),
        np.where(i % 5, window(s, i >> 3), 0),
    ]
    kernels.groups(exact(rows), s, k)

# A read never moves past a store, even to a tensor with another name.
x = iota(16) + 1
both = exact(np.where(iota(16) % 8 < 6, x[iota(16) ^ 1], 0), before=x)
kernels.late(both, both, 6)
