"""Kernels that walk their pieces in order, as real ones do, with a few steps out of line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..model import accesses, numbers, values, views
from ..model.accesses import Access
from ..model.kernel import Extent, Pieces, Tensor
from ..model.values import Value, binary, cast, constant, literal
from ..model.views import Slice, View
from . import control, signatures, tiles
from .draft import Draft, prunable
from .indices import condition, index, lanes_of, position
from .signatures import add_tensor, extent
from .views import load, masked


@dataclass
class Step:
    """Where a walk is on one axis: at `trip * size`, unless `start` says otherwise."""

    size: int
    trip: Value | None = None
    start: Value | None = None

    def first(self) -> Value:
        return self.start or (self.trip * self.size if self.trip else literal(0))


def walk_axis(
    draft: Draft, length: Value, size: int, oddness: float, body: Callable[[Step], None]
) -> None:
    zero, one, trips = literal(0), literal(1), binary("cdiv", length, size)
    # Loops are rare enough to stray more often than accesses do.
    if draft.chance(0.15 + oddness / 2):
        fewer = (trips - 1, binary("/", length, size), binary("min", trips, 2))
        trips, length = draft.pick((*fewer, trips + 1)), length + draft.pick((-1, -size, size, -4))
    if draft.chance(oddness / 2):
        zero = draft.pick((one, literal(-1), cast(position(draft), "i32")))
    match draft.weighted({"trips": 4, "starts": 3, "backwards": 1}):
        case "trips":
            control.count(draft, zero, "<", trips, one, lambda i: body(Step(size, i)))
        case "starts":
            control.count(
                draft, zero, "<", length, literal(size), lambda i: body(Step(size, start=i))
            )
        case _:
            control.count(
                draft,
                trips - 1,
                ">=",
                cast(zero, "i64"),
                literal(-1),
                lambda i: body(Step(size, i)),
            )


def astray(draft: Draft, view: View, steps: list[Step], writes: bool) -> View:
    """Changes the view or the steps in one small way."""
    axis = len(steps) - 1 - draft.below(len(steps))
    step, only = steps[axis], [None] * len(steps)
    match draft.weighted({"shift": 6, "stay": 1, "squeeze": 2, "cut": 2, "clamp": 1, "turn": 3}):
        case "shift":
            distance = draft.pick((1, -1, 4, -4, 16, step.size, -step.size, step.size - 1, 0))
            start = cast(step.first(), "i64" if draft.chance(0.2) else "i32")
            steps[axis] = Step(step.size, start=start + (distance or position(draft, 4)))
        case "stay":
            steps[axis] = Step(step.size)
        case "squeeze" if step.trip:
            spacing = draft.pick((step.size - 1, step.size // 2, 2 * step.size, step.size + 1))
            steps[axis] = Step(step.size, start=step.trip * spacing)
        case "cut":
            length = views.extent(view, axis, draft.kernel.index_type()) - draft.pick((1, 4))
            length = binary("max", length, 0)
            cut = Slice(
                literal(draft.pick((0, 0, 4))), draft.pick((length, literal(step.size + 3)))
            )
            return views.subscript(view, [*only[:axis], cut, *only[axis + 1 :]])
        case "clamp" if not writes:
            return views.clamped(view, None)
        case "turn" if len(steps) > 1:
            return views.permute(view, draft.order(len(steps)))
    return view


@prunable
def in_step(
    draft: Draft, view: View, steps: Sequence[Step], oddness: float, writes: bool = False
) -> Access:
    """The tile of the view that the walk has reached."""
    steps, shape = list(steps), tuple(step.size for step in steps)
    if draft.chance(oddness):
        view = astray(draft, view, steps, writes)
    if any(step.start for step in steps) or draft.chance(0.4):
        view = views.subscript(view, [Slice(step.first(), step.size) for step in steps])
    elif view.shape != shape or any(step.trip for step in steps):
        view = views.tile_of(view, shape, shape, [step.trip or literal(0) for step in steps])
    access = accesses.all_of(view)
    access.is_unchecked = not view.has_clamp and draft.chance(0.015)
    return (
        masked(draft, access)
        if draft.chance(oddness / (1 if view.type in numbers.FIELDS else 4))
        else access
    )


def read_in_step(draft: Draft, view: View, steps: list[Step], oddness: float) -> Value:
    if len(steps) == 2 and steps[0].size == steps[1].size and draft.chance(0.1):
        return load(draft, in_step(draft, views.permute(view, [1, 0]), steps[::-1], oddness))
    if len(steps) == 2 and draft.chance(0.08):
        turned = in_step(draft, views.permute(view, [1, 0]), steps[::-1], oddness)
        return values.permute(load(draft, turned), [1, 0])
    x = load(draft, in_step(draft, view, steps, oddness))
    is_field = view.type in numbers.FIELDS
    return cast(x, draft.pick(numbers.FLOATS)) if is_field and draft.chance(0.2) else x


def add_alike(draft: Draft, extents: list[Extent], pieces: Pieces, packs: float) -> list[Tensor]:
    """Outputs and inputs of one shape. The first input often has the first output's type."""
    first = add_tensor(draft, extents, pieces, True, packs=packs)
    tensors = [first, add_tensor(draft, extents, pieces, packs=packs)]
    if draft.chance(0.6) and (first.packed_axis is None or tensors[1].packed_axis is not None):
        tensors[1].type = first.type
        tensors[1].packed_axis = (
            first.packed_axis
            if draft.chance(0.3) or first.packed_axis is None
            else tensors[1].packed_axis
        )
    for is_writable in (False, True):
        if draft.chance(0.3):
            own = None if draft.chance(0.5) else pieces
            tensors.append(add_tensor(draft, extents, own, is_writable, packs=packs))
    return tensors


