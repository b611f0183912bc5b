"""Composes views at random, and ends them in an access of a given shape."""

from collections.abc import Sequence

from ..model import accesses, numbers, values, views
from ..model.accesses import Access
from ..model.values import Shape, Value, binary, constant, literal, named
from ..model.views import Coordinate, Slice, Subscript, View
from .draft import Draft, prunable
from .indices import condition, index, lanes_of, position


@prunable
def pad(draft: Draft, type: str) -> Value:
    type = numbers.loaded(type)
    if not draft.chance(0.45):
        return constant(0, type)
    if type in numbers.FLOATS and draft.chance(0.5):
        return constant(draft.pick((-1, 1)) * float("inf"), type)
    if type in numbers.INTEGERS and draft.chance(0.3):
        return values.cast(values.cast(index(draft, 0), "i8"), type)
    return constant(draft.pick((1, 3, -1)), type)


def load(draft: Draft, access: Access, needs_pad: bool = True) -> Value:
    """The padding check accepts any use of a load that names its pad."""
    value = accesses.load(access, pad(draft, access.type) if needs_pad else None)
    return values.cast(value, "f32") if value.type in numbers.STORAGE_FLOATS else value


def size(draft: Draft, wanted: int) -> Value:
    if not draft.chance(0.5):
        return literal(max(1, wanted + draft.pick((3, -1, 0, 1, wanted, 20, -4))))
    extent = draft.pick(draft.kernel.named_extents() or [None])
    return (extent.value if extent else constant(wanted + 4)) + draft.pick((0, 0, -1, 2, -4))


def coordinates(draft: Draft, shape: Sequence[int]) -> list[Coordinate]:
    type = draft.kernel.index_type()
    return [Coordinate(named(draft.name("c"), type), size(draft, length)) for length in shape]


def one_to_one(draft: Draft, axes: Sequence[Value], rank: int) -> list[Value]:
    indices: list[Value] = []
    for axis in axes:
        if len(indices) + len(axes) - axes.index(axis) < rank and draft.chance(0.7):
            unit = draft.pick((4, 3, 8, 16))
            indices += [binary("/", axis, unit), binary("%", axis, unit)]
        else:
            scale = draft.pick((1, 1, 2, -1, 3))
            indices.append(axis * scale + (draft.pick((7, 15, 40)) if scale < 0 else 0))
            if draft.chance(0.5):
                indices[-1] += values.cast(position(draft), "i32")
    indices += [position(draft) for _ in range(rank - len(indices))]
    return [indices[i] for i in draft.order(rank)] if draft.chance(0.3) else indices


def any_index(draft: Draft, axes: Sequence[Value], own: Value) -> Value:
    match draft.weighted({"own": 3, "window": 2, "group": 2, "table": 1, "any": 2}):
        case "own":
            return own + draft.pick((0, 0, 1, -1))
        case "window":
            return own * draft.pick((1, 2)) + draft.pick(axes) + position(draft)
        case "group":
            return binary(draft.pick(("/", "%", "floordiv", ">>")), own, draft.pick((2, 4, 8, 3)))
        case "table" if draft.scope.tables:
            return accesses.element(draft.pick(draft.scope.tables), [binary("/", own, 2)])
    return index(draft, 2, axes)


def computed(draft: Draft, view: View, indices: list[Value], axes: list[Value]) -> Value:
    """The body of a procedural view, which is often zero wherever its reads are outside."""
    x = accesses.element(view, indices)
    match draft.below(3):
        case 0:
            return x * 2
        case 1:
            groups = [binary("/", i, draft.pick((1, 4, 8))) for i in indices]
            return binary(draft.pick(("+", "max")), x, accesses.element(view, groups))
    return x + values.cast(index(draft, 1, axes), "i8")


def project(draft: Draft, view: View, shape: Sequence[int], writes: bool) -> View:
    box, rank = coordinates(draft, shape), len(view.shape)
    axes = [axis.value for axis in box]
    if len(axes) == rank and draft.chance(0.25):
        indices = axes
    elif writes or (len(axes) <= rank and draft.chance(0.3)):
        indices = one_to_one(draft, axes, rank)
    else:
        indices = [any_index(draft, axes, axes[max(i, -len(axes))]) for i in range(-rank, 0)]
    if not writes and view.type not in numbers.STORAGE_FLOATS and draft.chance(0.35):
        body = views.procedure(box, computed(draft, view, indices, axes))
    else:
        body = views.projection(box, view, indices)
        body.is_writable = writes
    return draft.declare_view(body, box)


def partition(draft: Draft, view: View, sizes: Sequence[int], writes: bool) -> View:
    steps = list(sizes)
    if draft.chance(0.4):
        margins = (0, 1, 4) if writes else (0, 1, 4, -1, -2, -4)
        steps = [max(1, step + draft.pick(margins)) for step in steps]
    return views.tile_of(view, sizes, steps, [position(draft) for _ in sizes])


