# RUN: %values %s
"""The library's element-wise kernels."""

import math

import numpy as np
from library import library

from harness import close, exact, random

ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "gelu": lambda x: x / 2 * (1 + np.array([math.erf(v / 2**0.5) for v in x])),
    "gelu_tanh": lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))),
}
kernels = library(
    "elementwise",
    add="add<bf16>",
    add_bytes="add<i8>",
    multiply="multiply<f16>",
    axpy="axpy<f32>",
    convert="convert<i8, f32>",
    gated="gated<bf16, silu>",
    **{f"with_{name}": f"activation<f32, {name}, 256>" for name in ACTIVATIONS},
)

for n in 0, 7, 2051:
    a, b = random("bf16", n, low=-4, high=4), random("bf16", n)
    kernels.add(exact(a + b), a, b)
    kernels.multiply(exact(a * b), a, b)
    kernels.axpy(exact(b + 1.5 * a, before=b), a, 1.5)
    kernels.convert(exact(np.trunc(50 * a).clip(-128, 127)), 50 * a)
    kernels.gated(close(ACTIVATIONS["silu"](a) * b), a, b)
    for name, function in ACTIVATIONS.items():
        kernels[f"with_{name}"](close(function(a[:300])), a[:300])
    a, b = random("i8", n), random("i8", n)
    kernels.add_bytes(exact(a + b), a, b)
