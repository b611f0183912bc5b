# One block's accesses keep their order under branches and after breaks. The transposed loads take
# each value from another thread than the one that stored it.
# RUN: %values %s
import numpy as np

from harness import Module, exact

kernels = Module("""
i32[32, 32] turned(auto y, int j) {
    store(y[0 +: 32, 0 +: 32], iota(32) + j);
    return load(transpose(y)[0 +: 32, 0 +: 32]);
}
kernel branch(i32 sums[32, 32], i32 y[32, 32], int n) grid(1) {
    i32[32, 32] total = 0;
    for (int j = 0; j < 40; j++)
        if (j < n)
            total += turned(y, j);
    store(sums, total);
}
kernel inner_loop(i32 sums[32, 32], i32 y[32, 32], const i32 steps[n]) grid(1) {
    i32[32, 32] total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < min(n, i + 1) - i; j++)
            total += turned(y, load(steps[i + j]));
    store(sums, total);
}
kernel early_exit(i32 sums[32, 32], i32 y[32, 32], int n) grid(1) {
    i32[32, 32] total = 0;
    for (int j = 0; j < 40; j++) {
        if (j > 1) {
            if (j == n)
                break;
        }
        if (j < n)
            total += turned(y, j);
    }
    store(sums, total);
}
kernel twin_branches(i32 sums[32, 32], i32 y[32, 32], int n) grid(1) {
    i32[32, 32] total = 0;
    for (int j = 0; j < 40; j++) {
        if (j < n)
            store(y[0 +: 32, 0 +: 32], iota(32) + j);
        if (j < n)
            total += load(transpose(y)[0 +: 32, 0 +: 32]);
    }
    store(sums, total);
}
""")

lanes = np.broadcast_to(np.arange(32), (32, 32))
for n in (1, 2, 30):
    sums = sum(lanes.T + j for j in range(n))
    kernels.branch(exact(sums), exact(lanes + n - 1), n)
    kernels.early_exit(exact(sums), exact(lanes + n - 1), n)
    kernels.twin_branches(exact(sums), exact(lanes + n - 1), n)
    kernels.inner_loop(exact(sums), exact(lanes + n - 1), np.arange(n))
