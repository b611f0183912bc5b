# Retiled kernels, and divisions that the host prepares, give the same values as -O0 and NumPy.
# RUN: %values %s
import numpy as np

from harness import Module, exact

kernels = Module(
    """
kernel neighbours(i16 y[H, W] by [2, 128], const i16 x[V, W], const i32 ids[H]) {
    int i = block(0) * 2, j = block(1) * 128;
    auto rows = load(ids[i +: 2]);
    store(y, load(x[i - 1 +: 2, j +: 128], .pad = 7) - load(x[rows, j + 1 +: 128]) + j + iota(128));
}
kernel turned(i8 y[N, M] by [16, 16], const i8 x[M, N]) {
    store(y, transpose(load(x[block(1) * 16 +: 16, block(0) * 16 +: 16])));
}
// The row's guard is proved from the grid, which another tiling no longer has.
kernel scaled(i32 y[L, M, N] by [1, 1, 64], const i32 x[L, M, N] by [1, 1, 64], const i32 s[M]) {
    auto before = load(x);
    store(y, before * load(s[block(1)]));
    store(y, load(y) + before, .mask = block(2) * 64 + iota(64) != 2);
}
kernel optional(i32 y[M, N] by [2, 128], const i32 x[p & 1], int p) {
    store(y, load(x[0], .pad = 7));
}
kernel head(i32 y[M, N] by [2, 128], const i32 x[P]) {
    store(y, load(x[0], .pad = 7));
}
// Other tiles would cut a row, and one block would change what another has yet to read.
kernel rebased(i32 y[M, N]) grid(cdiv(M, 2), cdiv(N, 128)) requires(N <= 128) {
    auto piece = y[block(0) * 2 +: 2, block(1) * 128 +: 128];
    store(piece, load(piece) - load(y[block(0) * 2 +: 2, 0 +: 1]));
}
kernel bytes(i8 c[n] by [64], const i8 a[n] by [64], const i8 b[n] by [64]) {
    store(c, load(a) - load(b));
}
kernel divide(i32 q[n] by [64], i32 r[n] by [64], const u32 x[n] by [64], int d, int e)
    requires(d >= 0)
{
    auto natural = (i32)(load(x) >> 1);
    store(q, natural / d + e / d);
    store(r, natural % d);
}
""",
    configurations=("-O3", "-O0", "variants"),
)
rng = np.random.default_rng(2)


def integers(*shape):
    return rng.integers(-60, 60, shape)


for height, width in (1, 1), (70, 3), (65, 32), (8, 40), (17, 64), (17, 65), (5, 136), (16, 257):
    x, ids = integers(8, width), rng.integers(-2, 10, height)
    above = np.pad(x, ((1, height), (0, 0)), constant_values=7)[:height]
    looked_up = np.pad(x, ((2, 2), (0, 1)))[ids + 2, 1:]
    kernels.neighbours(exact(above - looked_up + np.arange(width)), x, ids)

for shape in (
    (1, 1),
    (3, 700),
    (700, 3),
    (300, 32),
    (300, 33),
    (32, 131),
    (33, 131),
    (80, 48),
    (65, 67),
):
    x = integers(*shape)
    kernels.turned(exact(x.T), x)

for shape in (1, 1, 1), (3, 5, 7), (2, 67, 16), (2, 3, 130):
    x, s = integers(*shape), integers(shape[1])
    y = x * s[:, None] + x * (np.arange(shape[2]) != 2)
    kernels.scaled(exact(y), x, s)
    both = exact(y, before=x)
    kernels.scaled(both, both, s)

for x in [], [3]:
    kernels.optional(exact(np.full((3, 5), (*x, 7)[0])), x, len(x))
    kernels.head(exact(np.full((3, 5), (*x, 7)[0])), x)

for shape in (700, 3), (90, 25):
    y = integers(*shape)
    kernels.rebased(exact(y - y[:, :1], before=y))

for n in 1, 4095, 4097:
    a, b = integers(2, n)
    kernels.bytes(exact(a - b), a, b)

# The reciprocal is least exact just below a multiple of the divisor.
LARGEST = 2**31 - 1
for d in 0, 1, 2, 3, 7, 641, 65535, 2**30, 2**30 + 1, LARGEST - 1, LARGEST:
    top = LARGEST // max(d, 1) * d
    x = np.clip(
        [0, 1, d - 1, d, d + 1, top - 1, top, LARGEST, *rng.integers(0, 2**31, 56)], 0, LARGEST
    )
    quotients = x // d - 5 // d if d else 0 * x
    kernels.divide(exact(quotients), exact(x % d if d else x), 2 * x + 1, d, -5, layouts=("dense",))
