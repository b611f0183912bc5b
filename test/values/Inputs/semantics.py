"""The language's rules for scalars, in exact arithmetic that shares nothing with the compiler."""

import math
import struct
from fractions import Fraction

INTEGERS = ("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64")
FLOATS = ("f16", "bf16", "f32", "f64")
# The bits of the fraction, the least exponent of a normal number, and the largest number.
FORMATS = {
    "f16": (10, -14, 65504.0),
    "bf16": (7, -126, (2 - 2**-7) * 2.0**127),
    "f32": (23, -126, (2 - 2**-23) * 2.0**127),
    "f64": (52, -1022, (2 - 2**-52) * 2.0**1023),
    "tf32": (10, -126, (2 - 2**-10) * 2.0**127),
    "f8e4m3": (3, -6, 448.0),
    "f8e5m2": (2, -14, 57344.0),
}


def bits(type):
    return int(type[1:])


def limits(type):
    least = -(1 << bits(type) - 1) if type[0] == "i" else 0
    return least, least + (1 << bits(type)) - 1


def promoted(type):
    return "i32" if type == "bool" or bits(type) < 32 else type


def wrap(type, value):
    least, _ = limits(type)
    return (value - least) % (1 << bits(type)) + least


def rounded(type, value):
    """The nearest value of a float type, ties to even. fp8 saturates."""
    fraction_bits, least_exponent, largest = FORMATS[type]
    past = largest if type.startswith("f8") else math.inf
    if value != value or value == 0:
        return float(value)
    sign = 1 if value > 0 else -1
    if abs(value) == math.inf:
        return sign * past
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, least_exponent) - fraction_bits)
    size = round(size / unit) * unit
    return sign * (float(size) if size <= largest else past)


def cast(type, value):
    if type == "bool":
        return value != 0
    if type in FORMATS:
        return rounded(type, value)
    if isinstance(value, float):
        least, most = limits(type)
        return 0 if math.isnan(value) else int(min(max(value, least), most))
    return wrap(type, value)


def edges(type):
    if type == "bool":
        return [False, True]
    if type in INTEGERS:
        least, most = limits(type)
        shifts = [bits(promoted(type)) - 1, bits(promoted(type))]
        return sorted({wrap(type, v) for v in (0, 1, -1, 2, 7, -7, least, most, *shifts)})
    fraction_bits, least_exponent, largest = FORMATS[type]
    tiny = 2.0 ** (least_exponent - fraction_bits)
    values = (0.0, -0.0, 1.0, -1.0, 0.1, -2.5, 3.0, tiny, largest, math.inf, -math.inf, math.nan)
    return [rounded(type, value) for value in values]


def constant(type, value):
    """Source text for a value of this type."""
    if type == "bool":
        return str(value).lower()
    if type in INTEGERS:
        return f"({type}){value % 2**64:#x}ul"
    if math.isfinite(value):
        return f"({type})bitcast(f64, {double_bits(value):#x}ul)"
    return f"({type}){'NAN' if math.isnan(value) else '-' * (value < 0) + 'INFINITY'}"


def double_bits(value):
    return int.from_bytes(struct.pack("<d", value), "little")


def assertion(expression, value):
    """A static_assert that the expression folds to exactly this value."""
    if not isinstance(value, float):
        test = f"(u64)({expression}) == {value % 2**64:#x}ul"
    elif math.isnan(value):
        test = f"isnan((f64)({expression}))"
    else:
        test = f"bitcast(u64, (f64)({expression})) == {double_bits(value):#x}ul"
    return f'static_assert({test}, "folded");\n'
