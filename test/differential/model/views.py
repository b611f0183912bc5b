"""Views. While a block runs, a view is a function from coordinates to the lanes of its base."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from harness import pack

from .numbers import Lanes, bits, convert, loaded
from .values import Names, Value, listed, literal

# No tensor here is this long, so a larger index acts as this one does, and no sum wraps.
FAR = 1 << 40


class Target(NamedTuple):
    base: np.ndarray | Callable[[list[Lanes]], Lanes]  # a tensor, or a procedure
    coordinates: list[Lanes]
    on: Lanes


class Region(NamedTuple):
    spans: list[tuple[int, int]]  # where on each axis the elements that are there begin and end
    locate: Callable[[list[Lanes], Lanes], Target]


@dataclass
class View:
    text: str
    type: str
    shape: tuple[int | None, ...]  # None for a size that is no constant
    bind: Callable[[Names], Region]
    is_writable: bool = False
    has_clamp: bool = False

    def __format__(self, _: str) -> str:
        return self.text


class Slice(NamedTuple):
    """`start +: length`. With a limit, it is the chunk that `text` names."""

    start: Value
    length: Value | int
    limit: Value | None = None
    text: str | None = None


# None is `:`. A scalar drops its axis, and a tile picks along it.
Subscript = Slice | Value | None


def index_of(lanes: Lanes) -> Lanes:
    if not lanes.ndim:
        return max(min(int(lanes), FAR), -FAR)
    return np.clip(lanes.astype(float), -FAR, FAR).astype(np.int64)


def within(coordinates: Sequence[Lanes], sizes: Sequence[int], on: Lanes) -> Lanes:
    for coordinate, size in zip(coordinates, sizes, strict=True):
        on = on & (coordinate >= 0) & (coordinate < size)
    return on


def region_of(array: np.ndarray) -> Region:
    return Region(
        [(0, size) for size in array.shape],
        lambda at, on: Target(array, at, within(at, array.shape, on)),
    )


def words(name: str, type: str, rank: int, axis: int) -> View:
    """The storage of a packed input, whose spare slots the harness fills with ones."""
    return View(
        f"words({name})",
        "u32",
        (None,) * rank,
        lambda names: region_of(pack(names[f"*{name}"], bits(type), axis, spare=-1)),
    )


class Run(NamedTuple):
    start: int
    length: int
    limit: int | None = None


def narrow(parent: Region, picks: Sequence[Run | Lanes | None]) -> Region:
    spans = []
    for pick, (begin, end) in zip(picks, parent.spans, strict=True):
        if pick is None:
            spans.append((begin, end))
        elif isinstance(pick, Run):
            spans.append((max(begin - pick.start, 0), min(end - pick.start, pick.length)))
        elif not isinstance(pick, int):
            spans.append((0, len(pick)))

    def locate(coordinates: list[Lanes], on: Lanes) -> Target:
        own, mapped = iter(coordinates), []
        for pick in picks:
            at = pick if isinstance(pick, int) else next(own)
            if isinstance(pick, Run):
                on, at = within([at], [pick.length], on), at + pick.start
                on = on if pick.limit is None else within([at], [pick.limit], on)
            elif isinstance(pick, np.ndarray):
                on, at = within([at], [len(pick)], on), pick.take(at, mode="clip")
            mapped.append(at)
        return parent.locate(mapped, on)

    return Region(spans, locate)


def subscript(view: View, subscripts: Sequence[Subscript]) -> View:
    texts, shape = [], []
    for own, size in zip(subscripts, view.shape, strict=True):
        if isinstance(own, Slice):
            texts.append(own.text or f"{own.start} +: {own.length}")
            shape.append(own.length if isinstance(own.length, int) else None)
        else:
            texts.append(own.text if own else ":")
            shape += own.shape if own else [size]

    def pick(own: Subscript, names: Names) -> Run | Lanes | None:
        if not isinstance(own, Slice):
            return own and index_of(own.whole(names) if own.shape else own.run(names))
        length = own.length if isinstance(own.length, int) else index_of(own.length.run(names))
        limit = int(own.limit.run(names)) if own.limit else None
        return Run(index_of(own.start.run(names)), length, limit)

    return replace(
        view,
        text=f"{view}[{listed(texts)}]",
        shape=tuple(shape),
        bind=lambda names: narrow(view.bind(names), [pick(own, names) for own in subscripts]),
    )


def partition_text(view: View, sizes: Sequence[int], steps: Sequence[int]) -> str:
    overlaps = any(step < size for step, size in zip(steps, sizes, strict=True))
    name = "partition_mut" if view.is_writable and not overlaps else "partition"
    spacing = "" if tuple(steps) == tuple(sizes) else f", .step = [{listed(steps)}]"
    return f"{name}({view}, [{listed(sizes)}]{spacing})"


def tile_of(view: View, sizes: Sequence[int], steps: Sequence[int], at: Sequence[Value]) -> View:
    def bind(names: Names) -> Region:
        starts = (index_of(i.run(names)) * step for i, step in zip(at, steps, strict=True))
        return narrow(view.bind(names), list(map(Run, starts, sizes)))

    text = f"{partition_text(view, sizes, steps)}[{listed(at)}]"
    is_writable = text.startswith("partition_mut")
    return replace(view, text=text, shape=tuple(sizes), bind=bind, is_writable=is_writable)


def extent(view: View, axis: int, type: str) -> Value:
    def run(names: Names) -> Lanes:
        begin, end = view.bind(names).spans[axis]
        return literal(max(end - begin, 0), type).run(names)

    return Value(f"extent({view}, {axis})", type, (), run)


def permute(view: View, order: Sequence[int]) -> View:
    def bind(names: Names) -> Region:
        parent = view.bind(names)
        return Region(
            [parent.spans[axis] for axis in order],
            lambda at, on: parent.locate([at[order.index(i)] for i in range(len(at))], on),
        )

    text = f"transpose({view})" if order == [1, 0] else f"permute({view}, [{listed(order)}])"
    return replace(view, text=text, shape=tuple(view.shape[axis] for axis in order), bind=bind)


def clamped(view: View, axis: int | None) -> View:
    axes = range(len(view.shape)) if axis is None else [axis]

    def bind(names: Names) -> Region:
        parent = view.bind(names)

        def locate(coordinates: list[Lanes], on: Lanes) -> Target:
            nearest = list(coordinates)
            for i in axes:
                begin, end = parent.spans[i]
                nearest[i] = np.minimum(np.maximum(nearest[i], begin), end - 1)
                on = on & (begin < end)
            return parent.locate(nearest, on)

        return Region(parent.spans, locate)

    text = f"clamped({view}{'' if axis is None else f', .axis = {axis}'})"
    return View(text, view.type, view.shape, bind, has_clamp=True)


class Coordinate(NamedTuple):
    value: Value  # the name that a view's body gives it
    bound: Value


def defined(
    axes: Sequence[Coordinate], body: Callable[[Names, list[Lanes], Lanes], Target]
) -> Callable[[Names], Region]:
    def bind(names: Names) -> Region:
        captured = dict(names)
        sizes = [index_of(axis.bound.run(names)) for axis in axes]
        return Region(
            [(0, size) for size in sizes],
            lambda at, on: body(captured, at, within(at, sizes, on)),
        )

    return bind


def at_coordinates(names: Names, axes: Sequence[Coordinate], at: list[Lanes]) -> Names:
    pairs = zip(axes, at, strict=True)
    return names | {axis.value.text: convert(axis.value.type, np.asarray(i)) for axis, i in pairs}


def projection(axes: Sequence[Coordinate], parent: View, indices: Sequence[Value]) -> View:
    def body(names: Names, at: list[Lanes], on: Lanes) -> Target:
        names = at_coordinates(names, axes, at)
        return parent.bind(names).locate([index_of(i.run(names)) for i in indices], on)

    text, shape = f"{parent}[{listed(indices)}]", (None,) * len(axes)
    return View(text, parent.type, shape, defined(axes, body), has_clamp=parent.has_clamp)


def procedure(axes: Sequence[Coordinate], value: Value) -> View:
    def body(names: Names, at: list[Lanes], on: Lanes) -> Target:
        return Target(lambda at: value.run(at_coordinates(names, axes, at)), at, on)

    return View(value.text, loaded(value.type), (None,) * len(axes), defined(axes, body))
