# RUN: %values %s
"""One axis is indexed by a tile, and the others by slices."""

import numpy as np

from harness import Module, exact, iota, refused, window

kernels = Module("""
kernel copy(i32 y[M, N], const i32 x[M, N]) grid(1) {
    auto rows = iota(8);
    store(y[rows, 0 +: 4], load(x[rows, 0 +: 4]));
}
kernel even_rows(i32 y[4, 2], const i32 x[M, N]) grid(1) { store(y, load(x[2 * iota(4), 0 +: 2])); }
kernel fill_even_rows(i32 x[M, N]) grid(1) { store(x[2 * iota(8), 0 +: 4], 99); }
kernel fixed_start(i32 y[8, 4], const i32 x[M, N]) grid(1) { store(y, load(x[iota(8), 2 +: 4])); }

kernel load_rows<int R, int C>(i32 y[R, C], const i32 x[M, N], const i32 rows[R], int c) grid(1) {
    store(y, load(x[load(rows), c +: C]));
}
export load_8x2 = load_rows<8, 2>;
export load_4x4 = load_rows<4, 4>;
export load_4x8 = load_rows<4, 8>;

kernel store_rows(i32 x[M, N], const i32 v[4, 4], const i32 rows[4], int c) grid(1) {
    store(x[load(rows), c +: 4], load(v));
}
kernel load_window(i32 y[4, 4], const i32 x[M, N], int r, int c) grid(1) {
    store(y, load(x[r +: 4, c +: 4]));
}
kernel store_window(i32 x[M, N], const i32 v[4, 4], int r, int c) grid(1) {
    store(x[r +: 4, c +: 4], load(v));
}
kernel columns(i32 y[M, N], const i32 x[M, N], const i32 from[4], const i32 to[4], int r) grid(1) {
    store(y[r +: 4, load(to)], load(x[r +: 4, load(from)]));
}
kernel middle(i32 y[2, 4, 2], const i32 x[L, M, N], const i32 rows[4]) grid(1) {
    store(y, load(x[1 +: 2, load(rows), -1 +: 2]));
}
""")

x = iota(8, 4)
kernels.copy(exact(x), x)
kernels.even_rows(exact(x[::2, :2]), x)
kernels.fill_even_rows(exact(np.where(np.arange(8)[:, None] % 2, x, 99), before=x))
kernels.fixed_start(exact(iota(8, 8)[:, 2:6]), iota(8, 8))
for c in 0, 1, 2:
    kernels.load_8x2(exact(x[:, c : c + 2]), x, range(8), c)


def load_rows(table, rows, start, width):
    want = window(table, np.c_[rows], start + np.arange(width))
    kernels[f"load_4x{width}"](exact(want), table, rows, start)


load_rows(x, [7, 4, 2, 3], 0, 4)
load_rows(x, [0, 0, 4, 6], 0, 4)
load_rows(iota(4, 8), [0, 1, 2, 3], 6, 4)
load_rows(x, [6, 7, 8, 9], 0, 4)
load_rows(x, [-1, 0, -(2**31), 2**31 - 1], 0, 4)
load_rows(x, [0, 1, 2, 3], -3, 8)
load_rows(iota(0, 4), [0, 1, 2, 3], 0, 4)

v = 100 + iota(4, 4)
first, second = x.copy(), x.copy()
first[[0, 4, 6]], second[[0, 4, 6]] = v[[0, 2, 3]], v[1:]
kernels.store_rows(exact(first, second, before=x), v, [0, 0, 4, 6], 0)


def stored(rows, columns, values):
    padded = np.pad(x, 16)
    padded[np.ix_(16 + np.asarray(rows), 16 + np.asarray(columns))] = values
    return exact(padded[16:-16, 16:-16], before=x)


for c in 2, -1, 4, -4:
    kernels.store_rows(stored([7, -1, 2, 8], range(c, c + 4), v), v, [7, -1, 2, 8], c)

for r, c in (2, 0), (-1, 0), (0, -3), (6, 2), (-3, -3), (8, 0), (-4, 0), (0, 4):
    rows, columns = range(r, r + 4), range(c, c + 4)
    kernels.load_window(exact(window(x, np.c_[rows], columns)), x, r, c)
    kernels.store_window(stored(rows, columns, v), v, r, c)

for r in 0, 6, -2:
    rows, sources, targets = range(r, r + 4), [3, 3, 9, 0], [0, 2, 1, -1]
    moved = window(x + 50, np.c_[rows], sources)
    kernels.columns(stored(rows, targets, moved), x + 50, sources, targets, r)

cube, rows = iota(2, 5, 4), [4, 0, 5, 2]
kernels.middle(exact(window(cube, *np.ix_([1, 2], rows, [-1, 0]))), cube, rows)

for subscripts, texts in {
    "reshape(iota(4), [2, 2]), 0 +: 4": ["1D"],
    "iota(4), iota(4)": ["exactly one index", "gather"],
    "iota(4), 0 +: 4, 0 +: 4": ["does not match", "rank"],
    "iota(4), 0 +: 3": ["power of two"],
}.items():
    for access in f"load(x[{subscripts}])", f"store(x[{subscripts}], 1)":
        refused(f"kernel k(i32 x[M, N]) grid(1) {{ {access}; }}", *texts)
