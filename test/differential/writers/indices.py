"""Integer arithmetic and conditions: the food of the range analysis and the prover."""

from collections.abc import Sequence

from ..model import numbers, values
from ..model.values import Shape, Value, binary, cast, constant
from .draft import Draft, prunable

SMALL = (0, 1, -1, 2, 3, 4, -2, -4, 5, 7, 8, 15, 16, -16, 17, 32)
DIVISORS = (2, 4, 3, 8, 16, 1, 6, 7, 32, 256, -1, -2, -3)
HUGE = {
    32: (2**31 - 1, 2**31 - 4, 2**31 - 16, 2**31 - 256, -(2**31), 8 - 2**31, 2**30, 2**16, 3 << 29),
    64: (2**63 - 1, 2**63 - 16, -(2**63), 8 - 2**63, 2**62, 2**32, 2**31, 2**32 + 4, -(2**32)),
}
LONGEST_REUSED = 70


def lanes_of(shape: Shape) -> list[Value]:
    return [values.lanes_along(shape, axis) for axis in range(len(shape))]


def huge(draft: Draft, x: Value) -> int:
    return draft.pick(HUGE[numbers.bits(numbers.promoted(x.type))])


def atom(draft: Draft, lanes: Sequence[Value]) -> Value:
    if lanes and not draft.chance(0.4):
        return draft.pick(lanes)
    # Recent expressions come up again, so that facts about them matter.
    return draft.pick(draft.scope.integers[-3:] if draft.chance(0.4) else draft.scope.integers)


def wrapping(draft: Draft, x: Value) -> Value:
    """Near to x, by a way that may wrap, or that only looks as if it did."""
    far = huge(draft, x)
    match draft.below(8):
        case 0:
            return x + far
        case 1:
            return x + far - far
        case 2:
            return cast(x + far, "i64") - far
        case 3:
            return x * far
        case 4:
            return cast(cast(x, "i64") + draft.pick(HUGE[64]), "i32")
        case 5:
            return binary(draft.pick(("/", ">>", "%", "floormod")), x + far, draft.pick((2, 3, 30)))
        case 6:
            return cast(cast(x, "i32"), "i64") * draft.pick(HUGE[32])
    return binary(draft.pick(("min", "max")), x + far, draft.pick(SMALL))


def round_trip(draft: Draft, x: Value) -> Value:
    """A multiple near x."""
    unit = draft.pick(DIVISORS[:5])
    match draft.below(6):
        case 0 | 1 | 2:
            return binary(draft.pick(("/", "/", "cdiv", "floordiv")), x, unit) * unit
        case 3:
            return x - binary(draft.pick(("%", "floormod")), x, unit)
        case 4:
            return x - binary("&", x, unit - draft.pick((1, 1, 0)))
    return binary(">>", x, 2) * 4


@prunable
def index(draft: Draft, depth: int, lanes: Sequence[Value] = ()) -> Value:
    """An integer expression of the scalars in scope and these lanes."""
    if depth <= 0 or not draft.chance(0.85):
        return atom(draft, lanes)
    x = index(draft, depth - 1, lanes)
    kinds = {"offset": 3, "sum": 5, "scale": 3, "divide": 4, "pair": 3, "bits": 2, "cast": 2}
    match draft.weighted(kinds | {"select": 1, "wrap": 2, "round": 1, "unary": 1}):
        case "offset":
            x = binary(draft.pick(("+", "-", "min", "max")), x, draft.pick(SMALL))
        case "sum":
            x = binary(draft.pick(("+", "+", "-")), x, index(draft, depth - 1, lanes))
        case "scale":
            x = x * draft.pick((2, 4, 8, 16, 3, -1, -2, 64))
        case "divide":
            x = binary(draft.pick(numbers.DIVISIONS), x, draft.pick(DIVISORS))
        case "pair":
            operator = draft.pick(("min", "max", "min", "max", *numbers.ON_INTEGERS))
            x = binary(operator, x, index(draft, depth - 1, lanes))
        case "bits":
            operator = draft.pick(("&", "&", ">>", "<<", "|", "^"))
            x = binary(operator, x, draft.pick((3, 1, 2, 7, 4, 15, 31, 32, -4, -16, 0)))
        case "cast":
            x = cast(x, draft.pick(("i64", "i64", "i32", "u32", *numbers.INTEGERS)))
        case "select":
            x = values.select(condition(draft, depth - 1, lanes), x, index(draft, 0, lanes))
        case "wrap":
            x = wrapping(draft, x)
        case "round":
            x = round_trip(draft, x)
        case _:
            x = values.unary(draft.pick(("-", "~", "abs")), x)
    if not lanes and len(x.text) < LONGEST_REUSED:
        draft.scope.integers.append(x)
    return x


def comparison(draft: Draft, depth: int, lanes: Sequence[Value]) -> Value:
    operator = draft.pick(("<", "<=", ">", ">=", "<", ">=", "==", "!="))
    x, margin = index(draft, depth, lanes), draft.pick((0, 0, 1, -1, 2, -2, 3, -3))
    match draft.weighted({"constant": 3, "other": 4, "near": 3, "multiple": 1, "far": 1}):
        case "constant":
            return binary(operator, x, draft.pick(SMALL))
        case "other":
            return binary(operator, x + margin, index(draft, depth - 1, lanes))
        case "near":
            other = binary(draft.pick(("min", "max", "+", "/")), x, atom(draft, lanes))
            return binary(
                operator, other if draft.chance(0.4) else round_trip(draft, x), x + margin
            )
        case "multiple":
            return binary(draft.pick(("==", "!=")), binary("%", x, draft.pick(DIVISORS)), 0)
    return binary(operator, wrapping(draft, x), x if draft.chance(0.6) else constant(0))


@prunable
def condition(draft: Draft, depth: int, lanes: Sequence[Value] = ()) -> Value:
    test = comparison(draft, depth, lanes)
    if draft.chance(0.3):
        test = values.logical(draft.pick(("&&", "||")), test, comparison(draft, depth - 1, lanes))
    return values.negation(test) if draft.chance(0.1) else test


@prunable
def position(draft: Draft, step: int = 1) -> Value:
    """A scalar that is mostly in or near a small tensor, and often a multiple of `step`."""
    match draft.weighted({"zero": 6, "constant": 4, "moving": 4, "small": 2, "any": 1}):
        case "zero":
            return values.literal(0)
        case "constant":
            return values.literal(draft.pick((1, step // 2, -1, step // 4, -step // 2, 1, step)))
        case "moving":
            # A block's index, a loop's counter or a parameter.
            mover = draft.pick([x for x in draft.scope.integers if x.text[0] in "bjp"])
            scale = draft.pick((step, min(step, 4), 1))
            if mover.text[0] == "p" and (scale > 4 or step < 4):
                mover = binary(draft.pick(("%", "&", "min")), mover, 2)
            return mover * scale + (
                draft.pick((1, -1, 4, -4)) if step > 4 and draft.chance(0.3) else 0
            )
        case "small":
            operator = draft.pick(("%", "&", "floormod"))
            return binary(operator, index(draft, 2), min(step + 1, draft.pick((3, 7, 4))))
    return index(draft, 2)
