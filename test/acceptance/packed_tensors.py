# RUN: %values %s
"""Fields of 1 to 8 bits, moved between axes and multiplied."""

import numpy as np

from harness import Module, exact, iota, pack, random

kernels = Module("""
kernel repack_3d(u4 y[L, R, C] packed(2) by [1, 8, 16],
                 const u4 x[L, R, C] packed(1) by [1, 8, 16]) {
    store(y, load(x));
}
kernel repack(u4 y[R, C] packed(1) by [64, 256], const u4 x[R, C] packed(0) by [64, 256]) {
    store(y, load(x));
}
kernel quantised(f32 c[M, N] by [4, 4], const i4 w[M, K] packed(1), const f32 s[M, K / 8],
                 const f32 x[K, N]) {
    view weights[m < M, k < K] = w[m, k] * s[m, k / 8];
    f32[4, 4] acc = 0;
    for (int k = 0; k < K; k += 16)
        acc = mma(load(weights[block(0) * 4 +: 4, k +: 16]),
                  load(x[k +: 16, block(1) * 4 +: 4]), acc);
    store(c, acc);
}
""")


def values(*shape):
    return iota(*shape) % 15 + 1


# The harness's packing is the documented one.
assert list(pack(values(1, 8, 16), 4, 1).flat[:2]) == [0x87654321, 0x98765432]
assert list(pack(values(1, 8, 16), 4, 2).flat[:4]) == [
    0x87654321,
    0x1FEDCBA9,
    0x98765432,
    0x21FEDCBA,
]
assert list(pack(values(3, 5), 4, 1).flat) == [0x00054321, 0x000A9876, 0x000FEDCB]

for shape in (1, 8, 16), (1, 8, 8), (2, 11, 19):
    kernels.repack_3d(exact(values(*shape)), values(*shape))
for shape in (3, 5), (8, 12), (0, 8), (65, 257):
    kernels.repack(exact(values(*shape)), values(*shape))
for shape in (4096, 256), (8192, 32), (1024, 12):
    kernels.repack(exact(values(*shape)), values(*shape), layouts=["dense"])

w, s, x = iota(4, 32) % 16 - 8, (iota(4, 4) + 1) / 2, iota(32, 4) % 7 - 3
c = w * s.repeat(8, 1) @ x
assert list(c[0]) == [11.5, 30.5, 21.5, -40]
assert c.sum() == 610
kernels.quantised(exact(c), w, s, x)

MOVES = [
    ("u1", 0, 1),
    ("u2", 1, 0),
    ("i2", 0, 1),
    ("i4", 1, 0),
    ("u4", 0, 0),
    ("i4", 1, 1),
    ("u8", 0, 1),
    ("i8", 1, 0),
]
moves = Module(
    "".join(
        f"""
kernel move_{type}_{source}{target}({type} y[R, C] packed({target}) by [32, 32],
    i32 plain[R, C] by [32, 32], const {type} x[R, C] packed({source}) by [32, 32]) {{
    store(y, load(x));
    store(plain, load(x));
}}"""
        for type, source, target in MOVES
    ),
    configurations=["-O3", "-O0"],
)
for type, source, target in MOVES:
    for shape in (32, 64), (37, 41), (1, 1):
        x = random(type, *shape)
        moves[f"move_{type}_{source}{target}"](exact(x), exact(x), x)

parts = Module("""
kernel read_words(u32 y[R, W] by [4, 2], const u4 x[R, C] packed(1) by [4, 16]) {
    store(y, load(words(x)));
}
kernel write_words(i4 y[R, C] packed(0) by [16, 4], const u32 x[W, C] by [2, 4]) {
    store(words(y), load(x));
}
kernel narrow(i4 y[n] packed(0) by [16], const i32 x[n] by [16]) { store(y, load(x)); }
kernel read_part(i32 y[4], const i4 x[n] packed(0), int start) grid(1) {
    store(y, load(x[start +: 4], .pad = -3));
}
kernel write_part(u4 y[n] packed(0) by [32], int start) { store(y[start +: 4], iota(4) + 9); }
kernel share_words(u2 y[n] packed(0)) grid(cdiv(n, 3)) { store(y[3 * block(0) +: 2], block(0)); }
kernel scatter_fields(u4 y[n] packed(0), const i32 at[8]) grid(1) {
    scatter(y[load(at)], iota(8));
}
kernel gather_rows(i32 y[4, 8], const i4 x[R, C] packed(0), const i32 rows[4]) grid(1) {
    store(y, load(x[load(rows), 1 +: 8]));
}
""")

x = random("u4", 5, 24)
parts.read_words(exact(pack(x, 4, 1)), x)
x = random("i4", 24, 5)
parts.write_words(exact(x), pack(x, 4, 0))
for n in 16, 21, 3:
    x = random("i32", n)
    parts.narrow(exact(x & 15), x)
x = random("i4", 13)
for start in -2, 0, 3, 6, 11, 13:
    parts.read_part(exact(np.pad(x, 4, constant_values=-3)[start + 4 : start + 8]), x, start)
before = random("u4", 45)
for start in -1, 2, 6, 11, 30:
    lane = np.arange(45) % 32 - start
    parts.write_part(
        exact(np.where((lane >= 0) & (lane < 4), lane + 9, before), before=before), start
    )
before, i = random("u2", 50), np.arange(50)
parts.share_words(exact(np.where(i % 3 < 2, i // 3 % 4, before), before=before))
before, at = random("u4", 20), [3, 4, 19, 0, 8, 7, 20, -1]
after = before.copy()
after[at[:6]] = range(6)
parts.scatter_fields(exact(after, before=before), at)
x = random("i4", 11, 7)
parts.gather_rows(exact(np.pad(x, ((0, 1), (0, 2)))[[10, 0, 11, 7], 1:]), x, [10, 0, 11, 7])
