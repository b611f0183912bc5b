# RUN: %values %s
"""Emulated float atomics skip NaN, in memory or in the operand, and order negative numbers."""

import numpy as np

from harness import Module, exact

TYPES = ("f16", "bf16", "f32", "f64")
kernels = Module(
    """
kernel extremes<type T>(T top[7], T bottom[7], const T x[M, 7] by [1, 7]) {
    atomic_max(top[0 +: 8], load(x[0, 0 +: 8]));
    atomic_min(bottom[0 +: 8], load(x[0, 0 +: 8]));
}
"""
    + "".join(f"export of_{type} = extremes<{type}>;\n" for type in TYPES),
    configurations=["-O3"],
)

nan, inf = np.nan, np.inf
before = np.array([nan, -nan, 1, -1, -inf, inf, -2])
x = np.array([[2, -3, nan, -nan, -5, 5, -4], [nan, -2, nan, -0.5, -6, inf, 3]])
top, bottom = (exact(f(before, f(*x)), before=before) for f in (np.fmax, np.fmin))
for type in TYPES:
    kernels[f"of_{type}"](top, bottom, x)
