# A loop with no trips leaves each variable as it was. Only a GPU shows the faults behind this.
# RUN: %values %s
from harness import Module, exact

kernels = Module(
    """
kernel counted(i32 y[2], int n, int p, int q) grid(1) {
    for (int i = 0; i < n; i++)
        p = q = i * i;
    store(y[0], p);
    store(y[1], q);
}
kernel uncounted(i32 y[2], int n, int p, int q) grid(1) {
    for (int i = 1; i < n; i *= 3)
        p = q = i;
    store(y[0], p);
    store(y[1], q);
}
// Having left the loop and having returned are such a pair.
kernel leaves(i32 y[8], int n, int skip, int last) grid(1) {
    for (int j = 0; j < n; j++) {
        auto v = load(y[j +: 2]);
        if (j == skip)
            continue;
        store(y[j + 1 +: 2], v + 1);
        if (j == last)
            return;
        store(y[j + 2 +: 2], v);
    }
    store(y[7], -1);
}
""",
    configurations=("-O3", "-O0"),
    layouts=("dense",),
)

kernels.counted(exact([7, 9]), 0, 7, 9)
kernels.counted(exact([4, 4]), 3, 7, 9)
kernels.uncounted(exact([7, 9]), 1, 7, 9)
kernels.uncounted(exact([9, 9]), 10, 7, 9)
kernels.leaves(exact([0, 0, 0, 0, 0, 0, 0, -1], before=0), 0, 9, 9)
kernels.leaves(exact([0, 1, 0, 0, 0, 0, 0, -1], before=0), 2, 1, 9)
kernels.leaves(exact([0, 1, 2, 1, 0, 0, 0, 0], before=0), 3, 9, 1)
