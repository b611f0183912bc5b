"""Kernels that stream through their pieces, as real ones do, with a few steps out of line."""

from ..model import numbers, values, views
from ..model.kernel import Pieces, Tensor
from ..model.values import Value, cast, constant
from ..model.views import View
from . import control, signatures, tiles
from .draft import Draft
from .indices import condition, index, lanes_of
from .signatures import add_alike, add_tensor, enter_pieces, extent
from .views import load
from .walks import Step, in_step, walk_axis


def read_in_step(draft: Draft, view: View, steps: list[Step], oddness: float) -> Value:
    if len(steps) == 2 and steps[0].size == steps[1].size and draft.chance(0.1):
        return load(draft, in_step(draft, views.permute(view, [1, 0]), steps[::-1], oddness))
    if len(steps) == 2 and draft.chance(0.08):
        turned = in_step(draft, views.permute(view, [1, 0]), steps[::-1], oddness)
        return values.permute(load(draft, turned), [1, 0])
    x = load(draft, in_step(draft, view, steps, oddness))
    is_field = view.type in numbers.FIELDS
    return cast(x, draft.pick(numbers.FLOATS)) if is_field and draft.chance(0.2) else x


def read_astray(
    draft: Draft, sources: list[View], steps: list[Step], line: Tensor | None, oddness: float
) -> Value:
    """A value that keeps a kernel from being element-wise."""
    shape = tuple(step.size for step in steps)
    if line and draft.chance(0.5):
        return load(draft, in_step(draft, line.view(), steps[-1:], oddness))
    if draft.chance(0.5):
        return index(draft, 1, lanes_of(shape)) + draft.pick(steps).first()
    x = load(draft, in_step(draft, draft.pick(sources), steps, 0))
    return tiles.across_lanes(draft, x) if draft.chance(0.6) else tiles.leaf(draft, shape, 0)


def visit(
    draft: Draft, steps: list[Step], line: Tensor | None, oddness: float, copies: float
) -> None:
    sources = draft.scope.inputs * 4 + draft.scope.outputs

    def read() -> Value:
        if draft.chance(oddness):
            return read_astray(draft, sources, steps, line, oddness)
        return read_in_step(draft, draft.pick(sources), steps, oddness)

    if draft.chance(oddness / 2):
        control.maybe_leave(draft, tuple(step.size for step in steps))
    for view in draft.scope.outputs * (1 + draft.chance(oddness)):
        leaves = [read, read, read, lambda: cast(draft.kernel.scalars[0], "i8")]
        value = read() if draft.chance(copies) else tiles.lanewise(draft, leaves, 2)
        target = in_step(draft, view, steps, oddness, writes=True)
        if draft.chance(0.25):  # so that a step taken twice shows
            value = tiles.combine(draft, load(draft, target), value)
        control.store(draft, target, value)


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

    def walk(steps: list[Step]) -> None:
        axis = len(steps)
        if axis == len(shape):
            visit(draft, steps, line, oddness, packs)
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
