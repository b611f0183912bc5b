"""Kernels whose values depend only on each element's coordinates, and kernels that just miss."""

from ..model import accesses, values, views
from ..model.kernel import Pieces
from ..model.values import Value, binary, cast, constant
from ..model.views import Slice, Subscript, View
from . import control, signatures, tiles
from .draft import Draft, prunable
from .indices import lanes_of
from .signatures import add_alike, add_tensor, enter_pieces, extent
from .views import load
from .walks import Step, in_step


@prunable
def coordinate(draft: Draft, steps: list[Step], oddness: float) -> Value:
    axis = draft.below(len(steps))
    lanes, first = lanes_of(tuple(step.size for step in steps))[axis], steps[axis].first()
    if draft.chance(oddness):
        return draft.pick((lanes, first, lanes * 2 + first, lanes + first * 2, lanes - first))
    return (lanes + first) * draft.pick((1, 1, 3, -1)) + draft.pick((0, 1, -2))


@prunable
def read_elsewhere(draft: Draft, view: View, steps: list[Step], oddness: float) -> Value:
    """A neighbour, a transposed tile, rows from a table, or any element."""
    shape = tuple(step.size for step in steps)
    subscripts: list[Subscript] = [
        Slice(step.first() + draft.pick((0, 0, 1, -1, 4)), step.size) for step in steps
    ]
    is_matrix = len(steps) == 2
    match draft.weighted({"near": 4, "turned": 2 * is_matrix, "table": 2 * is_matrix, "any": 2}):
        case "turned":
            turned = accesses.all_of(views.subscript(view, subscripts[::-1]))
            return values.permute(load(draft, turned), [1, 0])
        case "table":
            table = views.subscript(draft.scope.tables[0], subscripts[:1])
            subscripts[0] = accesses.load(accesses.all_of(table), constant(-1, table.type))
        case "any":
            at = [coordinate(draft, steps, oddness) for _ in steps]
            at[-1] = binary(draft.pick(("/", "%", "min")), at[-1], draft.kernel.scalars[0])
            return values.spread(load(draft, accesses.elements(view, at)), shape)
    source = views.clamped(view, None) if draft.chance(0.15) else view
    return load(draft, accesses.all_of(views.subscript(source, subscripts)))


def pointwise(draft: Draft) -> None:
    rank, oddness = draft.pick((2, 2, 2, 1, 3)), draft.pick((0, 0, 0.2))
    shape = signatures.tile_shape(draft, rank, draft.pick((256, 16, 64, 1024)))
    pieces: Pieces = [*shape]
    tensors = add_alike(draft, [extent(draft, n, 2) for n in shape], pieces, 0)
    source = add_tensor(draft, [extent(draft, n, 2) for n in shape], packs=0)
    table = add_tensor(draft, [extent(draft, shape[0], 2)], type="i32", packs=0)
    table.holds_indices = True
    draft.scope.tables.append(table.view())
    enter_pieces(draft, tensors, pieces)
    own = [Step(n) for n in shape]
    steps = [Step(n, draft.kernel.block_index(axis)) for axis, n in enumerate(shape)]

    def read_own() -> Value:
        view = draft.pick(draft.scope.inputs * 2 + draft.scope.outputs)
        return load(draft, in_step(draft, view, own, oddness))

    def read_other() -> Value:
        return read_elsewhere(draft, source.view(), steps, oddness)

    leaves = [read_other, read_other, read_own, lambda: coordinate(draft, steps, oddness)]
    early = draft.declare(read_own())  # It must keep the values from before the stores.
    for view in draft.scope.outputs:
        value = tiles.combine(draft, tiles.lanewise(draft, leaves, 2), early)
        target = in_step(draft, view, own, oddness, writes=True)
        if draft.chance(0.15):
            target.mask = binary("!=", cast(coordinate(draft, steps, oddness), "u8"), 3)
        control.store(draft, target, value)
