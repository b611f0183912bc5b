# RUN: %values %s
# REQUIRES: gpu
"""Offsets do not wrap in a tensor of more than 2^32 elements."""

from harness import Module

kernels = Module(
    """
auto pattern(auto i) { return (u8)(i % 251); }

kernel fill(u8 y[i64 n] by [4096]) { store(y, pattern(block(0) * 4096 + iota(4096))); }
kernel increment_rows(u8 y[M, N] by [4, 1024]) { store(y, load(y) + 1); }
kernel increment_chunks(u8 y[M, N] by [1, N]) {
    for (auto s : chunks(N, 4096)) store(y[0, s], load(y[0, s]) + 1);
}
kernel last_rows(u8 y[4, 16], const u8 x[M, N]) grid(1) {
    store(y, load(x[M - 1 - iota(4), N - 16 +: 16]));
}
""",
    configurations=["-O3", "-O0"],
)

kernels.program(
    r"""
#include "module.h"
#include <stdio.h>

#define MUST(call) if (call) return printf("%s\n", ctile_last_error()), 1

static int check(int64_t rows, int64_t columns) {
    int64_t n = rows * columns;
    uint8_t *x, *corner, got[64];
    MUST(ctile_alloc((void **)&x, n) || ctile_alloc((void **)&corner, 64));
    MUST(fill_launch(NULL, x, n));
    MUST(increment_rows_launch(NULL, x, rows, columns));
    MUST(increment_chunks_launch(NULL, x, rows, columns));
    MUST(last_rows_launch(NULL, corner, x, rows, columns) || ctile_download(got, corner, 64));
    for (int i = 0; i < 64; i++)
        if (got[i] != (n - i / 16 * columns - 16 + i % 16) % 251 + 2)
            return printf("the last rows are wrong at %d\n", i), 1;
    int64_t starts[] = {0, (1ll << 31) - 32, (1ll << 32) - 32, n - 64};
    for (int k = 0; k < 4; k++) {
        MUST(ctile_download(got, x + starts[k], 64));
        for (int i = 0; i < 64; i++)
            if (got[i] != (starts[k] + i) % 251 + 2)
                return printf("element %lld is wrong\n", (long long)starts[k] + i), 1;
    }
    return ctile_free(x) || ctile_free(corner);
}

int main(void) { return check(65600, 65536) || check(65601, 65537); }
""",
    device="gpu",
)
