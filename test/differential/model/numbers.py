"""Types and their arithmetic. An integer has its own dtype, and every float is held as an f64."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from harness import DTYPES

Lanes = Any  # a NumPy array or scalar

INTEGERS = ("i32", "i64", "u32", "u64", "i8", "u8", "i16", "u16")
FLOATS = ("f32", "f16", "bf16", "f64")
STORAGE_FLOATS = ("f8e4m3", "f8e5m2")
FIELDS = ("u4", "i4", "u8", "i8", "u2", "i2", "u1")


class Unspecified(Exception):
    """The language allows this call more than one result, or it would run for too long."""


def is_float(type: str) -> bool:
    return "f" in type


def bits(type: str) -> int:
    return 8 * DTYPES[type].itemsize if type in DTYPES else int(type[1:])


def limits(type: str) -> tuple[int, int]:
    least = -(1 << bits(type) - 1) if type[0] == "i" else 0
    return least, least + (1 << bits(type)) - 1


def loaded(type: str) -> str:
    return type if type in DTYPES else f"{type[0]}8"


def promoted(type: str) -> str:
    return type if is_float(type) or bits(type) >= 32 else "i32"


def common(x: str, y: str) -> str | None:
    """The type in which two operands meet without a cast."""
    x, y = sorted((promoted(x), promoted(y)), key=bits)
    if is_float(x) != is_float(y):
        return "f64" if "f64" in (x, y) else "f32"
    is_wider = bits(y) > bits(x) and (x[0], y[0]) != ("i", "u")
    return y if x == y or is_wider else None


def rounded(type: str, x: Lanes) -> Lanes:
    if type in ("f32", "f64"):
        return x.astype(DTYPES[type]).astype(float)
    format = ml_dtypes.finfo(np.float16 if type == "tf32" else DTYPES[type])
    x, largest = x.astype(np.longdouble if x.dtype.kind in "iu" else float), float(format.max)
    unit = np.ldexp(1.0, np.maximum(np.frexp(x)[1] - 1, format.minexp) - format.nmant)
    x = (np.rint(x / unit) * unit).astype(float)
    if type in STORAGE_FLOATS:
        return np.clip(x, -largest, largest)
    return np.where(abs(x) > largest, np.copysign(np.inf, x), x)


def convert(type: str, x: Lanes) -> Lanes:
    if type == "bool":
        return x != 0
    if is_float(type):
        return rounded(type, x)
    if type not in DTYPES:
        spare = 8 - bits(type)
        return x.astype(DTYPES[loaded(type)]) << spare >> spare
    if x.dtype.kind == "f":
        least, most = limits(type)
        x = np.clip(np.where(np.isnan(x), 0, x).astype(np.longdouble), least, most)
    return x.astype(DTYPES[type])


def require_exact_sum(terms: Lanes) -> None:
    """Floats may be added in any order, so no partial sum in f32 may round."""
    sizes = abs(terms[np.isfinite(terms)])
    for scale in 1, 1 << 4, 1 << 10:
        if not (sizes * scale % 1).any() and sizes.sum() * scale < 1 << 24:
            return
    raise Unspecified


def multiply_floats(x: Lanes, y: Lanes) -> Lanes:
    """A product may be fused into a sum, so it may not round."""
    product = x * y
    if np.any(abs(rounded("f32", product) - product) > 0):
        raise Unspecified
    return product


def floor_modulo(x: Lanes, y: Lanes) -> Lanes:
    return x - x // y * y


def divide_up(x: Lanes, y: Lanes) -> Lanes:
    return x // y + ((floor_modulo(x, y) != 0) & (y != 0))


def divide(x: Lanes, y: Lanes) -> Lanes:
    return np.where((x < 0) != (y < 0), divide_up(x, y), x // y)


Operators = dict[str, Callable[[Lanes, Lanes], Lanes]]

COMPARISONS: Operators = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
# NumPy agrees with the language on division by zero, and on shifts by too much.
ON_INTEGERS: Operators = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "^": np.bitwise_xor,
    "<<": np.left_shift,
    ">>": np.right_shift,
    "/": divide,
    "%": lambda x, y: x - divide(x, y) * y,
    "cdiv": divide_up,
    "floordiv": np.floor_divide,
    "floormod": floor_modulo,
}
DIVISIONS = ("/", "%", "cdiv", "floordiv", "floormod")
ON_FLOATS: Operators = {
    "+": np.add,
    "-": np.subtract,
    "*": multiply_floats,
    "min": np.fmin,
    "max": np.fmax,
}
