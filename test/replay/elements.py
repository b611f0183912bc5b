"""The element types, and the comparison of a tensor's bytes with those expected."""

import math
import struct
from typing import NamedTuple

from .cases import Tensor


class Element(NamedTuple):
    size: int
    format: str  # for struct; the floats that it lacks are read as integers
    dlpack_code: int


ELEMENTS = {
    "bool": Element(1, "B", 6),
    **{f"i{8 * struct.calcsize(f)}": Element(struct.calcsize(f), f, 0) for f in "bhiq"},
    **{f"u{8 * struct.calcsize(f)}": Element(struct.calcsize(f), f, 1) for f in "BHIQ"},
    "f16": Element(2, "e", 2),
    "f32": Element(4, "f", 2),
    "tf32": Element(4, "f", 2),
    "f64": Element(8, "d", 2),
    "bf16": Element(2, "H", 4),
    "f8e4m3": Element(1, "B", 10),
    "f8e5m2": Element(1, "B", 12),
}


def small_float(bits: int, exponent_bits: int, fraction_bits: int) -> float:
    top, unit = (1 << exponent_bits) - 1, 1 << fraction_bits
    exponent, fraction = bits >> fraction_bits & top, bits % unit
    size = math.ldexp(unit + fraction if exponent else 2 * fraction, exponent - top // 2) / unit
    if exponent == top and (exponent_bits != 4 or fraction == unit - 1):
        size = math.nan if fraction else math.inf
    return -size if bits >> (exponent_bits + fraction_bits) else size


def decode(type: str, data: bytes) -> list[float]:
    element = ELEMENTS[type]
    values = list(struct.unpack(f"{len(data) // element.size}{element.format}", data))
    if widths := {"bf16": (8, 7), "f8e4m3": (4, 3), "f8e5m2": (5, 2)}.get(type):
        table = {bits: small_float(bits, *widths) for bits in set(values)}
        return [table[bits] for bits in values]
    return values


def matches(tensor: Tensor, got: float, want: float) -> bool:
    """With no tolerance, the sign of a zero counts too. All NaNs are alike."""
    if math.isnan(want):
        return math.isnan(got)
    if math.isfinite(want) and (tensor.relative or tensor.absolute):
        return abs(got - want) <= tensor.absolute + tensor.relative * abs(want)
    return got == want and math.copysign(1, got) == math.copysign(1, want)


def position(flat: int, shape: tuple[int, ...]) -> list[int]:
    return [flat // math.prod(shape[axis + 1 :]) % shape[axis] for axis in range(len(shape))]


def mismatch(tensor: Tensor, data: bytes) -> str | None:
    """Describes how `data` differs from what the tensor should hold, if it does."""
    if data in tensor.after:
        return None
    got = decode(tensor.type, data)
    choices = [decode(tensor.type, choice) for choice in tensor.after]
    if tensor.any_order:
        got, choices = sorted(got), [sorted(choice) for choice in choices]
    wrong = list(range(len(got)))
    for choice in choices:
        wrong = [i for i in wrong if not matches(tensor, got[i], choice[i])]
    if not wrong:
        tensor.after.append(data)  # Other builds mostly give the same bytes, found quickly above.
        return None
    examples = (f"{position(i, tensor.shape)} is {got[i]}, not {choices[0][i]}" for i in wrong[:3])
    return f"{tensor.name} has {len(wrong)} of {len(got)} wrong: {'; '.join(examples)}"
