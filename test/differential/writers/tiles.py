"""Expressions of tiles."""

import math
from collections.abc import Callable, Sequence

from ..model import numbers, values
from ..model.numbers import is_float
from ..model.values import Shape, Value, binary, cast, constant, spread
from . import views
from .draft import Draft, prunable
from .indices import condition, index, lanes_of

Leaves = Sequence[Callable[[], Value]]


def tamed(x: Value, type: str) -> Value:
    """The value as an operand beside this type: an integer is cut short, so floats stay exact."""
    is_long = not is_float(x.type) and numbers.bits(x.type) > 8
    return cast(x, "i8") if is_long and is_float(type) else x


def combine(draft: Draft, x: Value, y: Value) -> Value:
    x, y = tamed(x, y.type), tamed(y, x.type)
    if is_float(x.type) or is_float(y.type):
        operator = draft.pick(("+", "+", "-", *numbers.ON_FLOATS))
        return binary(operator, cast(x, "f32") if operator == "*" else x, y)
    operator = draft.pick(("+", "+", "+", "-", "-", "^", "^", "^", *numbers.ON_INTEGERS))
    return binary("+" if y.is_constant and operator in numbers.DIVISIONS else operator, x, y)


@prunable
def lanewise(draft: Draft, leaves: Leaves, depth: int) -> Value:
    """An expression in which each lane depends only on the same lane of the leaves."""
    if depth <= 0 or not draft.chance(0.8):
        return draft.pick(leaves)()
    x = lanewise(draft, leaves, depth - 1)
    match draft.weighted({"constant": 2, "pair": 8, "cast": 2, "select": 2, "unary": 1}):
        case "constant":
            return combine(draft, x, constant(draft.pick((1, 2, 3, 7)), numbers.promoted(x.type)))
        case "pair":
            return combine(draft, x, lanewise(draft, leaves, depth - 1))
        case "cast":
            type = draft.pick((*numbers.INTEGERS, *numbers.FLOATS))
            return cast(tamed(x, type), type)
        case "select":
            y = lanewise(draft, leaves, depth - 1)
            test = binary(draft.pick(list(numbers.COMPARISONS)), x, draft.pick((0, 1)))
            return values.select(test, tamed(x, y.type), tamed(y, x.type))
    return values.unary(draft.pick(("-", "abs", "floor" if is_float(x.type) else "~")), x)


def reduction(draft: Draft, x: Value, axis: int | None) -> Value:
    x = cast(x, numbers.promoted(x.type))
    name = draft.pick(("sum", "sum", "max", "min", "any", "all", "argmax", "argmin", "prod"))
    if name in ("any", "all"):
        x = binary(">" if name == "any" else "!=", x, 2)
    elif name not in ("sum", "max", "min") and (is_float(x.type) or axis is None):
        name = "sum"
    return values.reduce(name, x, axis)


def across_lanes(draft: Draft, x: Value) -> Value:
    """An expression of the same shape, or a smaller one, that mixes the lanes of x."""
    shape, axis = x.shape, draft.below(len(x.shape))
    match draft.weighted({"reduce": 4, "scan": 2, "shuffle": 2, "swap": 1}):
        case "reduce":
            return reduction(draft, x, axis if draft.chance(0.7) else None)
        case "scan":
            type = "f32" if is_float(x.type) else numbers.promoted(x.type)
            return values.running_sum(cast(x, type), axis, draft.chance(0.4))
        case "swap" if shape[0] > 1:
            x, half = draft.declare(x), shape[0] // 2
            return values.join(values.part(x, half, half), values.part(x, 0, half), 0)
    if len(shape) == 1:
        x = values.reshape(x, (min(shape[0], 4), math.ceil(shape[0] / 4)))
    return values.reshape(values.permute(x, draft.order(len(x.shape))), shape)


def fits(own: Shape, shape: Shape) -> bool:
    pairs = zip(own[::-1], shape[::-1], strict=False)
    return len(own) <= len(shape) and all(a in (1, b) for a, b in pairs)


@prunable
def leaf(draft: Draft, shape: Shape, depth: int) -> Value:
    variables = [x for x in draft.scope.variables if fits(x.shape, shape)]
    kinds = {"index": 2, "load": 8, "variable": 4, "across": 2, "positional": 1, "smaller": 1}
    match draft.weighted(kinds):
        case "load":
            view = draft.pick(draft.scope.inputs + draft.scope.outputs)
            return views.load(draft, views.access(draft, view, shape))
        case "variable" if variables:
            return draft.pick(variables)
        case "across" if depth > 0:
            x = spread(tile(draft, shape or (8,), depth - 1), shape or (8,))
            return across_lanes(draft, x) if shape else reduction(draft, x, None)
        case "positional" if depth > 0:
            test = condition(draft, 2, lanes_of(shape))
            return values.select(test, leaf(draft, shape, depth - 1), draft.pick((0, 5)))
        case "smaller" if shape:
            return leaf(draft, shape[1:] if draft.chance(0.5) else (*shape[:-1], 1), depth)
    return index(draft, 2, lanes_of(shape))


def tile(draft: Draft, shape: Shape, depth: int) -> Value:
    """Any expression that broadcasts to the shape."""
    return lanewise(draft, [lambda: leaf(draft, shape, depth)], depth)
