# RUN: %values %s
"""Math functions on every float type, with and without fast_math."""

import math

import numpy as np
from semantics import FLOATS, FORMATS, rounded

from harness import Module, close, exact

FUNCTIONS = {
    **{name: getattr(np, name) for name in ("exp", "exp2", "log", "log2", "sqrt")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "rsqrt": lambda a: 1 / np.sqrt(a),
    "erf": np.vectorize(math.erf),
    "pow": np.power,
    "atan2": np.arctan2,
    "divide": np.divide,
}
BINARY = ("pow", "atan2", "divide")
POINTS = [0.0, -0.0, 1.0, -1.0, 0.5, -0.3, 2.0, -3.0, 7.25, 1e-3, math.inf, -math.inf, math.nan]
PAIRS = [(a, b) for a in POINTS for b in (0.0, 1.0, -2.0, 0.5, 3.0, math.inf, math.nan)]

stores = "".join(
    f"store(y[{row}], {name}({'a, b' if name in BINARY else 'a'}));"
    for row, name in enumerate(FUNCTIONS)
)
kernels = Module(
    f"""
auto divide(auto a, auto b) {{ return a / b; }}
void apply(auto y, auto a, auto b) {{ {stores} }}
kernel precise<type T>(T y[F, n] by [F, 128], const T x[2, n] by [2, 128]) {{
    apply(y, load(x[0]), load(x[1]));
}}
[[fast_math]] kernel fast<type T>(T y[F, n] by [F, 128], const T x[2, n] by [2, 128]) {{
    apply(y, load(x[0]), load(x[1]));
}}
kernel folded<type T>(T y[F]) grid(1) {{ apply(y, (T)0.75, (T)3); }}
kernel fused<type T>(T y[2], const T x[3]) grid(1) {{
    store(y[0], fma(load(x[0]), load(x[1]), load(x[2])));
    store(y[1], fma((T)3, (T)0.5, (T)-4));
}}
export fast_f32 = fast<f32>;
export fast_bf16 = fast<bf16>;
"""
    + "".join(
        f"export {name}_{type} = {name}<{type}>;"
        for type in FLOATS
        for name in ("precise", "folded", "fused")
    ),
    configurations=["-O3 --variant general"],
    layouts=["dense"],
)


def results(a, b):
    return np.array([f(a, b) if name in BINARY else f(a) for name, f in FUNCTIONS.items()])


for type in FLOATS:
    unit = 2.0 ** -FORMATS[type][0]
    units = 4 * unit if type in ("f32", "f64") else unit
    x = np.array([[rounded(type, value) for value in pair] for pair in PAIRS]).T
    kernels[f"precise_{type}"](close(results(*x), units, 1e-7 * (type == "f16")), x)
    kernels[f"folded_{type}"](close(results(0.75, 3.0), units, 0))
    if type in ("f32", "bf16"):
        kernels[f"fast_{type}"](close(results(*x), max(unit, 1e-3), 1e-6), x)
    # Rounding the product first would give 0.
    step = 2.0 ** -(FORMATS[type][0] // 2 + 2)
    kernels[f"fused_{type}"](exact([-step * step, -2.5]), [1 + step, 1 - step, -1])
