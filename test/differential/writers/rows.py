"""Several passes over rows, as in a softmax: rotated or cut rows, and loops that run backwards."""

from ..model import statements, values
from ..model.kernel import Pieces
from ..model.values import Value, binary, cast, constant, spread
from . import control, tiles
from .draft import Draft, prunable
from .indices import condition, lanes_of
from .signatures import add_alike, add_tensor, enter_pieces, extent
from .views import load
from .walks import Step, in_step, walk_axis


@prunable
def visit(draft: Draft, step: Step, length: Value, oddness: float) -> None:
    shape, steps = (1, step.size), [Step(1), step]
    positions = lanes_of(shape)[1] + step.first()
    sources = draft.scope.inputs * 3 + draft.scope.outputs

    def read() -> Value:
        view = draft.pick(sources)
        return load(draft, in_step(draft, view, steps[-len(view.shape) :], oddness))

    def positional() -> Value:
        test = condition(draft, 1, [positions]) if draft.chance(0.4) else None
        return values.select(test or binary("<", positions, length), read(), draft.pick((0, 3)))

    leaves = [read] * 4 + [positional, lambda: positions, lambda: draft.pick(draft.scope.variables)]
    if draft.chance(oddness):
        control.maybe_leave(draft, ())
    if not draft.chance(0.4):
        variable, x = (
            draft.pick(draft.scope.variables),
            spread(tiles.lanewise(draft, leaves, 1), shape),
        )
        if not variable.shape:
            x = tiles.reduction(draft, x, None)
        draft.add(statements.assign(variable, tiles.combine(draft, variable, x)))
    else:
        target = in_step(draft, draft.pick(draft.scope.outputs), steps, oddness, writes=True)
        control.store(draft, target, tiles.lanewise(draft, leaves, 2))


def long_rows(draft: Draft) -> None:
    """Rows that start anywhere, and rows that are sure to fill only part of their one tile."""
    oddness, pieces = draft.pick((0, 0.1, 0.3)), Pieces([1, None])
    size = draft.pick((1024, 1024, 1024, 1024, 2048, 4096))
    is_one_tile = size > 1024
    extents = [extent(draft, 3, 1), extent(draft, 1024, size // 1024 - 1 if is_one_tile else 2)]
    tensors = add_alike(draft, extents, pieces, 0.02)
    line = add_tensor(draft, extents[1:]) if draft.chance(0.15) else None
    enter_pieces(draft, tensors, pieces)
    draft.scope.inputs += [line.view()] if line else []
    length = extents[1].value
    if is_one_tile and not length.is_constant:
        most = size - 1024 + draft.pick((0, 0, 1, -1))
        draft.kernel.requirements = [binary("<=", length, most)]
    for shape in (), (1, size):
        type = draft.pick(("i32", "i32", "i64", "u32", "f32"))
        draft.scope.variables.append(draft.declare(constant(1, type), shape))
    for _ in range(draft.pick((2, 2, 3))):
        if is_one_tile or draft.chance(0.3):
            visit(draft, Step(size), length, oddness)
        else:
            walk_axis(draft, length, size, oddness, lambda at: visit(draft, at, length, oddness))
    target = in_step(draft, draft.scope.outputs[0], [Step(1), Step(size)], 0, writes=True)
    scalar, row = (cast(x, "i32") for x in draft.scope.variables)
    control.store(draft, target, tiles.combine(draft, load(draft, target), scalar + row))


def short_rows(draft: Draft) -> None:
    """Many short rows a block, each reduced and then used, and perhaps sure to end early."""
    oddness, shape = draft.pick((0, 0, 0.2)), (draft.pick((8, 16)), draft.pick((32, 64)))
    most, pieces = shape[1] - draft.pick((0, 16, 16, 15, 17)), Pieces([shape[0], None])
    extents = [extent(draft, shape[0], 2), extent(draft, most, 1)]
    enter_pieces(draft, add_alike(draft, extents, pieces, 0.02), pieces)
    if not extents[1].value.is_constant:
        draft.kernel.requirements = [binary("<=", extents[1].value, most)]
    steps, sources = [Step(n) for n in shape], draft.scope.inputs * 3 + draft.scope.outputs

    def read() -> Value:
        return load(draft, in_step(draft, draft.pick(sources), steps, oddness))

    held = [draft.declare(spread(read(), shape))]
    leaves = [read, lambda: draft.pick(lanes_of(shape))] + [lambda: draft.pick(held)] * 4
    for _ in range(draft.pick((1, 2))):
        x = spread(tiles.lanewise(draft, leaves, 1), shape)
        held.append(draft.declare(tiles.reduction(draft, x, int(not draft.chance(oddness)))))
        target = in_step(draft, draft.pick(draft.scope.outputs), steps, oddness, writes=True)
        control.store(
            draft, target, tiles.combine(draft, tiles.lanewise(draft, leaves, 1), held[-1])
        )
