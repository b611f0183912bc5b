# RUN: %values %s
"""A block cuts its piece into tiles, and no tile reaches past the piece."""

import numpy as np

from harness import Module, exact, iota

kernels = Module("""
kernel direct(f32 y[M, N] by [1, 2], const f32 x[M, N] by [1, 2]) { store(y, load(x)); }

kernel rows<int WIDTH, int B>(f32 y[M, N] by [1, WIDTH], const f32 x[M, N]) {
    auto source = partition(x, [1, B]);
    auto target = partition_mut(y, [1, B]);
    for (int j = 0; j < tiles(target, 1); j++)
        store(target[0, j], load(source[block(0), j]));
}
export whole_tiles = rows<8, 2>;
export overhang = rows<10, 4>;

kernel overhang_3d(f32 y[L, M, N] by [1, 1, 10], const f32 x[L, M, N]) {
    auto source = partition(x, [1, 1, 4]);
    auto target = partition_mut(y, [1, 1, 4]);
    for (int j = 0; j < tiles(target, 2); j++)
        store(target[0, 0, j], load(source[block(0), block(1), j]));
}

kernel neighbours(f32 y[M, N] by [3, 10], i32 owner[M, N] by [3, 10],
                  const f32 x[M, N] by [3, 10]) {
    auto source = partition(x, [2, 4]);
    auto target = partition_mut(y, [2, 4]);
    auto owners = partition_mut(owner, [2, 4]);
    for (int i = 0; i < tiles(target, 0); i++)
        for (int j = 0; j < tiles(target, 1); j++) {
            store(target[i, j], load(source[i, j]));
            store(owners[i, j], 10 * block(0) + block(1));
        }
}
""")

for name, shape in {
    "direct": (4, 8),
    "whole_tiles": (4, 8),
    "overhang": (3, 10),
    "overhang_3d": (2, 3, 10),
}.items():
    kernels[name](exact(iota(*shape)), iota(*shape))

for shape in (7, 23), (6, 20), (1, 1), (0, 23), (4, 32):
    row, column = np.indices(shape)
    kernels.neighbours(exact(iota(*shape)), exact(row // 3 * 10 + column // 10), iota(*shape))
