# RUN: %values %s
"""Accesses that move whole words agree with NumPy, and with -O0, which takes a word a lane."""

import numpy as np

from harness import Module, exact, iota, random

FAST = {"configurations": ["-O3", "-O0", "variants"], "layouts": ["dense", "padded", "scattered"]}
WIDTHS = ("u1", "i2", "u4", "i8")
FLOATS = [("u1", "bf16"), ("i2", "f16"), ("i4", "bf16"), ("u4", "f16"), ("i4", "f32")]
FLOATS += [("u1", "f32"), ("i8", "bf16"), ("u8", "f32")]

kernels = Module(
    """
kernel turn<type T, int FROM, int TO>(T y[A, B, C] packed(TO) by [32, 2, 32],
                                      const T x[A, B, C] packed(FROM) by [32, 2, 32]) {
    store(y, load(x));
}
kernel transposed<int TO>(u4 y[C, R] packed(TO), const u4 x[R, C] packed(1) by [8, 16]) {
    store(y[block(1) * 16 +: 16, block(0) * 8 +: 8], transpose(load(x)));
}
export transposed_0 = transposed<0>;
export transposed_1 = transposed<1>;
kernel to_float<type T, type F>(F y[R, C] by [2, 64], const T x[R, C] packed(1) by [2, 64]) {
    store(y, load(x));
}
kernel widen(i8 y[n] packed(0) by [16], const i4 x[n] packed(0) by [16]) { store(y, load(x)); }
kernel reinterpret(f32 y[n] by [16], const i4 x[n] packed(0) by [16]) { store(y, (u8)load(x)); }
kernel pads(i32 y[4, 16], u4 z[16] packed(0), const i4 x[n] packed(0), int pad) grid(1) {
    store(y[0], load(x[0 +: 16], .pad = -3));
    store(y[1], load(x[0 +: 16], .pad = 100));
    store(y[2], load(x[0 +: 16], .pad = (i8)pad));
    store(y[3], load(x[0 +: 16], .mask = iota(16) % 3 == 0));
    store(z, load(x[0 +: 16], .pad = 100));
}
void put_between(auto y, int low, int high) {
    store(y[0, 0 +: 32], iota(32), .mask = iota(32) >= low && iota(32) < high);
    store(y[1, 0 +: 32], iota(32), .mask = iota(32) % 3 == 0);
}
kernel part_of_piece(u4 y[2, n] packed(1) by [2, 32], int low, int high) {
    put_between(y, low, high);
}
kernel part_of_shared(u4 y[2, n] packed(1), int low, int high) grid(1) {
    put_between(y, low, high);
}
kernel put_rows(u4 y[R, C] packed(1), const i32 rows[4], int length) grid(1) {
    store(y[load(rows), 0 +: 16], 3 + 4 * iota(4)[:, newaxis], .mask = iota(16) < length);
}
kernel put_fields(u4 y[n] packed(0), const i32 at[8] by [4]) {
    scatter(y[load(at)], 1 << iota(4));
}
kernel in_chunks(i2 y[R, C] packed(1) by [1, C], const i2 x[R, C] packed(1) by [1, C]) {
    for (auto s : chunks(C, 32))
        store(y[0, s], ~load(x[0, s]));
}
"""
    + "".join(f"export turn_{t}_up = turn<{t}, 0, 2>;\n" for t in WIDTHS)
    + "".join(f"export turn_{t}_down = turn<{t}, 2, 0>;\n" for t in WIDTHS)
    + "".join(f"export {t}_to_{f} = to_float<{t}, {f}>;\n" for t, f in FLOATS),
    **FAST,
)

for type in WIDTHS:
    for shape in (32, 2, 64), (35, 3, 33):
        x = random(type, *shape)
        kernels[f"turn_{type}_up"](exact(x), x)
        kernels[f"turn_{type}_down"](exact(x), x)
for shape in (16, 32), (11, 21):
    x = random("u4", *shape)
    kernels.transposed_0(exact(x.T), x)
    kernels.transposed_1(exact(x.T), x)
for type, target in FLOATS:
    bits = int(type[1])
    x = iota(3, 101) % 2**bits - (2 ** (bits - 1) if type[0] == "i" else 0)
    kernels[f"{type}_to_{target}"](exact(x), x)

x = random("i4", 21)
kernels.widen(exact(x), x)
kernels.reinterpret(exact(x.astype(np.uint8)), x)
for n in 5, 8, 16:
    rows = [np.pad(x[:n], (0, 16 - n), constant_values=pad) for pad in (-3, 100, 7, 0)]
    rows[3][iota(16) % 3 != 0] = 0
    kernels.pads(exact(rows), exact(rows[1] & 15), x[:n], 7)

for n, low, high in (32, 3, 21), (27, 9, 12), (27, -5, 27), (28, 8, 100), (20, 7, 7):
    before, i = random("u4", 2, n), iota(n)
    after = np.where([(i >= low) & (i < high), i % 3 == 0], i & 15, before)
    kernels.part_of_piece(exact(after, before=before), low, high)
    kernels.part_of_shared(exact(after, before=before), low, high)

# Where indices repeat, one of the values lands, and no mixture of them.
before = random("u4", 3, 13)
first = before.copy()
first[[2, 0], :11] = [[3], [7]]
kernels.put_rows(exact(first, before=before), [2, 0, -1, 3], 11)
before = random("u4", 12)
choices = [np.where(iota(12) == 9, value, before) for value in (1, 2, 4, 8)]
kernels.put_fields(exact(*choices, before=before), [9] * 8)

for n in 64, 75:
    x = random("i2", 3, n)
    kernels.in_chunks(exact(~x), x)
