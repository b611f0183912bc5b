# The rewrites of products give the same values as -O0 and NumPy.
# RUN: %values %s
import numpy as np

from harness import Module, close, exact, random

kernels = Module(
    """
kernel product<type T, int BM, int BN>(f32 c[M, N] by [BM, BN], const T a[M, K], const T b[K, N]) {
    f32[BM, BN] acc = 0;
    for (int k = 0; k < cdiv(K, 16); k++)
        acc = mma(load(a[block(0) * BM +: BM, k * 16 +: 16]),
                  load(b[k * 16 +: 16, block(1) * BN +: BN]), acc);
    store(c, acc);
}
export split = product<f32, 128, 64>;
export square = product<f32, 64, 64>;
export staged = product<f32, 64, 32>;
export widened = product<f32, 16, 16>;
export halves = product<f16, 32, 32>;

// One sum is transposed and the other is not, and neither starts at zero.
kernel two_sums(f32 c[64, 128], f32 d[128, 64], const f32 a[128, K], const f32 b[K, 128]) grid(1) {
    f32[64, 128] wide = load(c);
    f32[128, 64] tall = load(d);
    for (int k = 0; k < cdiv(K, 16); k++) {
        wide = mma(load(a[0 +: 64, k * 16 +: 16]), load(b[k * 16 +: 16]), wide);
        tall = mma(load(a[:, k * 16 +: 16]), load(b[k * 16 +: 16, 64 +: 64]), tall);
    }
    store(c, wide);
    store(d, tall);
}

kernel batch(f32 c[2, M, 16], const f32 a[2, M, K], const f32 b[2, K, 16]) grid(1) {
    f32[2, 256, 16] acc = 0;
    for (int k = 0; k < cdiv(K, 16); k++)
        acc = mma(load(a[:, 0 +: 256, k * 16 +: 16]), load(b[:, k * 16 +: 16]), acc);
    store(c[:, 0 +: 256], acc);
}

kernel causal(f32 y[M, 32] by [32, 32], const f16 q[M, 32] by [32, 32], const f16 k[N, 32],
              int shift) {
    auto rows = block(0) * 32 + iota(32)[:, newaxis];
    f32[32, 32] acc = 0, zero = 0;
    for (int j = 0; j < cdiv(N, 32); j++) {
        auto scores = mma(load(q), transpose(load(k[j * 32 +: 32])), zero);
        auto columns = j * 32 + iota(32);
        acc += columns < N && columns <= (i64)rows + shift && rows != 3 ? scores : 1;
    }
    store(y, acc);
}

// A running sum that changes sign, so a step that is late or lost shows.
kernel chained(f32 y[M, 16] by [64, 16], const f16 q[M, 16] by [64, 16], const f16 k[N, 16],
               const f16 v[N, 16], int first) {
    f32[64, 16] acc = 1;
    f32[64, 1] count = 0;
    for (int j = first; j < cdiv(N, 16); j++) {
        auto weights = mma(load(q), transpose(load(k[j * 16 +: 16]))) > 0 ? 1.0 : 0;
        acc = mma((f16)weights, load(v[j * 16 +: 16]), acc * (count > 8 ? -1.0 : 1));
        count += sum(weights, .axis = 1) + 1;
    }
    store(y, acc + count);
}

// What comes before and after a shared sum must happen once.
kernel fused(i32 c[M, N] by [16, 32], const i8 a[M, K], const i8 b[K, N], i32 blocks[1]) {
    i32[16, 32] acc = load(c) + block(1);
    for (int k = 0; k < cdiv(K, 32); k++)
        acc = mma(load(a[block(0) * 16 +: 16, k * 32 +: 32]),
                  load(b[k * 32 +: 32, block(1) * 32 +: 32]), acc);
    store(c, max(acc, -5));
    atomic_add(blocks[0], 1);
}

void square(auto c, auto tile) {
    f32[32, 32] acc = 0;
    store(c, mma(tile, tile, acc));
}
kernel grouped(f32 c[H, 32, 32] by [1, 32, 32], const f16 a[G, 32, 32], int share) {
    square(c[0], load(a[block(0) / share]));
}
kernel paged(f32 c[32, 32], const f16 a[P, 8, 32], const i32 table[W], int first) grid(1) {
    view rows[t < 32, d < 32] = a[table[first + t / 8], t % 8, d];
    square(c, load(rows));
}
""",
    configurations=("-O3", "-O0", "variants"),
)
generator = np.random.default_rng(0)
UNIT_ROUNDOFF = 2.0**-24


