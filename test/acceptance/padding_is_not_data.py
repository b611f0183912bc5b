# RUN: %values %s
"""Pad lanes are refused where they would change a result, and harmless elsewhere."""

import numpy as np

from harness import Module, close, exact, iota, random, refused

ROW = (
    "kernel k(f32 y[M] by [1], const f32 x[M, N] by [1, N]) {{ auto v = load(x[0, 0 +: 16]); {} }}"
)
refused(ROW.format("store(y, max(v));"), "pad")
refused(ROW.format("store(y, sum(exp(v)));"), "pad")
refused(ROW.format("f32 mean = sum(v) / N; store(y, sum((v - mean) * (v - mean)));"), "pad")
refused(
    """kernel k(f32 y[V, 4], const f32 x[n, 4] by [8, 4], const i32 ids[n] by [8]) {
        store(y[load(ids), 0 +: 4], load(x));
    }""",
    "pad",
)
refused("kernel k(i32 y[n] by [8], const i32 x[n] by [8]) { store(y, load(x, .pad = -INFINITY)); }")

kernels = Module("""
kernel statistics(f32 y[M, 3] by [1, 3], const f32 x[M, N] by [1, N]) {
    auto row = x[0, 0 +: 16];
    auto v = load(row);
    f32 mean = sum(v) / N;
    store(y[0, 0], max(load(row, .pad = -INFINITY)));
    store(y[0, 1], sum(exp(load(row, .pad = -INFINITY))));
    store(y[0, 2], sum(inside(row) ? (v - mean) * (v - mean) : 0));
}
kernel put_padded(f32 y[V, 4], const f32 x[n, 4] by [8, 4], const i32 ids[n] by [8]) {
    store(y[load(ids, .pad = -1), 0 +: 4], load(x));
}
kernel put_masked(f32 y[V, 4], const f32 x[n, 4] by [8, 4], const i32 ids[n] by [8]) {
    store(y[load(ids), 0 +: 4], load(x), .mask = inside(ids)[:, newaxis]);
}
kernel divide(i32 q[n] by [8], i32 r[n] by [8], const i32 a[n] by [8], const i32 b[n] by [8]) {
    store(q, load(a) / load(b));
    store(r, load(a) % load(b));
}
kernel computed_options(f32 y[8], const f32 x[n], f32 pad, int limit) grid(1) {
    const int LATENCY = 2 * 2;
    store(y, load(x[0 +: 8], .pad = 2 * pad, .mask = iota(8) != limit, .latency = LATENCY,
                  .tma = LATENCY < 0));
}
""")

for n in 1, 11, 16:
    x = random("f32", 3, n, high=0)
    kernels.statistics(close(np.c_[x.max(1), np.exp(x).sum(1), n * x.var(1)]), x)

x, ids, before = random("f32", 3, 4), [5, 2, 3], iota(6, 4).astype(float)
after = before.copy()
after[ids] = x
kernels.put_padded(exact(after, before=before), x, ids)
kernels.put_masked(exact(after, before=before), x, ids)
kernels.divide(exact([3, -3, 0]), exact([1, -1, 7]), [7, -7, 7], [2, 2, 0])
kernels.computed_options(exact([0, 1, 9, 3, 4, 9, 9, 9]), iota(5), 4.5, 2)
