# RUN: %values %s
"""The tests that fit a product's tiles to its shape. The simulator has four SMs."""

from harness import Module, exact

kernels = Module(
    """
#include "matmul_shapes.tile"
kernel ask<auto WHEN, int BM, int BN>(i32 answer[1], int M, int N, int K) grid(1) {
    store(answer[0], WHEN(M, N, K, BM, BN) ? 1 : 0);
}
export thirds = ask<one_round, 64, 96>;
export fifths = ask<one_round, 128, 160>;
export wide = ask<narrow, 64, 128>;
export tall = ask<narrow, 128, 64>;
export square = ask<narrow_ragged, 64, 64>;
""",
    configurations=["-O3"],
    layouts=["dense"],
)

for kernel, shape, holds in (
    (kernels.thirds, (128, 192, 64), True),
    (kernels.thirds, (128, 128, 64), False),  # a smaller tile fits
    (kernels.thirds, (128, 200, 64), False),  # two rounds
    (kernels.thirds, (128, 192, 63), False),
    (kernels.fifths, (256, 320, 64), True),
    (kernels.fifths, (256, 256, 64), False),
    (kernels.wide, (128, 4000, 64), True),
    (kernels.wide, (4000, 128, 64), False),
    (kernels.tall, (4000, 128, 64), True),
    (kernels.tall, (128, 4000, 64), False),
    (kernels.square, (4000, 128, 63), True),
    (kernels.square, (4000, 128, 64), False),
    (kernels.square, (4000, 129, 63), False),
):
    kernel(exact([int(holds)]), *shape, device="sim")
