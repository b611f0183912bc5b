# RUN: %values %s
"""The library's reductions, softmax and norms."""

import numpy as np
from library import library

from harness import close, exact, random

kernels = library(
    "reduce",
    "softmax",
    "norm",
    sum_rows="sum_rows<bf16, 1024>",
    sum_columns="sum_columns<f32>",
    sum_all="sum_all<f16, 256>",
    max_rows="max_rows<bf16, 1024>",
    argmax_rows="argmax_rows<f32, 1024>",
    cumsum_rows="cumsum_rows<f32, 1024>",
    softmax="softmax_short<bf16, 64>, softmax_short<bf16, 2048>, softmax<bf16, 2048, 2>,"
    "softmax<bf16, 1024>",
    cross_entropy="cross_entropy<f32, 1024>",
    rms_norm="rms_norm_short<f32, 64>, rms_norm_short<f32, 2048>, rms_norm<f32, 2048, 2>,"
    "rms_norm<f32, 1024>",
    layer_norm="layer_norm<f32, 1024>",
    backward="layer_norm_backward<f32, 1024>",
    backward_weights="layer_norm_backward_weights<f32>",
)

for m, n in (2, 2048), (67, 5), (9, 1021), (3, 2309), (2, 2309), (2, 1), (0, 8):
    x, weight, bias = random("bf16", m, n, low=-4, high=1), random("f32", n), random("f32", n)
    kernels.sum_rows(exact(x.sum(1)), x)
    kernels.sum_columns(exact(x.sum(0)), x)
    kernels.sum_all(exact([1 + x.sum()], before=1), x.ravel())
    kernels.max_rows(exact(x.max(1) - 1), x - 1)
    kernels.argmax_rows(exact(x.argmax(1)), x - 1)
    kernels.cumsum_rows(exact(x.cumsum(1)), x)

    shares = np.exp(x) / np.exp(x).sum(1, keepdims=True)
    kernels.softmax(close(shares, absolute=0), x)
    labels = random("i32", m, low=-1, high=n)
    kernels.cross_entropy(close(-np.log(shares[np.arange(m), labels]) * (labels >= 0)), x, labels)

    square = (x * x).mean(1, keepdims=True)
    kernels.rms_norm(close(x / np.sqrt(square + 1e-5) * weight), x, weight, 1e-5)

    mean, scale = x.mean(1), 1 / np.sqrt(x.var(1) + 1e-5)
    normal = (x - mean[:, None]) * scale[:, None]
    outputs = close(normal * weight + bias), close(mean), close(scale)
    kernels.layer_norm(*outputs, x, weight, bias, 1e-5)

    dy = random("f32", m, n)
    g = dy * weight
    dx = g - g.mean(1, keepdims=True) - normal * (g * normal).mean(1, keepdims=True)
    kernels.backward(close(dx * scale[:, None]), dy, x, weight, mean, scale)
    kernels.backward_weights(close((dy * normal).sum(0)), exact(dy.sum(0)), dy, x, mean, scale)