def enter_pieces(draft: Draft, tensors: list[Tensor], pieces: Pieces) -> None:
    signatures.finish_signature(draft)
    for tensor in tensors:
        view = signatures.own_part(draft, tensor, pieces)
        (draft.scope.outputs if tensor.is_writable else draft.scope.inputs).append(view)


def stream(draft: Draft, packs: float = 0.05) -> None:
    """Element-wise kernels and their near misses: flattening, interior paths and loop splits."""
    rank, oddness = draft.pick((1, 2, 2, 2, 3)), draft.pick((0, 0.08, 0.2, 0.5))
    shape = signatures.tile_shape(draft, rank, draft.pick((256, 256, 256, 512, 16)))
    if rank == 2 and draft.chance(0.3):
        shape = (16, 16)  # a transposed access then has the same lanes
    if packs > 0.5:
        shape = draft.pick(((32, 32), (8, 32), (32, 8), (16, 16), (16, 64), (2, 16, 16), (256,)))
    pieces: Pieces = [draft.pick((n, n, n, n, None, None, 2 * n, n + n // 2, n + 1)) for n in shape]
    if draft.chance(0.1):
        pieces[-1] = signatures.run_time_size(draft, shape[-1])
    most = {1: 4, 2: 3, 3: 2}[len(shape)]
    extents = [extent(draft, n, most) for n in shape]
    tensors = add_alike(draft, extents, pieces, packs)
    line = add_tensor(draft, extents[-1:]) if draft.chance(oddness) else None
    enter_pieces(draft, tensors, pieces)
    sources = draft.scope.inputs * 4 + draft.scope.outputs

    def visit(steps: list[Step]) -> None:
        def read() -> Value:
            if not draft.chance(oddness):
                return read_in_step(draft, draft.pick(sources), steps, oddness)
            if line and draft.chance(0.5):
                return load(draft, in_step(draft, line.view(), steps[-1:], oddness))
            if draft.chance(0.5):
                return index(draft, 1, lanes_of(shape)) + draft.pick(steps).first()
            x = load(draft, in_step(draft, draft.pick(sources), steps, 0))
            return (
                tiles.across_lanes(draft, x) if draft.chance(0.6) else tiles.leaf(draft, shape, 0)
            )

        if draft.chance(oddness / 2):
            control.maybe_leave(draft, shape)
        for view in draft.scope.outputs * (1 + draft.chance(oddness)):
            leaves = [read, read, read, lambda: cast(draft.kernel.scalars[0], "i8")]
            value = read() if draft.chance(packs) else tiles.lanewise(draft, leaves, 2)
            target = in_step(draft, view, steps, oddness, writes=True)
            if draft.chance(0.25):  # so that a step taken twice shows
                value = tiles.combine(draft, load(draft, target), value)
            control.store(draft, target, value)

    def walk(steps: list[Step]) -> None:
        axis = len(steps)
        if axis == len(shape):
            visit(steps)
        elif pieces[axis] == shape[axis] or draft.chance(oddness / 2):
            walk([*steps, Step(shape[axis])])
        else:
            own = views.extent(draft.scope.outputs[0], axis, draft.kernel.index_type())
            size = pieces[axis] or extents[axis].value
            length = own if draft.chance(0.5) else constant(size) if isinstance(size, int) else size
            walk_axis(draft, length, shape[axis], oddness, lambda step: walk([*steps, step]))

    if draft.chance(oddness / 2):
        control.branch(draft, condition(draft, 1), lambda: walk([]))
    else:
        walk([])


def repack(draft: Draft) -> None:
    """The same, mostly between packed tensors."""
    stream(draft, packs=0.8)
