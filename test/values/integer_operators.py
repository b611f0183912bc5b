# RUN: %values %s
"""Every operator and builtin on every integer type: folded, on scalars and on tiles."""

import operator

from operators import check
from semantics import INTEGERS, bits, promoted, wrap


def quotient(a, b):
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def operations(type):
    width = bits(type)
    exact = {
        "a + b": operator.add,
        "a - b": operator.sub,
        "a * b": operator.mul,
        "a / b": quotient,
        "a % b": lambda a, b: a - quotient(a, b) * b,
        "cdiv(a, b)": lambda a, b: b and -(-a // b),
        "floordiv(a, b)": lambda a, b: b and a // b,
        "floormod(a, b)": lambda a, b: a % b if b else a,
        "a << b": lambda a, b: a << b if 0 <= b < width else 0,
        "a >> b": lambda a, b: a >> (b if 0 <= b < width else width),
        "a & b": operator.and_,
        "a | b": operator.or_,
        "a ^ b": operator.xor,
        "a == b": operator.eq,
        "a != b": operator.ne,
        "a < b": operator.lt,
        "a <= b": operator.le,
        "a > b": operator.gt,
        "a >= b": operator.ge,
        "a && b": lambda a, b: bool(a and b),
        "a || b": lambda a, b: bool(a or b),
        "a ? a : b": lambda a, b: a or b,
        "min(a, b)": min,
        "max(a, b)": max,
        "mulhi(a, b)": lambda a, b: a * b >> width,
        "+a": lambda a, _: a,
        "-a": lambda a, _: -a,
        "~a": lambda a, _: ~a,
        "!a": lambda a, _: not a,
        "abs(a)": lambda a, _: abs(a),
    }
    return {text: lambda a, b, f=f: wrap(type, f(int(a), int(b))) for text, f in exact.items()}


for type in ("bool", *INTEGERS):
    wide = "u64" if type == "u64" else "i64"
    check(type, wide, operations(promoted(type)), with_constants=type in ("i32", "u32", "i64"))