def full_precision(*shape):
    """From 1 to 2, with all 24 bits in use."""
    return generator.uniform(1, 2, shape).astype(np.float32).astype(float)


for kernel in kernels.split, kernels.square, kernels.staged, kernels.widened:
    a, b = full_precision(20, 24), full_precision(24, 12)
    kernel(close(a @ b, 24 * UNIT_ROUNDOFF, 0), a, b)
    # A single term keeps every bit of either factor, however large or small.
    for scale in 1, 2.0**-102, 2.0**-120, 2.0**-140, 2.0**127:
        x = (a * scale).astype(np.float32).astype(float)
        x[0, 0] = np.float32(scale * (2 - 2.0**-23))
        kernel(exact(x), x, np.eye(24), layouts=("dense",))
        kernel(exact(x), np.eye(20), x, layouts=("dense",))
    a, b = random("f32", 130, 20, low=1), random("f32", 20, 12, low=1)
    a[1, 17], a[2, 3], b[17, 5], b[17, 6] = np.inf, np.nan, 0, -1
    with np.errstate(invalid="ignore"):
        kernel(exact((a[:, :, None] * b).sum(1)), a, b, layouts=("dense", "misaligned"))

for k in 0, 21:
    a, b = random("f32", 128, k), random("f32", k, 128)
    c, d = random("f32", 64, 128), random("f32", 128, 64)
    kernels.two_sums(exact(c + a[:64] @ b, before=c), exact(d + a @ b[:, 64:], before=d), a, b)

# Staged in every misaligned layout, and then too small for it.
for m, n, k in (64, 40, 72), (37, 35, 301), (3, 5, 7):
    a, b = random("f16", m, k), random("f16", k, n)
    kernels.halves(exact(a @ b + 0.0), a, b)

for m, n, shift in (96, 96, 0), (70, 45, 0), (40, 100, 37), (70, 70, -40), (33, 40, 2**31 - 1):
    q, k = random("f16", m, 32), random("f16", n, 32)
    rows, columns = np.ogrid[:m, : -(-n // 32) * 32]
    scores = np.pad(q @ k.T, [(0, 0), (0, -n % 32)])
    scores = np.where((columns < n) & (columns <= rows + shift) & (rows != 3), scores, 1)
    kernels.causal(exact(scores.reshape(m, -1, 32).sum(1) + 0.0), q, k, shift, layouts=("dense",))

# With a share of 1 or -2, the last blocks read outside, so the host's test must fail.
a = random("f16", 3, 32, 32)
for share in 2, 1, -2:
    tiles = np.pad(a, [(0, 3), (0, 0), (0, 0)])[(np.arange(6) / share).astype(int)]
    kernels.grouped(exact(tiles @ tiles + 0.0), a, share)

# Outside the table the page is 0, and outside the pages the rows are zeros.
a, table = random("f16", 3, 8, 32), [2, -1, 1, 3, 2]
for first in 0, 3, -2:
    pages = np.pad(table, 4)[4 + first : 8 + first]
    tile = np.pad(a, [(0, 1), (0, 0), (0, 0)])[pages].reshape(32, 32)
    kernels.paged(exact(tile @ tile + 0.0), a, table, first, layouts=("dense", "padded"))

# A batch is retried as a whole.
a, b = full_precision(2, 9, 16), np.stack([np.eye(16)] * 2)
for scale in 1, 2.0**-120:
    a[1] *= scale
    kernels.batch(exact(a), a, b, layouts=("dense",))

for n, first in (16, 0), (32, 0), (75, 0), (75, 3), (75, 5), (75, 9):
    q, k, v = random("f16", 70, 16), random("f16", n, 16), random("f16", n, 16)
    acc, count = np.ones((70, 16)), np.zeros((70, 1))
    for j in range(first * 16, n, 16):
        weights = q @ k[j : j + 16].T > 0
        acc = weights @ v[j : j + 16] + np.where(count > 8, -acc, acc)
        count = count + weights.sum(1, keepdims=True) + 1
    kernels.chained(exact(acc + count), q, k, v, first, layouts=("dense", "misaligned"))

# With one trip, or a count that the shares do not divide, some shares are empty.
for m, n, k in (20, 48, 16), (16, 32, 1056), (3, 37, 2000):
    a, b, before = random("i8", m, k), random("i8", k, n), random("i32", m, n, low=-9, high=9)
    c = np.maximum(a.astype(int) @ b + before + np.arange(n) // 32, -5)
    kernels.fused(exact(c, before=before), a, b, exact([-(-m // 16) * -(-n // 32)], before=0))
