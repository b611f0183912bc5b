# RUN: %values %s
"""Helpers and builtins as compile-time arguments, and parameters deduced from a tile's type."""

import numpy as np

from harness import Module, exact, iota

kernels = Module(
    """
auto square(auto x) { return x * x; }
void double_it(auto &x) { x *= 2; }
T last<type T, int N>(T[N] t) { return t[N - 1] + extent(t, 0); }

kernel map<auto F = square>(i32 y[n] by [8], const i32 x[n] by [8]) { store(y, F(load(x))); }
kernel repeat<auto STEP>(i32 y[1], int count) grid(1) {
    int value = last(iota(4));
    for (int i = 0; i < count; i++)
        STEP(value);
    store(y, value);
}
export sizes = map<abs>;
export repeat = repeat<double_it>;
""",
    configurations=["-O3"],
    layouts=["dense"],
)
x = iota(11) - 5
kernels.map(exact(x * x), x)
kernels.sizes(exact(np.abs(x)), x)
kernels.repeat(exact([56]), 3)
