# RUN: %values %s
"""A fact about an index holds only where it was learnt, and only if nothing wrapped."""

import numpy as np

from harness import Module, exact, iota, window

TOP = 2**31 - 1
kernels = Module("""
kernel slice(i32 y[8], const i32 x[n], int start) grid(1) { store(y, load(x[start +: 8])); }
kernel i64_slice(i32 y[8], const i32 x[n], i64 start) grid(1) { store(y, load(x[start +: 8])); }
kernel u64_slice(i32 y[8], const i32 x[n], u64 start) grid(1) { store(y, load(x[start +: 8])); }
kernel store_slice(i32 y[n], int start) grid(1) { store(y[start +: 8], 1); }
kernel long_slice(i32 y[8], const i32 x[n], int start, int length) grid(1) {
    store(y, load(x[start +: length][0 +: 8]));
}
kernel tile(i32 y[8], const i32 x[n], int i) grid(1) { store(y, load(partition(x, [8])[i])); }
kernel product(i32 y[8], const i32 x[n], int i) grid(1) {
    if (i >= 0) store(y, load(x[i * 12 +: 8]));
}
kernel wrapping_test(i32 y[8], const i32 x[n], int i) grid(1) {
    store(y, -1);
    if (i >= 0 && i + 8 <= n) store(y, load(x[i +: 8]));
}
kernel after_branch(i32 y[3, 8], const i32 x[n], int i) grid(1) {
    store(y[0], -1);
    store(y[1], -1);
    if (i >= 0 && i <= n - 8 && i % 4 == 0) store(y[0], load(x[i +: 8]));
    else store(y[1], load(x[i +: 8]));
    store(y[2], load(x[i +: 8]));
}
kernel after_loop(i32 y[2, 8], const i32 x[n]) grid(1) {
    int i = 0;
    i32[8] total = 0;
    for (; i + 8 <= n; i += 8) total += load(x[i +: 8]);
    store(y[0], total);
    store(y[1], load(x[i +: 8]));
}
kernel carried(i32 y[4, 8], const i32 x[n], int step) grid(1) {
    int at = 0;
    for (int k = 0; k < 4; k++) {
        store(y[k], load(x[at +: 8]));
        at += step;
    }
}
kernel changed(i32 y[8], const i32 x[n], int i) grid(1) requires(n >= 8 && i == 0) {
    i += n - 3;
    store(y, load(x[i +: 8]));
}
kernel narrowed(i32 y[8], const i32 x[n], int i) grid(1) requires(i >= 0 && i <= n - 8) {
    store(y, load(x[(i8)i +: 8]));
}
kernel remainder(i32 y[8], const i32 x[n], int i) grid(1) requires(n >= 16) {
    store(y, load(x[i % 8 +: 8]));
}
kernel near_the_top(i32 y[1], int first, int last) grid(1) {
    int count = 0;
    for (int i = first; i <= last && count < 100; i++) count++;
    store(y, count);
}
""")

x = iota(20) + 1


def eight(start, values=x):
    return np.array([values[i] if 0 <= i < len(values) else 0 for i in range(start, start + 8)])


def wrapped(value):
    return (value + 2**31) % 2**32 - 2**31


for start in 0, 12, 13, -3, 20, TOP, TOP - 3, TOP - 7, -TOP - 1:
    kernels.slice(exact(eight(start)), x, start)
    kernels.store_slice(exact([start <= i < start + 8 for i in range(20)], before=0), start)
    is_taken = start >= 0 and wrapped(start + 8) <= 20
    kernels.wrapping_test(exact(eight(start) if is_taken else [-1] * 8), x, start)
for start in 3, -3, 2**32, 2**32 + 3, -(2**32), 2**63 - 1, 2**63 - 4, -(2**63), 2**62:
    kernels.i64_slice(exact(eight(start)), x, start)
for start in 3, 2**32 + 3, 2**63, 2**64 - 3:
    kernels.u64_slice(exact(eight(start)), x, start)
for start, length in (4, TOP), (TOP, TOP), (4, 3), (4, 0), (4, -1), (-2, 5), (-TOP - 1, TOP):
    kernels.long_slice(exact(eight(start) * (np.arange(8) < length)), x, start, length)
for i in 0, 2, 3, -1, 2**29, 2**29 + 1, -(2**29), TOP:
    kernels.tile(exact(eight(8 * i)), x, i)
for i in 0, 1, 2**30, 2**30 + 1, 357913941, 357913942:
    kernels.product(exact(eight(wrapped(12 * i))), x, i)
for i in 4, 5, 16, -4:
    rows = [eight(i), [-1] * 8] if i == 4 else [[-1] * 8, eight(i)]
    kernels.after_branch(exact([*rows, eight(i)]), x, i)
for n in 20, 16, 3, 0:
    whole = n // 8 * 8
    kernels.after_loop(exact([x[:whole].reshape(-1, 8).sum(0), eight(whole, x[:n])]), x[:n])
for step in 8, 5, -3, 2**31 - 2:
    kernels.carried(exact([eight(wrapped(k * step)) for k in range(4)]), x, step)
kernels.changed(exact(eight(17)), x, 0)
for i in 100, 253, 259:
    kernels.narrowed(exact(window(iota(300), (i + 128) % 256 - 128 + iota(8))), iota(300), i)
for i in 13, -13:
    kernels.remainder(exact(eight(int(np.fmod(i, 8)))), x, i)
kernels.near_the_top(exact([3]), TOP - 3, TOP - 1)
kernels.near_the_top(exact([100]), TOP - 3, TOP)
