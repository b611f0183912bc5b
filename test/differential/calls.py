"""Chooses arguments for a kernel, and records what the model makes of them as value tests."""

import random

import numpy as np

from harness import LAYOUTS, convert, pack
from replay import cases
from replay.memory import layout_place

from .model import numbers
from .model.kernel import Extent, Kernel, Tensor
from .model.values import Names, constant
from .writers.indices import HUGE

CALLS, ATTEMPTS = 2, 6


def choose_size(dice: random.Random, extent: Extent, is_round: bool) -> int:
    whole = extent.unit * max(
        dice.randint(1, extent.most_units), dice.randint(1, extent.most_units)
    )
    if dice.random() < 0.02:
        return dice.choice((0, 1))
    if dice.random() < 0.12:
        return dice.randint(1, extent.unit)
    short = (0, 0, 16, 8, extent.unit // 2) if is_round else (0, 1, 1, -1, 2, 3, 4, extent.unit - 1)
    size = whole - dice.choice(short)
    return size if size > 0 else whole


def choose_scalar(dice: random.Random, type: str) -> int:
    if dice.random() < 0.12:
        return dice.choice(HUGE[max(numbers.bits(type), 32)]) - dice.choice((0, 0, 1, 3))
    return dice.choice((0, 0, 1, 1, 2, 3, 4, 4, 8, 5, 16, -1, -1, -2, -4, -7))


def choose_numbers(dice: random.Random, kernel: Kernel, is_round: bool) -> Names:
    for _ in range(40):
        chosen = [(e.value, choose_size(dice, e, is_round)) for e in kernel.named_extents()]
        chosen += [(scalar, choose_scalar(dice, scalar.type)) for scalar in kernel.scalars]
        names = {value.text: constant(number, value.type).run({}) for value, number in chosen}
        if all(fact.run(names) for fact in kernel.requirements):
            return names
    raise numbers.Unspecified


def choose_data(source: np.random.Generator, tensor: Tensor, shape: list[int]) -> np.ndarray:
    data: np.ndarray
    if tensor.holds_indices and len(shape) == 1:
        data = source.permutation(shape[0] + 2)[2:] - 2
    elif tensor.holds_indices:
        data = source.integers(-2, 3, shape)
    elif numbers.is_float(tensor.type):
        is_coarse = tensor.type in numbers.STORAGE_FLOATS
        data = source.integers(-3, 4, shape) if is_coarse else source.integers(-15, 16, shape) / 4
    else:
        data = source.integers(0, 2 if tensor.type == "bool" else 2**64, shape, np.uint64)
    return np.ascontiguousarray(numbers.convert(tensor.type, data))


def stored(tensor: Tensor, data: np.ndarray, spare: int) -> np.ndarray:
    if tensor.packed_axis is None:
        return convert(tensor.type, data)
    return pack(data, numbers.bits(tensor.type), tensor.packed_axis, spare)


def record(tensor: Tensor, before: np.ndarray, after: np.ndarray) -> cases.Tensor:
    first = stored(tensor, before, 0 if tensor.is_writable else -1)
    type = tensor.type if tensor.packed_axis is None else "u32"
    results = [stored(tensor, after, 0).tobytes()] if tensor.is_writable else []
    # The least tolerance there is: a sum or a maximum of zeros may have either sign.
    tolerance = 5e-324 if numbers.is_float(type) else 0
    return cases.Tensor(tensor.name, type, first.shape, first.tobytes(), results, 0, tolerance)


def may_be_one(x: Tensor, y: Tensor) -> bool:
    is_alike = (x.type, x.extents, x.pieces, x.packed_axis) == (
        y.type,
        y.extents,
        y.pieces,
        y.packed_axis,
    )
    return is_alike and bool(x.pieces) and x.is_writable and not y.is_writable


def place_apart(dice: random.Random, tensors: list[cases.Tensor]) -> None:
    """Gives tensors layouts of their own: all inputs transposed, or one tensor unlike the rest."""
    if dice.random() < 0.3:
        chosen = {tensor: "transposed" for tensor in tensors if not tensor.after}
    else:
        chosen = {dice.choice(tensors): dice.choice((*LAYOUTS, "transposed"))}
    for tensor, layout in chosen.items():
        tensor.place = layout_place(tensor, layout)


def call(dice: random.Random, kernel: Kernel, is_round: bool) -> cases.Case:
    names = choose_numbers(dice, kernel, is_round)
    source = np.random.default_rng(dice.getrandbits(32))
    first = kernel.tensors[0]
    owners = {
        t: first if may_be_one(first, t) and dice.random() < 0.3 else t for t in kernel.tensors
    }
    before = {
        tensor: choose_data(source, tensor, [int(e.value.run(names)) for e in tensor.extents])
        for tensor in dict.fromkeys(owners.values())
    }
    after = {tensor: data.copy() for tensor, data in before.items()}
    kernel.run(names, {tensor.name: after[owner] for tensor, owner in owners.items()})
    recorded = {tensor: record(tensor, data, after[tensor]) for tensor, data in before.items()}
    if dice.random() < 0.35:
        place_apart(dice, list(recorded.values()))
    arguments: list[cases.Tensor | cases.Scalar] = [recorded[owner] for owner in owners.values()]
    arguments += [cases.Scalar(x.type, int(names[x.text])) for x in kernel.scalars]
    extents = [extent.value.text for extent in kernel.named_extents()]
    unpacked = {
        extent.value.text
        for tensor in kernel.tensors
        for axis, extent in enumerate(tensor.extents)
        if axis != tensor.packed_axis
    }
    return cases.Case(
        kernel.name,
        kernel.name,
        arguments,
        [int(names[name]) for name in extents],
        [int(names[name]) for name in extents if name not in unpacked],
        ("dense", dice.choice(("padded", *LAYOUTS[1:]))),
    )


def calls(kernel: Kernel) -> list[cases.Case]:
    """A call on round sizes and one on ragged sizes, if the model finds such with one result."""
    found: list[cases.Case] = []
    for attempt in range(ATTEMPTS):
        try:
            with np.errstate(all="ignore"):
                found.append(
                    call(random.Random(f"{kernel.name} {attempt}"), kernel, attempt % 2 == 0)
                )
        except numbers.Unspecified:
            continue
        if len(found) == CALLS:
            break
    return found
