# Loads keep their place before a store where tileiras cuts a reduction. Only a GPU can fail these.
# RUN: %values %s
import numpy as np

from harness import Module, exact, random

kernels = Module("""
auto weighed(auto v) {
    return reshape(sum(v[:, newaxis, :] * (iota(32)[:, newaxis] + 1), .axis = 1), [2, 32]);
}
kernel shifted(i32 y[2, 32]) grid(1) {
    store(y, weighed(load(y[-1 +: 2, :])));
}
kernel joined(i32 y[2, 32], const i32 x[2, 32]) grid(1) {
    store(y, weighed(load(x)) + load(y[-1 +: 2, :]));
}
kernel cleared(i32 y[2, 32], i32 z[2, 32]) grid(1) {
    auto v = load(y[-1 +: 2, :]);
    store(y, 1);
    store(z, weighed(v));
}
kernel repeated(i32 y[2, 32], int trips) grid(1) {
    for (int i = 0; i < trips; i++)
        store(y, weighed(load(y[-1 +: 2, :])) + i + 1);
}
kernel mirrored(u2 y[32, 32] packed(0)) grid(1) {
    store(y, load(transpose(y)) + load(y));
}
""")
WEIGHT = 32 * 33 // 2


def above(y):
    return np.pad(y, ((1, 0), (0, 0)))[:2]


y, x = random("i32", 2, 2, 32, low=-100, high=100)
kernels.shifted(exact(WEIGHT * above(y), before=y))
kernels.joined(exact(WEIGHT * x + above(y), before=y), x)
kernels.cleared(exact(0 * y + 1, before=y), exact(WEIGHT * above(y)))
kernels.repeated(exact(WEIGHT * above(WEIGHT * above(y) + 1) + 2, before=y), 2)
y = random("u2", 32, 32)
kernels.mirrored(exact((y.T + y) & 3, before=y))
