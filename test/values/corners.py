# RUN: %values %s
"""The less travelled forms of the language."""

import numpy as np

from harness import Module, exact, iota, random, window

x = iota(4, 8) - 9
# Expressions of the 4 x 8 tile v, the view x that it came from, and k, which is 2 at run time.
EXPRESSIONS = {
    "v[k]": x[2],
    "v[k + 2]": 0,
    "v[-k]": 0,
    "v[1, 3] + v[k, k]": x[1, 3] + x[2, 2],
    "cat(v[(k - 1) * 2 +: 2], v[0 +: 2])": np.roll(x, 2, 0),
    "sum(v, .axis = -1)": x.sum(1, keepdims=True),
    "cumsum(v > 0, .axis = -2)": (x > 0).cumsum(0),
    "reduce(v, max, -100, .axis = 0)": x.max(0),
    "load(x[:, newaxis, k])": x[:, 2:3],
    "load(x[newaxis, 1])": x[1],
    "load(x[(u8)(iota(4) - 1), :])": window(x, [255, 0, 1, 2]),
    "load(x[(i8)(iota(4) - 1), :])": window(x, [-1, 0, 1, 2]),
    "load(x[(i64)iota(4) << 32, :])": window(x, [0, 9, 9, 9]),
    "load(x[(u32)iota(4) - 1, :], .pad = k)": window(x, [9, 0, 1, 2], pad=2),
    "load(clamped(x)[iota(4) * 3 - k, k +: 8])": x[np.ix_([0, 1, 3, 3], (iota(8) + 2).clip(0, 7))],
    "load(clamped(x[k +: 0, :])[0 +: 4])": 0,
    "load(clamped(x[3 +: 4, :])[0 +: 4])": x[3],
    "gather(x[v & 3, v & 7])": x[x & 3, x & 7],
    "gather(x[k, v])": window(x, 2, x),
    "inside(x[k +: 4, -k +: 8])": (iota(4, 1) < 2) & (iota(8) >= 2),
    "extent(x[k +: 100], 0) * 10 + extent(x[9 +: 4], 0)": 20,
    "tiles(partition(x, [k + 1, k + 1]), -1)": 3,
    "(v > 0) & (v < 5) ^ !(v % 2)": ((x > 0) & (x < 5)) ^ (x % 2 == 0),
    "v & 0x80000001": np.where(x < 0, -(2**31), 0) + (x & 1),
    "apply(negated, v)": -x,
    "load(lower_half(x)[0 +: 4])": window(x, [2, 3, 4, 5]),
    "width(v[0]) + sizeof(bf16) + (i32 == int) + (f16 == bf16)": 11,
    "zero": 0,
    "int(mma((f16)v, (f16)(iota(8)[:, newaxis] == 7 - iota(8))))": x[:, ::-1],
    "(int)sqrt(v * v + 0)": abs(x),
}
stores = "".join(f"store(y[{i}], {text});\n" for i, text in enumerate(EXPRESSIONS))

