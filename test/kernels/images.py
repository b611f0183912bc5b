# RUN: %values %s
"""The library's stencil, convolution, pooling and resize."""

import numpy as np
from library import library
from numpy.lib.stride_tricks import sliding_window_view

from harness import close, exact, random

kernels = library(
    "stencil",
    "convolution",
    "pool",
    "resize",
    laplacian="laplacian<f32, 4, 32>",
    conv="conv2d_batch<bf16, 3, 1, 8, 16, 16>, conv2d<bf16, 3, 1, 32, 16, 16>",
    strided_conv="conv2d_batch<f16, 5, 2, 8, 16, 16>, conv2d<f16, 5, 2, 16, 16, 16>",
    max_pool="max_pool2d<bf16, 3, 2, 1, 4, 16>",
    average_pool="average_pool2d<f32, 2, .BQ = 4, .BC = 16>",
    resize="resize_bilinear<f32, 4, 16>",
)

for shape in (16, 128), (13, 101), (1, 1), (0, 5):
    x = random("f32", *shape)
    p = np.pad(x, 1)
    kernels.laplacian(exact(p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * x), x)


def windows(x, size, stride, margin, pad=0):
    """Axes: image, row, column, channel, and the window's row and column."""
    padded = np.pad(x, [(0, 0), (margin, margin), (margin, margin), (0, 0)], constant_values=pad)
    return sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]


for shape, count in ((1, 8, 4, 16), 16), ((2, 5, 9, 19), 21), ((7, 3, 4, 19), 5):
    x = random("bf16", *shape)
    for kernel, size, stride in (kernels.conv, 3, 1), (kernels.strided_conv, 5, 2):
        filters = random("bf16", count, size, size, shape[3])
        y = np.einsum("npqcrs,krsc->npqk", windows(x, size, stride, size // 2), filters)
        kernel(exact(y), x, filters)
    kernels.max_pool(exact(windows(x - 2, 3, 2, 1, -np.inf).max((4, 5))), x - 2)
    kernels.average_pool(exact(windows(x, 2, 2, 0).mean((4, 5))), x)


def resampled(line, size):
    return np.interp((np.arange(size) + 0.5) * len(line) / size - 0.5, np.arange(len(line)), line)


for shape, (height, width) in ((1, 4, 8), (8, 16)), ((2, 11, 7), (5, 19)), ((1, 1, 1), (3, 2)):
    x = random("f32", *shape)
    y = np.apply_along_axis(resampled, 2, np.apply_along_axis(resampled, 1, x, height), width)
    kernels.resize(close(y), x)
