"""Places a case's tensors in one block of memory, with sentinels all round them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .cases import Place, Tensor
from .elements import ELEMENTS, mismatch

UNSIGNED: dict[int, Literal["B", "H", "I", "Q"]] = {1: "B", 2: "H", 4: "I", 8: "Q"}
GUARD = 1024
ROUND_INPUT = 0xFF  # NaN in every float type, so that a stray read spoils the result
ROUND_OUTPUT = 0x7B  # differs, so that a stray copy from one guard to another shows


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def layout_place(tensor: Tensor, layout: str) -> Place:
    shape, size = tensor.shape, ELEMENTS[tensor.type].size
    axes = list(reversed(range(len(shape))))
    if layout == "transposed":
        axes[:2] = reversed(axes[:2])
    strides, step = [0] * len(shape), 2 if layout == "scattered" else 1
    for axis in axes:
        strides[axis] = step
        step *= max(shape[axis], 1)
        if layout == "scattered":
            step += 1
        elif layout in ("padded", "transposed", "spaced") and axis == axes[0]:
            step = round_up(step, 16 // size) + (8 if layout == "spaced" else 16) // size
    if layout == "scattered" and not tensor.after:
        strides[0] = -strides[0]
    offset = {"misaligned": 1, "scattered": 1, "spaced": 8 // size}.get(layout, 0)
    return Place(tuple(strides), offset)


@dataclass
class Placed:
    tensor: Tensor
    strides: tuple[int, ...]
    origin: int  # in elements from the start of the block

    @property
    def size(self) -> int:
        return ELEMENTS[self.tensor.type].size

    def elements(self, data: bytes | bytearray) -> memoryview:
        return memoryview(data).cast(UNSIGNED[self.size])

    def runs(self) -> Iterator[slice]:
        """The tensor's elements in row-major order, as the fewest slices of the block."""
        if 0 in self.tensor.shape:
            return
        axes = list(zip(self.tensor.shape, self.strides, strict=True))
        length, step = axes.pop() if self.strides[-1] else (1, 1)
        while axes and axes[-1][1] == length * step:
            length *= axes.pop()[0]
        for offsets in itertools.product(*([i * s for i in range(n)] for n, s in axes)):
            start = self.origin + sum(offsets)
            yield slice(start, start + length * step, step)

    def write(self, block: bytearray, data: bytes) -> None:
        target, source, done = self.elements(block), self.elements(data), 0
        for run in self.runs():
            length = (run.stop - run.start) // run.step
            target[run] = source[done : done + length]
            done += length

    def read(self, block: bytearray) -> bytes:
        source = self.elements(block)
        return b"".join(source[run].tobytes() for run in self.runs())


class Block:
    """The memory of one launch, as it is before the launch."""

    def __init__(self, tensors: list[Tensor], layout: str) -> None:
        self.data = bytearray()
        self.placed = {tensor: self.add(tensor, layout) for tensor in dict.fromkeys(tensors)}

    def add(self, tensor: Tensor, layout: str) -> Placed:
        size = ELEMENTS[tensor.type].size
        place = tensor.place or layout_place(tensor, layout)
        strides = place.strides or layout_place(tensor, "dense").strides or ()
        reaches = [max(n - 1, 0) * s * size for n, s in zip(tensor.shape, strides, strict=True)]
        below = round_up(GUARD - sum(min(reach, 0) for reach in reaches), GUARD)
        above = round_up(GUARD + sum(max(r, 0) for r in reaches) + (place.offset + 1) * size, GUARD)
        placed = Placed(tensor, strides, (len(self.data) + below) // size + place.offset)
        self.data += bytes([ROUND_OUTPUT if tensor.after else ROUND_INPUT]) * (below + above)
        if tensor.before is not None:
            placed.write(self.data, tensor.before)
        return placed

    def check(self, after: bytearray) -> str | None:
        """Describes the first fault in the memory that a launch left, if there is one."""
        for placed in self.placed.values():
            if placed.tensor.after:
                if fault := mismatch(placed.tensor, placed.read(after)):
                    return fault
                placed.write(after, placed.read(self.data))
        if after == self.data:
            return None
        at = next(i for i, (a, b) in enumerate(zip(after, self.data, strict=True)) if a != b)
        near = min(self.placed.values(), key=lambda placed: abs(at - placed.origin * placed.size))
        return f"a stray write, {at // near.size - near.origin} elements from {near.tensor.name}[0]"
