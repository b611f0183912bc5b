# RUN: %values %s
"""Control flow round tiles and memory, helpers, compile-time parameters and alternatives."""

import numpy as np

from harness import Module, exact, iota, random

kernels = Module(
    """
const int BIAS = 1;
typedef i32 Count;

kernel leave_early(i32 y[4, 4] , int stop) grid(1) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            if (4 * i + j == stop) return;
            if (j > i) break;
            store(y[i, j], 1);
        }
    store(y[0, 3], 2);
}
kernel carry_tiles(i32 y[8], const i32 x[M, 8]) grid(1) {
    i32[8] total = 0;
    int i = 0;
    while (i < M) {
        auto row = load(x[i++]);
        if (any(row < 0)) continue;
        if (sum(row) == 0) break;
        if (i % 2) total += row;
        else total *= 2;
    }
    store(y, total);
}
kernel assign_parameter(i32 y[n] by [4], int a) {
    a += block(0);
    if (a > 2) a = -a;
    store(y, a);
}
kernel short_circuit(i32 calls[3], i32 y[3], int a) grid(1) {
    store(y[0], a > 0 && atomic_add(calls[0], 1) == 0);
    store(y[1], a > 0 || atomic_add(calls[1], 1) == 5);
    store(y[2], a > 0 ? 7 : atomic_add(calls[2], 1));
}
kernel program_order(i32 y[n] by [n]) {
    for (int i = 1; i < n; i++) store(y[i], load(y[i - 1]) + load(y[i]));
    auto before = load(y[0 +: 8]);
    store(y[1 +: 8], before);
    store(y[0], load(y[n - 1]));
}
kernel reread(i32 y[n] by [8], const i32 x[n] by [8]) {
    store(y, load(x) + 1);
    store(y, load(x) * 2);
}

void exchange(auto &a, auto &b) { auto t = a; a = b; b = t; }
auto doubled(auto x) { x *= 2; return x; }
auto first<int B>(auto v) { return load(v[0 +: B]); }
auto sign_of(int x, auto t) { if (x < 0) return -t; return t; }
void fill_unless(auto v, bool skip) { if (skip) return; store(v, 9); }
kernel helpers(i32 y[4, 4], const i32 x[n], int k) grid(1) {
    auto a = first<4>(x);
    auto b = doubled(a);
    if (k < 0) exchange(a, b);
    store(y[0], a);
    store(y[1], sign_of(k, b));
    fill_unless(y[2], k < 0);
    fill_unless(y[3], k >= 0);
}
kernel unrolled(i32 y[16], const i32 x[16]) grid(1) {
    [[unroll]] for (int width = 1; width < 16; width *= 2) {
        if (width == 4) continue;
        store(y[width +: width], load(x[0 +: width]) + width);
    }
}
kernel shadowing(i32 y[1], int by, int grid) grid(1) {
    int max = by + grid, view = 2, type = 3, packed = 4, requires = 5;
    store(y, max * view + type + packed + requires);
}

kernel parameters<type T = Count, int B = tune(4, 8), bool NEGATE = false, float SCALE = 1.5>(
    T y[n] by [B]) {
    if (NEGATE) store(y, (T)(-SCALE * B));
    else store(y, (T)(SCALE * B) + BIAS);
}
export negated = parameters<f32, .NEGATE = true, .SCALE = 0.25>;

kernel multiple<int K>(i32 y[n] by [K]) requires(n % K == 0) { store(y, K); }
export widest = multiple<8>, multiple<4>, multiple<2>;

kernel expressions(i32 y[2 * n + k] by [3], const i32 x[n], int k) {
    store(y[0 +: 4], n * 100 + blocks(0) * 10 + extent(y, 0));
}
kernel per_processor(i32 y[n]) grid(SM_COUNT) {
    for (int i = block(0); i < n; i += blocks(0)) store(y[i], i);
}
[[occupancy(2), worker_warps(4), ctas(1)]] kernel hinted(i32 y[n] by [128]) { store(y, 1); }
kernel checked(i32 y[1], int a) grid(1) {
    assert(a > 0, "a must be positive");
    store(y, a);
}
""",
    flags=["-DBIAS=10"],
    configurations=["-O3", "-O0"],
    layouts=["dense", "dlpack"],
)

for stop in 0, 5, 13, 99:
    want = np.tri(4) * (iota(4, 4) < stop)
    want[0, 3] = 2 * (stop == 99)
    kernels.leave_early(exact(want, before=0), stop)

x = random("i32", 7, 8, low=1, high=50)
x[2, 5], x[5] = -1, 0
kernels.carry_tiles(exact(4 * x[0] + x[4]), x)
kernels.assign_parameter(exact(np.repeat([1, 2, -3, -4], 4)[:15]), 1)
kernels.short_circuit(exact([1, 0, 0], before=0), exact([1, 1, 7]), 1)
kernels.short_circuit(exact([0, 1, 1], before=0), exact([0, 0, 0]), 0)

x = random("i8", 12).astype(int)
sums = x.cumsum()
kernels.program_order(exact([sums[-1], *sums[:8], *sums[9:]], before=x))
kernels.reread(exact(2 * x), x)
same = exact(2 * (x + 1), before=x)
kernels.reread(same, same)

v = np.array([1, 2, 3, 0])
kernels.helpers(exact([v, 2 * v, [9] * 4, [0] * 4], before=0), v[:3], 1)
kernels.helpers(exact([2 * v, -v, [0] * 4, [9] * 4], before=0), v[:3], -1)
kernels.unrolled(exact([0, 1, 2, 3, 0, 0, 0, 0, *range(8, 16)], before=0), iota(16))
kernels.shadowing(exact([18]), 1, 2)

kernels.parameters(exact([16] * 5))
kernels.negated(exact([-1] * 5))
for n, k in (16, 8), (12, 4), (6, 2):
    kernels.widest(exact([k] * n))
kernels.widest(exact([0] * 7), error="n % K == 0")

kernels.expressions(exact([333] * 6 + [331]), [0, 0, 0], 1)
kernels.expressions(exact([0] * 8), [0, 0, 0], 1, layouts=["dlpack"], error="2 * n + k")
kernels.per_processor(exact(iota(300)))
kernels.hinted(exact([1] * 200))
kernels.checked(exact([3]), 3)
kernels.checked(exact([0]), 0, error="a must be positive", device="sim")
kernels.checked(exact([0]), 0, error="assert", device="gpu", layouts=["dense"])
