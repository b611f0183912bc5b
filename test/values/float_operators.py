# RUN: %values %s
"""Every exactly rounded operation on every float type: folded, on scalars and on tiles."""

import math
import operator

import numpy as np
from operators import check
from semantics import FLOATS, rounded


def extreme(choose):
    def skipping_nan(a, b):
        numbers = [x for x in (a, b) if x == x] or [a]
        return choose(numbers, key=lambda x: (x, math.copysign(1, x)))

    return skipping_nan


# A double is wide enough that rounding its result again gives the narrow type's own.
EXACT = {
    "a + b": np.add,
    "a - b": np.subtract,
    "a * b": np.multiply,
    "a / b": np.divide,
    "a % b": np.fmod,
    "a == b": operator.eq,
    "a != b": operator.ne,
    "a < b": operator.lt,
    "a <= b": operator.le,
    "a > b": operator.gt,
    "a >= b": operator.ge,
    "!(a < b)": lambda a, b: not a < b,
    "a && b": lambda a, b: bool(a and b),
    "a || b": lambda a, b: bool(a or b),
    "a ? a : b": lambda a, b: a or b,
    "min(a, b)": extreme(min),
    "max(a, b)": extreme(max),
    "-a": lambda a, _: -a,
    "!a": lambda a, _: not a,
    "a == a": lambda a, _: a == a,
    "abs(a)": lambda a, _: abs(a),
    "sqrt(a)": lambda a, _: np.sqrt(a),
    "floor(a)": lambda a, _: np.floor(a),
    "ceil(a)": lambda a, _: np.ceil(a),
    "round(a)": lambda a, _: np.copysign(np.floor(abs(a)) + (abs(a) % 1 >= 0.5), a),
    "isnan(a)": lambda a, _: math.isnan(a),
}

for type in FLOATS:
    operations = {
        t: lambda a, b, f=f, to=type: rounded(to, float(f(a, b))) for t, f in EXACT.items()
    }
    check(type, "f64", operations, with_constants=type == "f32")