kernels = Module(
    f"""
auto negated(auto t) {{ return -t; }}
auto apply(auto f, auto t) {{ return f(t); }}
auto lower_half(auto v) {{ return v[2 +: 2]; }}
int width<int N>(i32[N] t) {{ return N; }}

kernel expressions(i32 y[n, 4, 8], const i32 x[4, 8], int k) grid(1) {{
    auto v = load(x);
    i32[4, 8] zero;
    {stores}
}}"""
    + r"""
kernel merged(i32 y[n], int rows) grid(rows) {
    view matrix[i < rows, j < 6] = y[i * 6 + j];
    store(matrix[block(0), 0 +: 8], 10 * block(0) + iota(8));
}
kernel broadcast_batch(f32 c[2, 4, 4], const f16 a[2, 4, 8], const f16 b[8, 4]) grid(1) {
    store(c, mma(load(a), load(b)));
}
kernel flags(bool y[n] by [8], i32 count[1], const bool a[n] by [8], const u8 b[n] by [8]) {
    store(y, !load(a) && load(b));
    atomic_add(count[0], sum(load(a)));
}
kernel pads(f8e4m3 a[4], bf16 b[4], u64 c[4], f64 d[4], const f8e4m3 w[1], const bf16 x[1],
            const u64 y[1], const f64 z[1]) grid(1) {
    store(a, load(w[0 +: 4], .pad = NAN));
    store(b, load(x[0 +: 4], .pad = -0.0));
    store(c, load(y[0 +: 4], .pad = 18446744073709551615ul));
    store(d, load(z[0 +: 4], .pad = INFINITY));
}
kernel packed_atomics(i4 y[n] packed(0), i32 old[8], const i32 at[8]) grid(1) {
    store(old, atomic_max(y[load(at)], iota(8) - 4));
}
kernel chunk_exits(i32 y[2], const i32 x[n]) grid(1) {
    int found = -1, positive = 0;
    for (auto s : chunks(n, 4)) {
        auto v = load(x[s]);
        if (!any(v > 0)) continue;
        positive++;
        if (any(v == 7)) {
            found = min(v == 7 ? indices(s) : n);
            break;
        }
    }
    store(y[0], found);
    store(y[1], positive > 0);
}
kernel nested_chunks(f32 y[M, N], const f32 x[N, M]) grid(1) {
    for (auto r : chunks(M, 4))
        for (auto c : chunks(N, 8)) store(y[r, c], transpose(load(x[c, r])));
}
kernel shifted_chunks(f32 y[M, N] by [1, N], const f32 x[M, N + 3] by [1, N + 3]) {
    for (auto s : chunks(N, 16)) store(y[0, s], load(x[0, 3 +: N][s]) - load(x[0, s]));
}
kernel divides(f64 y[2], f64 d, f16 h) grid(1) {
    store(y[0], d * (1.0 / 3));
    store(y[1], h * 0.1f);
}
kernel print_tile(const i32 x[2, 2], u8 byte, f16 half) grid(1) {
    printf("%x|%5.2f|100%%|", byte, half);
    printf("%d\n", load(x));
}
"""
)

kernels.expressions(exact([np.broadcast_to(w, x.shape) for w in EXPRESSIONS.values()]), x, 2)
kernels.merged(exact(iota(16) // 6 * 10 + iota(16) % 6), 3)
a, b = random("f16", 2, 4, 8), random("f16", 8, 4)
kernels.broadcast_batch(exact(a @ b), a, b)
a, b = random("bool", 21), random("u2", 21) * 64
kernels.flags(exact(~a & (b > 0)), exact([a.sum()], before=0), a, b)
pads = np.nan, -0.0, np.uint64(2**64 - 1), np.inf
kernels.pads(*(exact(np.array([type(pad)(1), pad, pad, pad])) for pad in pads), [1], [1], [1], [1])

before, at = random("i4", 11), np.array([10, 0, 7, 8, 3, 11, -1, 1])
after = np.pad(before, (0, 1))
np.maximum.at(after, at, iota(8) - 4)
kernels.packed_atomics(exact(after[:11], before=before), exact(window(before, at)), at)

kernels.chunk_exits(exact([9, 1]), [0, 0, 0, 0, 0, 1, 0, 0, 0, 7, 7, 0, 0, 0, 7])
kernels.chunk_exits(exact([-1, 0]), [0, -1, 0, 0, 0])
for m, n in (8, 16), (5, 37), (3, 0):
    x = random("f32", n, m)
    kernels.nested_chunks(exact(x.T), x)
    x = random("f32", m, n + 3)
    kernels.shifted_chunks(exact(x[:, 3:] - x[:, :n]), x)
kernels.divides(exact([1, 3 * np.float32(0.1)]), 3, 3)
kernels.print_tile(
    iota(2, 2), 200, 1.5, prints="c8| 1.50|100%|[[0, 1], [2, 3]]\n", layouts=["dense"]
)
