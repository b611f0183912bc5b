# RUN: %values %s
"""Swaps of tf32, which go through whole words."""

from harness import Module, exact

kernels = Module("""
kernel swap(tf32 y[n] by [4], f32 old[n] by [4], const tf32 x[n] by [4]) {
    store(old, (f32)atomic_xchg(y, load(x)));
}
kernel swap_if(tf32 y[n] by [4], f32 old[n] by [4], const tf32 x[n] by [4]) {
    store(old, (f32)atomic_cas(y, (tf32)2.0, load(x)));
}
""")
before, x = [2, -1.5, 2, 0.25, 2], [7, 8, -9, 10, 0.5]
kernels.swap(exact(x, before=before), exact(before), x)
kernels.swap_if(exact([7, -1.5, -9, 0.25, 0.5], before=before), exact(before), x)
