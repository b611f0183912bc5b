# RUN: %values %s
"""Projections, procedural views and clamped views."""

import numpy as np

from harness import Module, exact, iota, pack, random, refused, window

kernels = Module("""
void convolve<bool CLAMP>(auto y, auto x, auto w, int s, int d, int b, int q) {
    f32[8, 4] acc = 0;
    for (int r = 0; r < extent(w, 0); r++) {
        view padded[o < extent(y, 0), i < extent(x, 1)] = x[floordiv(o * s + r * d + b, q), i];
        auto nearest = clamped(x, .axis = 0);
        view clamp[o < extent(y, 0), i < extent(x, 1)] = nearest[floordiv(o * s + r * d + b, q), i];
        auto taps = CLAMP ? load(clamp[0 +: 8, 0 +: 4]) : load(padded[0 +: 8, 0 +: 4]);
        acc = mma(taps, load(w[r, 0 +: 4, 0 +: 4]), acc);
    }
    store(y[0 +: 8, 0 +: 4], acc);
}
kernel conv<int S, int D, int B, int Q, bool CLAMP = false>(
    f32 y[O, CO], const f32 x[L, CI], const f32 w[R, CI, CO]) grid(1) {
    convolve<CLAMP>(y, x, w, S, D, B, Q);
}
export dense = conv<1, 1, 0, 1>;
export dilated = conv<3, 2, 0, 1>;
export padded = conv<1, 1, -1, 1>;
export clamp = conv<1, 1, -1, 1, true>;
export rational = conv<4, 6, -2, 6>;
kernel run_time(f32 y[O, CO], const f32 x[L, CI], const f32 w[R, CI, CO], int s, int d, int b)
    grid(1) {
    convolve<false>(y, x, w, s, d, b, 1);
}

kernel max_pool(f32 y[O] by [64], const f32 x[L]) {
    view window[o < O, r < 3] = x[2 * o + r - 1];
    store(y, max(load(window[block(0) * 64 +: 64, 0 +: 4], .pad = -INFINITY), .axis = 1));
}
kernel resize(f32 y[8], const f32 x[L]) grid(1) {
    auto nearest = clamped(x);
    view taps[o < 8, r < 2] = nearest[floordiv(2 * o - 1, 4) + r];
    view shares[o < 8] = floormod(2 * o - 1, 4) / 4.0;
    store(y, load(taps[:, 0]) * (1 - load(shares)) + load(taps[:, 1]) * load(shares));
}
kernel procedural(f32 y[M, N] by [2, 4]) {
    view w[row < M, column < N] = row - floormod(2 * column - 3, 4) / 4.0;
    store(y, load(w[block(0) * 2 +: 2, block(1) * 4 +: 4]));
}
kernel packed_projection(i32 y[4, 16], u32 raw[4, 2], const i4 x[R, C] packed(1)) grid(1) {
    view odd_rows[r < 4, c < 16] = x[2 * r + 1, c];
    store(y, load(odd_rows));
    store(raw, load(words(odd_rows)));
}
kernel clamp_and_pad(i32 y[8, 8], i32 both[8, 8], const i32 x[M, N]) grid(1) {
    store(y, load(clamped(x, .axis = 0)[-2 +: 8, -2 +: 8], .pad = -1));
    store(both, load(clamped(x)[-2 +: 8, -2 +: 8]));
}
kernel store_odd(i32 y[n]) grid(1) {
    view odd[i < 6] = y[2 * i + 1];
    store(odd[0 +: 8], iota(8));
}
""")

CONVOLUTIONS = {
    "dense": (10, (8, 4, 3, 2), (1, 1, 0, 1), [1, 16, 17, -10, 5, 20, 7, 1], 346),
    "dilated": (22, (6, 4, 4, 3), (3, 2, 0, 1), [40, 8, 32, 28, 10, 20], 505),
    "padded": (6, (6, 4, 3, 2), (1, 1, -1, 1), [-4, 1, 16, 17, -10, 10], 203),
    "clamp": (6, (6, 4, 3, 2), (1, 1, -1, 1), [-3, 1, 16, 17, -10, 7], 219),
    "run_time": (8, (6, 4, 3, 2), (2, 1, -1, 1), [-4, 16, -10, 20, 1, 0], 150),
    "rational": (4, (6, 2, 2, 3), (4, 6, -2, 6), [-1, 6, 11, 11, -5, 10], 55),
}
for name, (length, (outputs, co, taps, ci), (s, d, b, q), column, total) in CONVOLUTIONS.items():
    x, w = iota(length, ci) % 7 - 1, iota(taps, ci, co) % 5 - 1
    at = (np.arange(outputs)[:, None] * s + np.arange(taps) * d + b) // q
    y = np.einsum("ori,ric->oc", window(x, at.clip(0, length - 1) if name == "clamp" else at), w)
    assert (list(y[:, 0]), y.sum()) == (column, total)
    kernels[name](exact(y), x, w, *([s, d, b] if name == "run_time" else []))

kernels.max_pool(exact([-2, -1, -1]), [-5, -2, -7, -1, -3])
kernels.resize(exact([0, 0.25, 0.75, 1.25, 1.75, 2.25, 2.75, 3]), [0, 1, 2, 3])
kernels.procedural(exact(np.arange(4)[:, None] + [-0.25, -0.75] * 3))

x = random("i4", 7, 16)
rows = window(x, [1, 3, 5, 7])
kernels.packed_projection(exact(rows), exact(pack(rows, 4, 1)), x)

x, at = iota(3, 4), np.arange(-2, 6)
rows = at.clip(0, 2)[:, None]
kernels.clamp_and_pad(exact(window(x, rows, at, pad=-1)), exact(x[rows, at.clip(0, 3)]), x)

for n in 20, 9:
    i = np.arange(n)
    kernels.store_odd(exact(np.where((i % 2 == 1) & (i < 12), i // 2, -5), before=-5))

for body, text in {
    "view w[o < 4, r < 4] = y[o + r]; store(w, 1);": "overlap",
    "view w[k < 16] = y[k / 8]; store(w, 1);": "overlap",
    "store(clamped(y)[0 +: 4], 1);": "clamped",
    "view w[i < 4] = i + 1; store(w, 1);": "procedural",
    "store(x[0 +: 4], 1);": "const",
    "store(y[0 +: 4], load(clamped(x)[0 +: 4], .unchecked = true));": "clamped",
}.items():
    refused(f"kernel k(i32 y[n], const i32 x[n]) grid(1) {{ {body} }}", text)
