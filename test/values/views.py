# RUN: %values %s
"""Each kind of view, alone and composed with others."""

import numpy as np

from harness import Module, exact, iota, placed, random, window

i, j = np.indices((4, 8))


def within(array, rows, columns, height, width):
    """Lanes of the view of `array` that is `height` x `width`, padded where array is smaller."""
    return window(array[:height, :width], rows, columns)


# Views of 4 x 8, of the matrix x and the ints a and b, with their values.
READS = {
    "x[a +: 3, b +: 6][0 +: 4, 0 +: 8]": (
        lambda x, a, b: window(x, a + i, b + j) * (i < 3) * (j < 6)
    ),
    "x[1 +: 5, 2 +: 9][a +: 4, b +: 8]": lambda x, a, b: within(x[1:, 2:], a + i, b + j, 5, 9),
    "partition(x, [4, 8])[a, b]": lambda x, a, b: window(x, 4 * a + i, 8 * b + j),
    "partition(x, [4, 8], .step = [2, 3])[a, b]": lambda x, a, b: window(x, 2 * a + i, 3 * b + j),
    "partition(x, [4, 8], .step = [5, 12])[a, b]": lambda x, a, b: window(x, 5 * a + i, 12 * b + j),
    "partition(partition(x, [6, 10])[0, 1], [4, 8])[a, b]": (
        lambda x, a, b: within(x[:, 10:], 4 * a + i, 8 * b + j, 6, 10)
    ),
    "transpose(x)[a +: 4, b +: 8]": lambda x, a, b: window(x.T, a + i, b + j),
    "transpose(partition(x, [8, 4])[a, b])": lambda x, a, b: window(x, 8 * a + j, 4 * b + i),
    "partition(transpose(x), [4, 8])[a, b]": lambda x, a, b: window(x.T, 4 * a + i, 8 * b + j),
    "x[2 +: 4, :][3 * iota(4) - a, b +: 8]": lambda x, a, b: window(x[2:6], 3 * i - a, b + j),
    "transpose(x[7 - iota(8), b +: 4])": lambda x, a, b: window(x, 7 - j, b + i),
    "reversed[a +: 4, b +: 8]": lambda x, a, b: window(x[::-1, ::-1], a + i, b + j),
    "flat[a * N + b +: 8][0 +: 8]": lambda x, a, b: window(x.ravel(), a * x.shape[1] + b + j),
    "sheared[0 +: 4, 0 +: 8]": lambda x, a, b: window(x, i, a * i + b * j) * (j < 7),
    "partition(computed, [4, 8])[a, b]": (
        lambda x, a, b: window(2 * window(x, *np.indices((6, 11))) + iota(11), 4 * a + i, 8 * b + j)
    ),
    "indirect[a +: 4, 0 +: 8]": (
        lambda x, a, b: window(window(x, window(x, iota(5, 1), 0) % 7, iota(8)), a + i, j)
    ),
}
stores = "".join(f"store(y[{row}], load({text}));\n" for row, text in enumerate(READS))
reads = Module(f"""
kernel read(i32 y[R, 4, 8], const i32 x[M, N], int a, int b) grid(1) {{
    view reversed[i < M, j < N] = x[M - 1 - i, N - 1 - j];
    view flat[k < M * N] = x[k / N, k % N];
    view sheared[i < 4, j < 7] = x[i, a * i + b * j];
    view computed[i < 6, j < 11] = 2 * x[i, j] + j;
    view indirect[i < 5, j < 8] = x[x[i, 0] % 7, j];
    {stores}
}}
""")
for shape in (8, 16), (9, 21), (2, 3), (0, 4):
    x = iota(*shape) + 1
    for a, b in (0, 0), (1, 1), (-1, 0), (0, -1), (2, 2):
        reads.read(exact([f(x, a, b) for f in READS.values()]), x, a, b)

