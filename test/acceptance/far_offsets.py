# RUN: %values %s
"""Offsets do not wrap in a small tensor whose rows lie more than 2^31 elements apart."""

from harness import Module

# Each kernel sets y to x + 1.
kernels = Module("""
kernel pieces(i8 y[M, N] by [4, 16], const i8 x[M, N] by [4, 16]) { store(y, load(x) + 1); }
kernel chunked(i8 y[M, N] by [1, N], const i8 x[M, N] by [1, N]) {
    for (auto s : chunks(N, 16)) store(y[0, s], load(x[0, s]) + 1);
}
kernel indexed(i8 y[M, N], const i8 x[M, N]) grid(1) {
    auto rows = 63 - iota(64);
    store(y[rows, 0 +: 64], load(x[rows, 0 +: 64]) + 1);
}
kernel atomic(i8 y[M, N], const i8 x[M, N]) grid(M) {
    atomic_add(y[block(0), 0 +: 64], gather(x[block(0), iota(64)]) + 1);
}
kernel product(i8 y[M, N] by [16, 64], const i8 x[M, N] by [16, 64]) {
    store(y, mma(load(x), (i8)(iota(64)[:, newaxis] == iota(64))) + 1);
}
""")

kernels.program(r"""
#include "module.h"
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define MUST(call) if (call) return printf("%s\n", ctile_last_error()), 1

enum { LENGTH = 48, GAP = 64 };
typedef __typeof__(pieces_launch_dl) launcher;

// Each line of memory holds a row of x, then one of y; or their columns, if `along` is 0.
static int check(launcher *launch, int8_t *memory, int lines, int64_t stride, int along) {
    int8_t line[2 * GAP];
    for (int i = 0; i < lines; i++) {
        for (int j = 0; j < 2 * GAP; j++)
            line[j] = j < LENGTH ? 10 * i + j : 0;
        MUST(ctile_upload(memory + i * stride, line, sizeof line));
    }
    int64_t shape[2] = {lines, lines}, strides[2] = {stride, stride};
    shape[along] = LENGTH, strides[along] = 1;
    DLTensor x = {memory, {kDLCUDA, 0}, 2, {kDLInt, 8, 1}, shape, strides, 0}, y = x;
    y.byte_offset = GAP;
    MUST(launch(NULL, &y, &x));
    for (int i = 0; i < lines; i++) {
        MUST(ctile_download(line, memory + i * stride + GAP, GAP));
        for (int j = 0; j < GAP; j++)
            if (line[j] != (j < LENGTH ? 10 * i + j + 1 : 0))
                return printf("%s: line %d is wrong at %d\n", ctile_last_variant(), i, j), 1;
    }
    return 0;
}

int main(void) {
    launcher *kernels[] = {pieces_launch_dl, chunked_launch_dl, indexed_launch_dl,
                           atomic_launch_dl, product_launch_dl};
    size_t bytes = (1ull << 32) + 4096;
    void *memory = NULL;
    if (strcmp(ctile_device_name(), "sim") == 0) // only the pages that are touched cost memory
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    else
        MUST(ctile_alloc(&memory, bytes));
    for (int k = 0; k < 5; k++)
        for (int steps = 1; steps <= 4; steps *= 2)
            for (int odd = 0; odd < 2; odd++)
                for (int along = 0; along < 2; along++)
                    if (check(kernels[k], memory, steps + 1, (1ll << 32) / steps + 64 + odd, along))
                        return printf("kernel %d, %d steps, odd %d\n", k, steps, odd), 1;
    return 0;
}
""")
