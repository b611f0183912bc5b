"""NumPy's side of the language's types: conversions, packing, and seeded inputs."""

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike

DTYPES: dict[str, np.dtype] = {
    "bool": np.dtype(bool),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "tf32": np.dtype(np.float32),
    "f8e4m3": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8e5m2": np.dtype(ml_dtypes.float8_e5m2),
}

# What each atomic_NAME does to an element.
UPDATES = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}

generator = np.random.default_rng(0)


def reseed() -> None:
    generator.bit_generator.state = np.random.PCG64(0).state


def is_float(type: str) -> bool:
    return "f" in type


def convert(type: str, values: ArrayLike) -> np.ndarray:
    return np.asarray(values).astype(DTYPES[type])


def iota(*shape: int) -> np.ndarray:
    return np.arange(np.prod(shape, dtype=int)).reshape(shape)


def random(type: str, *shape: int, low: int | None = None, high: int | None = None) -> np.ndarray:
    """Seeded values that `type` holds exactly, as f64 if it is a float; `high` is left out.

    Floats are multiples of 1/32, from -2 to 2 by default: products of them add up exactly in f32,
    and they compress well. Integers span their type, which may be a packed one.
    """
    if is_float(type):
        low, high = -2 if low is None else low, 2 if high is None else high
        return convert(type, generator.integers(32 * low, 32 * high, shape) / 32).astype(float)
    if type == "bool":
        return generator.integers(0, 2, shape).astype(bool)
    bits = int(type[1:])
    least = -(1 << bits - 1) if type[0] == "i" else 0
    low, high = least if low is None else low, least + (1 << bits) if high is None else high
    return generator.integers(low, high, shape, DTYPES[f"{type[0]}{max(bits, 8)}"])


def pack(values: ArrayLike, bits: int, axis: int, spare: int = 0) -> np.ndarray:
    """The u32 words of a packed tensor, with `spare` in the slots past the end of each line."""
    lines, count = np.moveaxis(np.asarray(values).astype(np.int64), axis, -1), 32 // bits
    widths = [(0, 0)] * (lines.ndim - 1) + [(0, -lines.shape[-1] % count)]
    fields = np.pad(lines, widths, constant_values=spare) % (1 << bits)
    fields = fields.reshape(*lines.shape[:-1], fields.shape[-1] // count, count)
    return np.moveaxis((fields << bits * np.arange(count)).sum(-1).astype(np.uint32), -1, axis)


def window(array: np.ndarray, *indices: ArrayLike, pad: float = 0) -> np.ndarray:
    """array[indices], broadcast together, with `pad` wherever an index is outside."""
    padded = np.pad(
        array, [(0, int(axis < len(indices))) for axis in range(array.ndim)], constant_values=pad
    )
    pairs = zip(map(np.asarray, indices), array.shape, strict=False)
    return padded[tuple(np.where((i >= 0) & (i < extent), i, extent) for i, extent in pairs)]