kernels = Module("""
kernel measures(i32 y[M, N] by [3, 5], i32 lanes[M, N] by [3, 5]) {
    auto whole = partition(y, [2, 4]);
    auto stepped = partition(y, [2, 2], .step = [1, 3]);
    store(y[0 +: 4, 0 +: 8], extent(y, 0) * 100000 + extent(y, 1) * 10000 + tiles(whole, 0) * 1000 +
                             tiles(whole, 1) * 100 + tiles(stepped, 0) * 10 + tiles(stepped, 1));
    store(lanes[0 +: 4, 0 +: 8], sum(inside(y[-1 +: 4, 1 +: 8])));
}
kernel permuted(i32 y[C, A, B] by [4, 2, 2], const i32 x[A, B, C]) {
    store(y, load(partition(permute(x, [2, 0, 1]), [4, 2, 2])[block(0), block(1), block(2)]));
}
kernel store_transposed(i32 y[N, M] by [8, 4], const i32 x[M, N]) {
    store(transpose(y), load(partition(x, [4, 8])[block(1), block(0)]));
}
kernel store_spaced(i32 y[n] by [20]) {
    auto spaced = partition_mut(y, [4], .step = [6]);
    for (int k = 0; k < tiles(spaced, 0); k++) store(spaced[k], k);
}
kernel store_split(i32 y[M, N], const i32 x[n] by [16]) {
    view flat[k < M * N] = y[k / N, k % N];
    store(flat[block(0) * 16 +: 16], load(x));
}
kernel store_reversed(i32 y[n], const i32 x[n] by [8]) {
    view reversed[k < n] = y[n - 1 - k];
    store(reversed[block(0) * 8 +: 8], load(x));
}
kernel clamped_piece(i32 y[n] by [6], const i32 x[n] by [6]) {
    store(y[0 +: 8], 100 * load(clamped(x)[-1 +: 8]) + load(clamped(x)[1 +: 8]));
}
kernel elements(i32 y[M, N], i32 got[4, 8], const i32 x[M, N], const i32 r[4, 1], const i32 c[8])
    grid(1) {
    store(got, gather(x[load(r), load(c)], .pad = -9, .mask = iota(8) != 2));
    scatter(y[load(r), load(c)], reshape(iota(32), [4, 8]), .mask = iota(8) != 2);
}
kernel captures(i32 y[2, 4], i32 x[4]) grid(1) {
    int shift = 1;
    view shifted[k < 4] = x[k + shift];
    shift = 2;
    store(y[0], load(shifted));
    store(x, 7);
    store(y[1], load(shifted));
}
kernel run_time_pieces(i32 y[n] by [size], int size) {
    for (auto s : chunks(extent(y, 0), 4)) store(y[s], 100 * block(0) + indices(s));
}
kernel chunked(f32 y[M, N] by [1, N], i32 counts[M] by [1], const f32 x[M, N], const f32 w[N]) {
    int count = 0;
    for (auto s : chunks(N, 16)) {
        store(y[0, s], load(y[0, s]) + load(x[block(0), s]) * load(w[s]) + indices(s));
        count += sum(inside(w[s]));
    }
    store(counts, count);
}
kernel unchecked(i32 y[8], const i32 x[n], int start) grid(1) {
    store(y, load(x[start +: 8], .unchecked = true), .unchecked = true);
}
// A row gather of a partition of a projection of a packed tensor.
kernel composed(i32 y[4, 8], const i4 x[R, C] packed(1), const i32 rows[4], int a) grid(1) {
    view odd[r < R / 2, c < C - 3] = x[2 * r + 1, c + 3];
    store(y, load(partition(odd, [4, 8])[a, 1][load(rows), 0 +: 8], .pad = 50));
}
""")

for shape in (6, 10), (7, 12):
    row, column = np.indices(shape)
    h, w = np.minimum(3, shape[0] - row // 3 * 3), np.minimum(5, shape[1] - column // 5 * 5)
    digits = [h, w, (h + 1) // 2, (w + 3) // 4, h, (w + 2) // 3]
    number = sum(digit * 10**place for place, digit in enumerate(reversed(digits)))
    kernels.measures(exact(number), exact(h * (w - 1)))
for shape in (2, 4, 8), (3, 5, 7):
    kernels.permuted(exact(iota(*shape).transpose(2, 0, 1)), iota(*shape))
for shape in (8, 16), (5, 11), (3, 0):
    x = iota(*shape)
    kernels.store_transposed(exact(x.T), x)
    kernels.store_split(exact(x), x.ravel())
    kernels.store_reversed(exact(x.ravel()[::-1]), x.ravel())
k = iota(47) % 20
kernels.store_spaced(exact(np.where(k % 6 < 4, k // 6, -1), before=-1))
k = iota(15)
first, last = k // 6 * 6, np.minimum(k // 6 * 6 + 5, 14)
kernels.clamped_piece(exact(100 * np.maximum(k - 1, first) + np.minimum(k + 1, last)), k)

x, r, c = iota(5, 6), np.c_[[4, -1, 0, 5]], np.array([5, 0, 1, 6, -1, 3, 2, 100])
masked = np.where(iota(8) == 2, -1, c)
y = np.full((5, 6), -1)
y[np.ix_([4, 0], c[[0, 1, 5, 6]])] = iota(4, 8)[np.ix_([0, 2], [0, 1, 5, 6])]
kernels.elements(exact(y, before=-1), exact(window(x, r, masked, pad=-9)), x, r, c)
kernels.captures(exact([[1, 2, 3, 0], [7, 7, 7, 0]]), exact([7] * 4, before=iota(4)))
for size in 1, 7, 100:
    kernels.run_time_pieces(exact(iota(23) // size * 100 + iota(23) % size), size)

for n in 0, 1, 3, 15, 16, 17, 64, 67:
    before, x, w = random("f32", 5, n), random("f32", 5, n), random("f32", n)
    kernels.chunked(exact(before + x * w + iota(n), before=before), exact([n] * 5), x, w)
# Inputs that are broadcast, reversed, or aligned unlike the output.
want = exact(before + x[0] * w + iota(n), before=before)
kernels.chunked(want, exact([n] * 5), placed(x[[0] * 5], (0, 1)), placed(w, (-1,)))
kernels.chunked(want, exact([n] * 5), placed(x[[0] * 5], offset=3), placed(w, offset=2))

kernels.unchecked(exact(iota(8) + 3), iota(11), 3)
kernels.unchecked(exact(iota(8)), iota(11), 4, error="unchecked", device="sim")
x, rows = random("i4", 13, 17), [3, 0, 4, 1]
for a in 0, 1:
    tile = x[1::2, 3:][4 * a : 4 * a + 4, 8:]
    kernels.composed(exact(window(tile, np.c_[rows], iota(8), pad=50)), x, rows, a)