@prunable
def stage(draft: Draft, view: View, shape: Shape, writes: bool) -> View:
    rank = len(view.shape)
    wanted = ((2,) * rank + shape)[-rank:]
    match draft.weighted({"none": 1, "slice": 4, "tile": 2, "turn": 2, "clamp": 2, "project": 4}):
        case "slice":
            slices = [Slice(position(draft, n), size(draft, n)) for n in wanted]
            view = views.subscript(view, [s if draft.chance(0.7) else None for s in slices])
        case "tile":
            view = partition(draft, view, [n + draft.pick((0, n, 1, 3)) for n in wanted], writes)
        case "turn" if rank > 1:
            view = views.permute(view, draft.order(rank))
        case "clamp" if not writes and not view.has_clamp:
            view = views.clamped(view, draft.below(rank) if draft.chance(0.4) else None)
        case "project":
            return project(draft, view, shape or (4,), writes)
    return draft.declare_view(view) if draft.chance(0.15) else view


def rows(draft: Draft, length: int, are_distinct: bool) -> Value:
    lanes = values.lanes_along((length,), 0)
    match draft.weighted({"spaced": 3, "shuffled": 2, "table": 2, "any": 2 * (not are_distinct)}):
        case "shuffled":
            return binary("&", lanes * 5 + position(draft), 2 * length - 1) - 1
        case "table" if draft.scope.tables:
            table = views.subscript(
                draft.pick(draft.scope.tables), [Slice(position(draft), length)]
            )
            return accesses.load(accesses.all_of(table), constant(-1, table.type))
        case "any":
            return values.spread(index(draft, 2, [lanes]), (length,))
    return lanes * draft.pick((1, 2, -1)) + position(draft, length)


def finish(draft: Draft, view: View, shape: Shape, writes: bool) -> Access:
    rank = len(view.shape)
    if rank == len(shape) and draft.chance(0.25):
        return accesses.all_of(partition(draft, view, shape, writes))
    kept = (
        sorted(draft.order(rank)[: len(shape)])
        if draft.chance(0.2)
        else range(rank - len(shape), rank)
    )
    lengths = dict(zip(kept, shape, strict=True))
    if shape and draft.chance(0.12):
        lanes = dict(zip(kept, lanes_of(shape), strict=True))
        at = [lanes[i] * draft.pick((1, 2)) if i in lanes else constant(0) for i in range(rank)]
        return accesses.elements(view, [i + position(draft) for i in at])
    subscripts: list[Subscript] = [
        Slice(position(draft, lengths[i]), lengths[i]) if i in lengths else position(draft)
        for i in range(rank)
    ]
    if shape and draft.chance(0.25):
        axis = draft.pick(kept)
        subscripts[axis] = rows(draft, lengths[axis], writes)
    return accesses.all_of(views.subscript(view, subscripts))


def masked(draft: Draft, access: Access) -> Access:
    lanes = lanes_of(access.shape)
    if lanes and draft.chance(0.65):
        # A view's shape, or a word's mask of bits, can do the work of such a mask.
        limit = binary("max", index(draft, 1), draft.pick((1, 3, access.shape[-1] - 1)))
        lane = draft.pick(lanes)
        if draft.chance(0.2):
            lane, limit = values.cast(lane - 2, "u32"), constant(draft.pick((3, 9)), "u32")
        access.mask = binary(draft.pick(("<", "<=", "<", ">=", ">")), lane, limit)
    else:
        access.mask = condition(draft, 1, lanes)
    return access


@prunable
def access(draft: Draft, view: View, shape: Shape, writes: bool = False) -> Access:
    """An access of this shape. One that writes needs a view of at least its rank."""
    if len(view.shape) < len(shape):
        view = project(draft, view, shape, False)
    for _ in range(draft.pick((0, 0, 0, 1, 1, 1, 2, 3))):
        view = stage(draft, view, shape, writes)
    if shape and draft.chance(0.1):
        # A view of an index tile, or of a transposed one, is taken apart once more.
        order = draft.order(len(shape))
        turned = tuple(shape[order.index(axis)] for axis in range(len(shape)))
        subscripts: list[Subscript] = [position(draft) for _ in view.shape[len(shape) :]]
        subscripts += [
            rows(draft, turned[0], writes),
            *(Slice(position(draft), n) for n in turned[1:]),
        ]
        view = views.subscript(view, subscripts)
        view = views.permute(view, order) if len(shape) > 1 else view
    result = finish(draft, view, shape, writes)
    return masked(draft, result) if draft.chance(0.15) else result
