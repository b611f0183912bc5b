# The rewrites of streaming kernels give the same values as -O0 and NumPy.
# RUN: %values %s
import numpy as np

from harness import Module, close, exact, random

kernels = Module("""
kernel whole(i32 y[M, N] by [1, N], const i16 x[M, N] by [1, N]) requires(N <= 1024) {
    auto v = load(x[0, 0 +: 1024], .pad = 3);
    store(y[0, 0 +: 1024], v * iota(1024) + sum(v) + max(v));
}
kernel walked(i32 y[M, N] by [1, N], const i32 x[M, N] by [1, N]) {
    i32[1024] sums = 0;
    for (auto s : chunks(N, 1024))
        sums += load(x[0, s]);
    for (auto s : chunks(N, 1024))
        store(y[0, s], load(x[0, s]) - sum(sums));
}
kernel trimmed(f32 y[M, N] by [1, N], const f32 x[M, N] by [1, N]) requires(N <= 3072) {
    auto v = load(x[0, 0 +: 4096], .pad = 0.5);
    store(y[0, 0 +: 4096], v + sum(v) + min(v));
}
kernel short_rows<int LONGEST>(i32 y[M, N] by [32, N], const i32 x[M, N] by [32, N])
    requires(N <= LONGEST) {
    auto v = load(x[:, 0 +: 64], .pad = 3);
    store(y[:, 0 +: 64], v * iota(64) + sum(v, .axis = 1) + min(v, .axis = 1));
}
export cut = short_rows<64>;
export cut_and_trimmed = short_rows<48>;
kernel all_nan(f32 y[M] by [1], const f32 x[M, N] by [1, N]) requires(N <= 1024) {
    store(y, max(load(x[0, 0 +: 1024], .pad = NAN)));
}
kernel extremes<type T>(f32 y[M, 2], const T x[M, N] by [1, N]) requires(N <= 3072) {
    f32[4096] v = load(x[0, 0 +: 4096], .pad = NAN);
    store(y[block(0), 0], min(v));
    store(y[block(0), 1], max(v));
}
export brain_extremes = extremes<bf16>;
export half_extremes = extremes<f16>;
kernel shifted<int D>(i16 y[H, W] by [2, 128], const i16 x[H, W]) {
    store(y, load(x[block(0) * 2 +: 2, block(1) * 128 + D +: 128], .pad = 7));
}
export left = shifted<-3>;
export right = shifted<10>;
[[persistent]]
kernel histogram(i32 counts[8], const i32 x[n] by [16]) {
    atomic_add(counts[load(x, .pad = -1)], 1);
}
[[persistent]]
kernel mark(i32 seen[8], const i32 x[n] by [16]) {
    scatter(seen[load(x, .pad = -1)], 1);
}
kernel turned(i32 y[16, 16], const i16 x[15, 16]) grid(1) {
    store(y, load(transpose(x)[0 +: 16, 0 +: 16]));
}
kernel flat(i32 y[L, M, N] by [1, 2, 256], const i8 x[L, M, N] by [1, 2, 256], int k) {
    store(y, load(y) + load(x) * k + N);
}
""")
rng = np.random.default_rng(1)


def integers(*shape):
    return rng.integers(-100, 100, shape)


# Nine rows of an odd length start at every offset within a vector.
for n in (1, 7, 9, 1015, 1017, 1023):
    x = integers(9, n)
    padded = np.pad(x, ((0, 0), (0, 1024 - n)), constant_values=3)
    y = x * np.arange(n) + padded.sum(1, keepdims=True) + padded.max(1, keepdims=True)
    kernels.whole(exact(y), x)
kernels.all_nan(exact(np.full(5, -np.inf)), np.full((5, 301), np.nan))

for n in (3, 1023, 1025, 2047, 3001):
    x = integers(5, n)
    kernels.walked(exact(x - x.sum(1, keepdims=True)), x)

for n in (5, 2049, 3071, 3072):
    x = random("f32", 5, n)
    padded = np.pad(x.astype(float), ((0, 0), (0, 4096 - n)), constant_values=0.5)
    kernels.trimmed(close(x + padded.sum(1, keepdims=True) + padded.min(1, keepdims=True)), x)

for n in (1, 17, 33, 47, 48, 63):
    x = integers(70, n) + 50
    padded = np.pad(x, ((0, 0), (0, 64 - n)), constant_values=3)
    y = x * np.arange(n) + padded.sum(1, keepdims=True) + padded.min(1, keepdims=True)
    kernels.cut(exact(y), x)
    if n <= 48:
        kernels.cut_and_trimmed(exact(y), x)

for n in (2, 1025, 3071):
    x = random("bf16", 9, n).astype(float)
    x[0], x[1, 0], x[2, 1], x[3] = np.nan, np.nan, -np.inf, 2.0**-24
    y = np.stack([np.fmin.reduce(x, 1, initial=np.inf), np.fmax.reduce(x, 1, initial=-np.inf)], 1)
    kernels.brain_extremes(exact(y), x)
    kernels.half_extremes(exact(y), x)

for width in (8, 128, 136, 131):
    x = integers(3, width)
    padded = np.pad(x, ((0, 0), (3, 10)), constant_values=7)
    kernels.left(exact(padded[:, :width]), x)
    kernels.right(exact(padded[:, 13:]), x)

for shape in ((1, 1, 1), (3, 5, 301), (2, 4, 256)):
    x, before = integers(*shape), integers(*shape)
    kernels.flat(exact(before + 3 * x + shape[2], before=before), x, 3)

x = rng.integers(0, 7, 1000)
counts = np.bincount(x, minlength=8)
kernels.histogram(exact(counts, before=0), x)
kernels.mark(exact(counts > 0, before=0), x)

x = integers(15, 16)
kernels.turned(exact(np.pad(x, ((0, 1), (0, 0))).T), x)
