# RUN: %values %s
"""The library's matrix products."""

import numpy as np
from library import library

from harness import close, exact, random

kernels = library(
    "matmul_shapes",
    matmul="matmul_thin<bf16>, matmul<bf16, .FILL = 75>,"
    "matmul<bf16, 16, 64, 16, .WHEN = shallow>, matmul<bf16, 16, 32, 32, .WHEN = few_ragged_rows>,"
    "matmul<bf16, 16, 32, 32, .WHEN = few_rows>, matmul<bf16, 32, 32, 32, .WHEN = skinny_ragged>,"
    "matmul<bf16, 128, 128, .WHEN = cheapest>, matmul<bf16, 32, 64, 32>",
    thirds="matmul_thirds<bf16, 32, 16, 32>",
    fifths="matmul_fifths<bf16, 32, 16, 32>",
    bytes="matmul<i8, 16, 32, 32, i32, i32, .WHEN = few_columns>,"
    "matmul<i8, 32, 16, 32, i32, i32, .WHEN = modest>, matmul<i8, 32, 32, 64, i32, i32>",
    batched="matmul_batched<f16, 32, 32, 32>",
    split_k="matmul_split_k<bf16, 32, 32, 32>",
    linear="linear<f32, relu, 32, 32, 16>",
    int4="matvec_int4<bf16, 32, .BK = 64>, matmul_int4<bf16, 32, .BK = 64>",
)

for m, n, k in (32, 64, 64), (35, 67, 101), (1, 9, 130), (17, 260, 3), (5, 3, 0), (0, 4, 4):
    a, b, bias = random("bf16", 2, m, k), random("bf16", 2, k, n), random("f32", n)
    c = a @ b + 0.0
    kernels.matmul(exact(c[0]), a[0], b[0])
    kernels.thirds(exact(c[0]), a[0], b[0])
    kernels.fifths(exact(c[0]), a[0], b[0])
    kernels.batched(exact(c), a, b)
    kernels.split_k(exact(1 + c[0], before=1), a[0], b[0], 3)
    kernels.linear(exact(np.maximum(c[0] + bias, 0)), a[0], b[0], bias)

    w, scales = random("i4", n, k), random("bf16", n, -(-k // 32))
    kernels.int4(close(a[0] @ (w * scales.repeat(32, 1)[:, :k]).T), a[0], w, scales)

    a, b = random("i8", m, k), random("i8", k, n)
    kernels.bytes(exact(a.astype(int) @ b), a, b)
