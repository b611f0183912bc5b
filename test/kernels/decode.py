# RUN: %values %s
"""The library's kernels for one token of a transformer."""

import numpy as np
from library import library

from harness import close, random

kernels = library(
    "decode",
    norm_linear="norm_linear<f32, 64, 4>",
    feed_forward="norm_feed_forward<f16, 64, relu, 4>",
    attend="attend_linear<f32, 8, 16, 32>",
)

for width, outputs, tokens, heads in (64, 16, 32, 4), (37, 9, 41, 3), (2, 1, 1, 1):
    x, gain, shift, bias = (random("f16", width) for _ in range(4))
    up, down = random("f16", outputs, width), random("f16", outputs, width)
    up_bias = random("f16", outputs)
    hidden = up @ ((x - x.mean()) / np.sqrt(x.var() + 0.5) * gain + shift) + up_bias
    kernels.norm_linear(close(hidden, absolute=1e-3), x, gain, shift, up, up_bias, 0.5)
    total = close(1 + x + np.maximum(hidden, 0) @ down + bias, absolute=1e-2, before=1)
    kernels.feed_forward(total, x, gain, shift, up, up_bias, down, bias, 0.5)

    cache, w = random("f32", tokens, 3, heads, 8), random("f32", heads * 8, width)
    shares = np.exp(np.einsum("thd,hd->th", cache[:, 1], cache[-1, 0]) / 4)
    mixed = np.einsum("th,thd->hd", shares / shares.sum(0), cache[:, 2])
    total = close(1 + x + mixed.ravel() @ w + bias, absolute=1e-3, before=1)
    kernels.attend(total, x, cache, w, bias, 0.25)
