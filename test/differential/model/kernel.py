"""A kernel's signature, and running all its blocks."""

import contextlib
import itertools
from dataclasses import dataclass, field

import numpy as np

from .statements import Return, Statement, block
from .values import Names, Value, binary, listed, named
from .views import Run, View, narrow, region_of

MOST_STEPS = 600


Pieces = list[int | Value | None]  # None is a whole axis


@dataclass
class Extent:
    value: Value  # a name or a constant
    unit: int  # calls take sizes round the multiples of this
    most_units: int


@dataclass(eq=False)
class Tensor:
    name: str
    type: str
    extents: list[Extent]
    pieces: Pieces | None = None
    is_writable: bool = False
    packed_axis: int | None = None
    holds_indices: bool = False

    def view(self) -> View:
        sizes = self.pieces or [None] * len(self.extents)
        shape = tuple(size if isinstance(size, int) else None for size in sizes)
        return View(self.name, self.type, shape, lambda n: n[self.name], self.is_writable)

    def piece_shape(self, numbers: Names) -> list[int]:
        sizes = (size or e.value for e, size in zip(self.extents, self.pieces or (), strict=True))
        return [size if isinstance(size, int) else int(size.run(numbers)) for size in sizes]

    def piece_counts(self) -> list[Value | None]:
        pairs = zip(self.extents, self.pieces or (), strict=True)
        return [binary("cdiv", extent.value, size) if size else None for extent, size in pairs]


@dataclass
class Kernel:
    name: str
    tensors: list[Tensor] = field(default_factory=list)
    scalars: list[Value] = field(default_factory=list)
    grid: list[Value | None] = field(default_factory=list)  # None is one block
    attributes: list[str] = field(default_factory=list)
    requirements: list[Value] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)

    def named_extents(self) -> list[Extent]:
        every = {e.value.text: e for tensor in self.tensors for e in tensor.extents}
        return [extent for extent in every.values() if not extent.value.is_constant]

    def index_type(self) -> str:
        return "i64" if any(e.value.type == "i64" for e in self.named_extents()) else "i32"

    def block_index(self, axis: int) -> Value:
        return named(f"block({axis})", self.index_type())

    def source(self) -> str:
        parameters, declared = [], set()
        for tensor in self.tensors:
            axes = []
            for value in (extent.value for extent in tensor.extents):
                axes.append(
                    "i64 " * (value.type == "i64" and value.text not in declared) + value.text
                )
                declared.add(value.text)
            text = (
                f"{'const ' * (not tensor.is_writable)}{tensor.type} {tensor.name}[{listed(axes)}]"
            )
            if tensor.packed_axis is not None:
                text += f" packed({tensor.packed_axis})"
            if tensor.pieces:
                pairs = zip(tensor.pieces, tensor.extents, strict=True)
                text += f" by [{listed([size or extent.value for size, extent in pairs])}]"
            parameters.append(text)
        parameters += [f"{scalar.type} {scalar}" for scalar in self.scalars]
        head = f"[[{listed(self.attributes)}]] " * bool(self.attributes)
        head += f"kernel {self.name}({listed(parameters)})"
        if not any(tensor.pieces for tensor in self.tensors):
            head += f" grid({listed([count or 1 for count in self.grid])})"
        if self.requirements:
            head += f" requires({' && '.join(map(format, self.requirements))})"
        return f"{''.join(self.helpers)}{head} {block(self.body).text}\n"

    def run(self, numbers: Names, arrays: dict[str, np.ndarray]) -> None:
        """Changes the writable arrays as a launch with these extents and scalars must."""
        body = block(self.body)
        shared = numbers | {f"*{name}": array for name, array in arrays.items()}
        shared["fuel"] = iter(range(MOST_STEPS))
        counts = [int(count.run(numbers)) if count else 1 for count in self.grid]
        for indices in itertools.product(*map(range, counts)):
            names = dict(shared)
            for axis, index in enumerate(indices):
                value = self.block_index(axis)
                names[value.text] = (np.int64 if value.type == "i64" else np.int32)(index)
            for tensor in self.tensors:
                region = region_of(arrays[tensor.name])
                if tensor.pieces:
                    pairs = zip(indices, tensor.piece_shape(numbers), strict=True)
                    region = narrow(region, [Run(i * size, size) for i, size in pairs])
                names[tensor.name] = region
            with contextlib.suppress(Return):
                body.run(names)
