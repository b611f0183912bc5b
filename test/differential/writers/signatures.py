"""Parameters, attributes and requirements."""

import math
from collections.abc import Sequence

from ..model import numbers, views
from ..model.kernel import Extent, Pieces, Tensor
from ..model.values import Shape, Value, binary, literal, named
from ..model.views import Slice, View
from .control import atomics_on
from .draft import Draft, prunable

TYPES = (*["i32", "f32"] * 4, *numbers.INTEGERS, *numbers.FLOATS, *numbers.STORAGE_FLOATS, "bool")


def tile_shape(draft: Draft, rank: int, lanes: int) -> Shape:
    shape = [1] * rank
    while math.prod(shape) < lanes:
        shape[draft.below(rank) if draft.chance(0.6) else -1] *= 2
    return tuple(shape)


def extent(draft: Draft, unit: int, most_units: int) -> Extent:
    if draft.chance(0.12):
        size = unit * (1 + draft.below(most_units)) - draft.pick((0, 0, 1, unit // 2, unit // 4))
        return Extent(literal(max(size, 1)), unit, most_units)
    type = "i64" if draft.chance(0.05) else "i32"
    return Extent(named(draft.name("N"), type), unit, most_units)


def run_time_size(draft: Draft, least: int) -> Value:
    return binary("&", draft.kernel.scalars[0], 3) * draft.pick((least, 4, 1)) + least


def add_tensor(
    draft: Draft,
    extents: Sequence[Extent],
    pieces: Pieces | None = None,
    is_writable: bool = False,
    type: str | None = None,
    packs: float = 0.12,
) -> Tensor:
    name = draft.name("y" if is_writable else "x")
    tensor = Tensor(name, type or draft.pick(TYPES), list(extents), pieces, is_writable)
    if draft.chance(packs):
        type, axis = draft.pick(numbers.FIELDS), len(extents) - 1 - draft.below(len(extents))
        size = pieces[axis] if pieces and is_writable else None
        if not size or (isinstance(size, int) and size * numbers.bits(type) % 32 == 0):
            tensor.type, tensor.packed_axis = type, axis
    draft.kernel.tensors.append(tensor)
    if pieces and not draft.kernel.grid:
        draft.kernel.grid = tensor.piece_counts()
    return tensor


def add_other_tensors(draft: Draft, shape: Shape) -> None:
    """Inputs of their own shapes, a table of indices, and a tensor that all blocks update."""

    def extents(rank: int) -> list[Extent]:
        return [extent(draft, n, 2 + (n < 8)) for n in ((2,) * rank + shape)[-rank:]]

    if draft.chance(0.6):
        tensor = add_tensor(draft, extents(draft.pick((len(shape), len(shape), 1, 2, 3))))
        draft.scope.inputs.append(tensor.view())
        if tensor.packed_axis is not None:
            rank = len(tensor.extents)
            draft.scope.inputs.append(
                views.words(tensor.name, tensor.type, rank, tensor.packed_axis)
            )
    if draft.chance(0.35):
        type = draft.pick(("i32", "i32", "i64", "i8", "u32", "u64"))
        table = add_tensor(draft, [extent(draft, 8, 4)], type=type, packs=0)
        table.holds_indices = True
        draft.scope.tables.append(table.view())
    if draft.chance(0.25):
        type = draft.pick(("i32", *numbers.INTEGERS, *numbers.FLOATS))
        total = add_tensor(draft, extents(draft.pick((1, 2))), None, True, type)
        draft.scope.totals.append((total.view(), draft.pick(atomics_on(total.type))))


@prunable
def add_hints(draft: Draft) -> None:
    hints = {
        f"swizzle({draft.pick((2, 3, 4, 8))})": 0.25,
        f"reverse({draft.below(len(draft.kernel.grid))})": 0.15,
        "persistent": 0.15,
        "fast_math": 0.1,
    }
    draft.kernel.attributes = [hint for hint, odds in hints.items() if draft.chance(odds)]


@prunable
def add_requirement(draft: Draft) -> None:
    if not draft.chance(0.25):
        return
    subjects = [(e.value, e.unit) for e in draft.kernel.named_extents()]
    subjects += [(scalar, 4) for scalar in draft.kernel.scalars]
    x, unit = draft.pick(subjects)
    facts = (
        binary("==", binary("%", x, draft.pick((unit, 4, 2, 6, 3))), 0),
        binary("==", binary("&", x, draft.pick((3, 1, 2, 5))), 0),
        binary("!=", binary("%", x, 4), 0),
        binary(draft.pick(("<=", "<", ">=", ">")), x, draft.pick((unit, unit + 1, 2 * unit))),
        binary(draft.pick((">=", ">")), x, 0),
        binary(draft.pick(("<=", ">=")), x, draft.pick(subjects)[0]),
    )
    draft.kernel.requirements.append(draft.pick(facts))


def finish_signature(draft: Draft) -> None:
    kernel = draft.kernel
    draft.scope.integers += [kernel.block_index(axis) for axis in range(len(kernel.grid))]
    draft.scope.integers += [e.value for e in kernel.named_extents()] + kernel.scalars
    add_hints(draft)
    add_requirement(draft)
    add_requirement(draft)


def own_part(draft: Draft, tensor: Tensor, pieces: Pieces) -> View:
    """A block's piece of a tensor, which is cut by hand if the tensor has no `by`."""
    if tensor.pieces:
        return tensor.view()
    block = draft.kernel.block_index
    slices = [Slice(block(axis) * size, size) if size else None for axis, size in enumerate(pieces)]
    return draft.declare_view(views.subscript(tensor.view(), slices))


def add_alike(draft: Draft, extents: list[Extent], pieces: Pieces, packs: float) -> list[Tensor]:
    """Outputs and inputs of one shape. The first input often has the first output's type."""
    first = add_tensor(draft, extents, pieces, True, packs=packs)
    tensors = [first, add_tensor(draft, extents, pieces, packs=packs)]
    if draft.chance(0.6) and (first.packed_axis is None or tensors[1].packed_axis is not None):
        tensors[1].type = first.type
        if draft.chance(0.3) or first.packed_axis is None:
            tensors[1].packed_axis = first.packed_axis
    for is_writable in (False, True):
        if draft.chance(0.3):
            own = None if draft.chance(0.5) else pieces
            tensors.append(add_tensor(draft, extents, own, is_writable, packs=packs))
    return tensors


def enter_pieces(draft: Draft, tensors: list[Tensor], pieces: Pieces) -> None:
    finish_signature(draft)
    for tensor in tensors:
        view = own_part(draft, tensor, pieces)
        (draft.scope.outputs if tensor.is_writable else draft.scope.inputs).append(view)
