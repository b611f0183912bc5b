"""Expressions that give scalars and tiles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness import DTYPES

from . import numbers
from .numbers import Lanes, is_float, promoted

Shape = tuple[int, ...]
Names = dict[str, Any]  # what each name means in the block that is running


@dataclass
class Value:
    text: str
    type: str
    shape: Shape
    run: Callable[[Names], Lanes]  # gives lanes that broadcast to the shape
    is_constant: bool = False

    def whole(self, names: Names) -> Lanes:
        return np.broadcast_to(self.run(names), self.shape)

    def __format__(self, _: str) -> str:
        return self.text

    def __add__(self, other: "Value | int") -> "Value":
        return self if other == 0 else binary("+", self, other)

    def __sub__(self, other: "Value | int") -> "Value":
        return binary("-", self, other)

    def __mul__(self, other: "Value | int") -> "Value":
        return self if other == 1 else binary("*", self, other)


def listed(items: Sequence[Any]) -> str:
    return ", ".join(map(format, items))


def derived(text: str, type: str, function: Callable[..., Lanes], *operands: Value) -> Value:
    """A function of the operands, lane by lane."""
    shapes, runs = {x.shape for x in operands} - {()}, [x.run for x in operands]
    return Value(
        text,
        type,
        np.broadcast_shapes(*shapes) if len(shapes) > 1 else next(iter(shapes), ()),
        lambda names: function(*[run(names) for run in runs]),
        all(x.is_constant for x in operands),
    )


def named(name: str, type: str, shape: Shape = ()) -> Value:
    return Value(name, type, shape, lambda names: names[name])


def constant(number: float, type: str = "i32") -> Value:
    if is_float(type):
        lanes = numbers.rounded(type, np.float64(number))
        text = str(float(number)).replace("inf", "INFINITY")
    else:
        lanes = numbers.convert(type, np.uint64(int(number) % 2**64))
        text = str(lanes + 0) if abs(int(lanes)) < 2**31 else f"{int(lanes) % 2**64:#x}ul"
    return Value(f"({type}){text}", type, (), lambda _: lanes, True)


def literal(number: int, type: str = "i32") -> Value:
    """A constant for a place where a bare number takes this type."""
    value = constant(number, type)
    if (0 if type[0] == "u" else 1 - 2**31) <= number < 2**31:
        value.text = str(number)
    return value


def lanes_along(shape: Shape, axis: int) -> Value:
    lanes = np.arange(shape[axis], dtype=np.int32).reshape(-1, *[1] * (len(shape) - 1 - axis))
    added = f"[:{', newaxis' * (lanes.ndim - 1)}]" if lanes.ndim > 1 else ""
    return Value(f"iota({shape[axis]}){added}", "i32", lanes.shape, lambda _: lanes)


def converted(x: Value, type: str, text: str | None = None) -> Value:
    """The value after a conversion that needs no cast."""
    if x.type == type:
        return x
    return derived(text or x.text, type, lambda lanes: numbers.convert(type, lanes), x)


def cast(x: Value, type: str) -> Value:
    return converted(x, type, f"(({type}){x})")


def assignable(x: Value, type: str) -> Value:
    needs_cast = is_float(x.type) and not is_float(type)
    return converted(cast(x, numbers.loaded(type)) if needs_cast else x, type)


def unify(x: Value, y: Value | int) -> tuple[Value, Value]:
    if isinstance(y, int):
        y = literal(y, promoted(x.type))
    if type := numbers.common(x.type, y.type):
        return converted(x, type), converted(y, type)
    return converted(x, promoted(x.type)), cast(y, promoted(x.type))


def binary(operator: str, x: Value, y: Value | int) -> Value:
    if operator in ("<<", ">>") and isinstance(y, Value):
        x, y = converted(x, promoted(x.type)), cast(y, promoted(x.type))
    x, y = unify(x, y)
    type = x.type
    text = f"{operator}({x}, {y})" if operator.isalpha() else f"({x} {operator} {y})"
    if operator in numbers.COMPARISONS:
        return derived(text, "bool", numbers.COMPARISONS[operator], x, y)
    if not is_float(type):
        return derived(text, type, numbers.ON_INTEGERS[operator], x, y)
    function = numbers.ON_FLOATS[operator]
    return derived(text, type, lambda a, b: numbers.rounded(type, function(a, b)), x, y)


def unary(operator: str, x: Value) -> Value:
    functions = {"-": np.negative, "~": np.invert, "abs": np.abs, "floor": np.floor}
    x = converted(x, promoted(x.type))
    return derived(f"({operator}({x}))", x.type, functions[operator], x)


def negation(x: Value) -> Value:
    return derived(f"(!{x})", "bool", np.logical_not, x)


def logical(operator: str, x: Value, y: Value) -> Value:
    function = np.logical_and if operator == "&&" else np.logical_or
    return derived(f"({x} {operator} {y})", "bool", function, x, y)


def select(condition: Value, x: Value, y: Value | int) -> Value:
    x, y = unify(cast(x, promoted(x.type)), y)
    return derived(f"({condition} ? {x} : {y})", x.type, np.where, condition, x, y)


def rearranged(text: str, x: Value, function: Callable[[Lanes], Lanes]) -> Value:
    shape = function(np.zeros(x.shape)).shape
    return Value(text, x.type, shape, lambda names: function(x.whole(names)))


def spread(x: Value, shape: Shape) -> Value:
    if x.shape == shape:
        return x
    return Value(f"broadcast({x}, [{listed(shape)}])", x.type, shape, x.run)


def reshape(x: Value, shape: Shape) -> Value:
    return rearranged(f"reshape({x}, [{listed(shape)}])", x, lambda lanes: lanes.reshape(shape))


def permute(x: Value, order: Sequence[int]) -> Value:
    return rearranged(f"permute({x}, [{listed(order)}])", x, lambda lanes: lanes.transpose(order))


def part(x: Value, start: int, length: int) -> Value:
    text = f"{x}[{start} +: {length}{', :' * (len(x.shape) - 1)}]"
    return rearranged(text, x, lambda lanes: lanes[start : start + length])


def join(x: Value, y: Value, axis: int) -> Value:
    shape = tuple(n << (i == axis) for i, n in enumerate(x.shape))
    return Value(
        f"cat({x}, {y}, .axis = {axis})",
        x.type,
        shape,
        lambda names: np.concatenate([x.whole(names), y.whole(names)], axis),
    )


def summable(lanes: Lanes) -> Lanes:
    if lanes.dtype.kind == "f":
        numbers.require_exact_sum(lanes)
    return lanes


def reduce(name: str, x: Value, axis: int | None = None) -> Value:
    functions: dict[str, Any] = {"min": np.fmin.reduce, "max": np.fmax.reduce}
    function = functions.get(name) or getattr(np, name)
    type = "i32" if name.startswith("arg") else x.type
    type = "f32" if name == "sum" and type in ("f16", "bf16") else type

    def run(names: Names) -> Lanes:
        lanes = summable(x.whole(names)) if name == "sum" else x.whole(names)
        result = function(lanes, axis=axis, keepdims=axis is not None)
        if name in ("min", "max") and is_float(type):
            result = np.where(np.isnan(result), np.inf if name == "min" else -np.inf, result)
        return result if is_float(type) else result.astype(DTYPES[type])

    if axis is None:
        return Value(f"{name}({x})", type, (), run)
    shape = tuple(1 if i == axis else n for i, n in enumerate(x.shape))
    return Value(f"{name}({x}, .axis = {axis})", type, shape, run)


def running_sum(x: Value, axis: int, is_reversed: bool) -> Value:
    order = (slice(None),) * axis + (slice(None, None, -1 if is_reversed else 1),)
    text = f"cumsum({x}, .axis = {axis}, .reverse = {str(is_reversed).lower()})"
    return rearranged(
        text, x, lambda lanes: summable(lanes)[order].cumsum(axis, lanes.dtype)[order]
    )


def product(a: Value, b: Value, total: Value) -> Value:
    def run(names: Names) -> Lanes:
        x, y, z = a.whole(names), b.whole(names), total.run(names)
        if not is_float(total.type):
            return x.astype(z.dtype) @ y.astype(z.dtype) + z
        # Tensor cores keep fewer bits than f32 while they add.
        largest = np.max(abs(x) @ abs(y) + abs(z))
        if not largest < 1 << 14 or (x * 8 % 1).any() or (y * 8 % 1).any() or np.any(z * 64 % 1):
            raise numbers.Unspecified
        return x @ y + z

    return Value(f"mma({a}, {b}, {total})", total.type, total.shape, run)
