"""Loads, stores and atomics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from . import numbers
from .numbers import Lanes, Unspecified, is_float, loaded
from .statements import Statement
from .values import Names, Shape, Value, assignable, constant, listed
from .views import Target, View, index_of

UPDATES = {
    "add": np.add,
    "xor": np.bitwise_xor,
    "or": np.bitwise_or,
    "and": np.bitwise_and,
    "min": np.fmin,
    "max": np.fmax,
}


@dataclass
class Access:
    """The lanes that an access touches: all of a view, or the elements that tiles pick."""

    text: str
    type: str
    shape: Shape
    locate: Callable[[Names], Target]
    is_elementwise: bool = False
    mask: Value | None = None
    is_unchecked: bool = False

    def target(self, names: Names) -> Target:
        target = self.locate(names)
        if self.is_unchecked and not np.all(target.on):
            raise Unspecified
        return target._replace(on=target.on & self.mask.run(names)) if self.mask else target

    def arguments(self, *values: Value, pad: Value | None = None) -> str:
        options = {"pad": pad, "mask": self.mask, "unchecked": self.is_unchecked and "true"}
        return listed([self.text, *values, *(f".{k} = {v}" for k, v in options.items() if v)])


def all_of(view: View) -> Access:
    shape = tuple(size for size in view.shape if size)
    assert shape == view.shape, view
    lanes = list(np.indices(shape, sparse=True))
    return Access(view.text, view.type, shape, lambda n: view.bind(n).locate(lanes, np.True_))


def elements(view: View, indices: Sequence[Value]) -> Access:
    def locate(names: Names) -> Target:
        return view.bind(names).locate([index_of(i.run(names)) for i in indices], np.True_)

    shape = np.broadcast_shapes(*(i.shape for i in indices))
    return Access(f"{view}[{listed(indices)}]", view.type, shape, locate, bool(shape))


def read(target: Target, pad: Lanes) -> Lanes:
    base, coordinates, on = target
    if callable(base):
        return np.where(on, base(coordinates), pad)
    if not base.size:
        return pad
    return np.where(on, base.take(np.ravel_multi_index(coordinates, base.shape, "clip")), pad)


def load(access: Access, pad: Value | None = None) -> Value:
    type = loaded(access.type)
    outside = pad or constant(0, type)
    text = f"{'gather' if access.is_elementwise else 'load'}({access.arguments(pad=pad)})"
    return Value(text, type, access.shape, lambda n: read(access.target(n), outside.run(n)))


def element(view: View, indices: Sequence[Value]) -> Value:
    """A read in the body of a view, which needs no `load`."""
    value = load(access := elements(view, indices))
    value.text = access.text
    return value


def inside(view: View) -> Value:
    access = all_of(view)
    return Value(f"inside({view})", "bool", access.shape, lambda names: access.target(names).on)


def lanes_on(target: Target, shape: Shape, *tiles: Lanes) -> tuple[Lanes, ...]:
    """The tensor as a line, then the place in it and the tiles' values of each lane that is on."""
    base, coordinates, on = target
    assert isinstance(base, np.ndarray)
    places = np.ravel_multi_index(coordinates, base.shape, "clip") if base.size else 0
    on = np.broadcast_to(on, shape)
    return base.reshape(-1), *(np.broadcast_to(tile, shape)[on] for tile in (places, *tiles))


def store(access: Access, value: Value) -> Statement:
    value = assignable(value, access.type)

    def run(names: Names) -> None:
        line, places, lanes = lanes_on(access.target(names), access.shape, value.run(names))
        line[places] = lanes
        if not np.array_equal(line[places], lanes, equal_nan=is_float(access.type)):
            raise Unspecified  # two lanes met, and either may land

    name = "scatter" if access.is_elementwise else "store"
    return Statement(f"{name}({access.arguments(value)});", run)


def accumulate(name: str, access: Access, value: Value, order: str) -> Statement:
    """An atomic whose old values are not used, so that its lanes may meet."""
    value = assignable(value, access.type)

    def run(names: Names) -> None:
        line, places, lanes = lanes_on(access.target(names), access.shape, value.run(names))
        if name == "add" and is_float(access.type):
            numbers.require_exact_sum(np.append(line[places], lanes))
        UPDATES[name].at(line, places, lanes)
        line[places] = numbers.convert(access.type, line[places])

    return Statement(f"atomic_{name}({access.arguments(value)}, .order = {order});", run)


def exchange(name: str, access: Access, value: Value, expected: Value, pad: Value) -> Value:
    """An atomic that gives the old values. Only `cas` takes `expected`."""
    value, expected = assignable(value, access.type), assignable(expected, access.type)

    def run(names: Names) -> Lanes:
        target = access.target(names)
        old = read(target, pad.run(names))
        line, places, new, wanted = lanes_on(
            target, access.shape, value.run(names), expected.run(names)
        )
        if len(set(places.tolist())) < len(places):
            raise Unspecified
        if name == "cas":
            new = np.where(line[places] == wanted, new, line[places])
        elif name != "xchg":
            new = UPDATES[name](line[places], new)
        line[places] = numbers.convert(access.type, new)
        return old

    operands = access.arguments(*[expected] * (name == "cas"), value, pad=pad)
    return Value(f"atomic_{name}({operands})", loaded(access.type), access.shape, run)
