"""The families of kernels, and the choice among them."""

from collections.abc import Collection

from ..model import accesses, values, views
from ..model.kernel import Pieces
from ..model.values import Value, cast, literal
from ..model.views import Slice
from . import control, signatures, tiles
from .chunks import chunked
from .draft import Draft, prunable
from .hazards import hazards
from .indices import condition, index, lanes_of
from .pointwise import pointwise
from .products import chained_products, product
from .rows import long_rows, short_rows
from .signatures import add_alike, add_tensor, enter_pieces, extent
from .streams import repack, stream
from .views import access, load
from .walks import Step, in_step


def free_form(draft: Draft) -> None:
    """Any statements, on composed views."""
    rank = draft.pick((1, 1, 2, 2, 2, 3))
    shape = signatures.tile_shape(draft, rank, draft.pick((8, 16, 32, 256)))
    pieces: Pieces = [
        draft.pick((n, 2 * n, None, None, 2 * n + 1, n + 3, signatures.run_time_size(draft, n)))
        for n in shape
    ]
    tensors = add_alike(
        draft, [extent(draft, n, 3 if rank < 3 else 2) for n in shape], pieces, 0.12
    )
    signatures.add_other_tensors(draft, shape)
    enter_pieces(draft, tensors, pieces)
    for _ in range(draft.pick((1, 2, 3))):
        control.statement(draft, shape)
    target = in_step(draft, draft.scope.outputs[0], [Step(n) for n in shape], 0, writes=True)
    value = load(draft, target)
    for x in draft.scope.variables or [tiles.tile(draft, shape, 1)]:
        if tiles.fits(x.shape, shape):
            value = tiles.tamed(value, x.type) + tiles.tamed(x, value.type)
    control.store(draft, target, value)


def composed(draft: Draft) -> None:
    """A copy between composed views, so that every lane's address shows in the result."""
    rank = draft.pick((1, 2, 2, 2, 3))
    shape = signatures.tile_shape(draft, rank, draft.pick((16, 32, 256, 256)))
    pieces: Pieces = [draft.pick((n, n, 2 * n, None)) for n in shape]
    extents = [extent(draft, n, 3 if rank < 3 else 2) for n in shape]
    source = add_tensor(
        draft, [extent(draft, n, 3) for n in (2,) * draft.below(2) + shape], packs=0.25
    )
    output = add_tensor(draft, extents, pieces, True, packs=0.2)
    if draft.chance(0.3):
        output.pieces = None
    signatures.add_other_tensors(draft, shape)
    enter_pieces(draft, [output], pieces)
    view, steps = draft.scope.outputs[0], [Step(n) for n in shape]
    target = (
        access(draft, view, shape, True) if draft.chance(0.4) else in_step(draft, view, steps, 0)
    )
    value = load(draft, access(draft, source.view(), shape), needs_pad=draft.chance(0.5))
    control.store(draft, target, value)


def arithmetic(draft: Draft) -> None:
    """Index arithmetic and its comparisons, under branches and loops that tell the prover more."""
    length, rows = draft.pick((4, 8, 16)), 6
    extents = [extent(draft, rows, 2), extent(draft, length, 4)]
    output = add_tensor(draft, extents, [rows, length], True, "i64", 0)
    signatures.finish_signature(draft)
    lanes = lanes_of((length,))
    lanes.append(lanes[0] + draft.kernel.block_index(1) * length)
    lanes.append(lanes[0] + (cast(draft.kernel.scalars[0], "i8") - length // 2))

    @prunable
    def fill(draft: Draft, row: int) -> None:
        target = accesses.all_of(
            views.subscript(output.view(), [literal(row), Slice(literal(0), length)])
        )
        own: list[Value] = lanes if draft.chance(0.6) else []
        room = draft.scope.depth < 2
        match draft.weighted({"none": 1, "value": 5, "test": 8, "if": 6 * room, "for": 3 * room}):
            case "value":
                value = index(draft, 3, own)
            case "test":
                value = values.constant(0)
                for bit in range(4):
                    test = condition(draft, bit % 3, own)
                    value += values.select(test, values.constant(1 << bit), 0)
            case "if":
                return control.branch(draft, condition(draft, 1), lambda: fill(draft, row))
            case "for":
                return control.counted_loop(draft, lambda: fill(draft, row))
            case _:
                return None
        return control.store(draft, target, accesses.load(target) * 3 + cast(value, "i64"))

    for row in range(rows - 1):
        fill(draft, row)


def block_order(draft: Draft) -> None:
    """Many small pieces, each of which must be visited once whatever the order."""
    rank = draft.pick((2, 2, 3, 1, 4))
    sizes = [draft.pick((1, 1, 2)) for _ in range(rank)]
    most = {1: 30, 2: 7, 3: 4, 4: 3}[rank]
    output = add_tensor(draft, [extent(draft, n, most) for n in sizes], [*sizes], True, "i32", 0)
    signatures.finish_signature(draft)
    draft.kernel.attributes = draft.kernel.attributes or ["swizzle(3)", "persistent"]
    target, number = accesses.all_of(output.view()), values.constant(1)
    for axis in range(rank):
        number = number * 32 + draft.kernel.block_index(axis)
    if draft.chance(0.3):
        control.maybe_leave(draft, ())
    control.store(draft, target, accesses.load(target) + number)


WEIGHTS = {stream: 9, free_form: 7, composed: 7, arithmetic: 6, product: 4, chunked: 2, repack: 3}
WEIGHTS |= {long_rows: 4, hazards: 3, block_order: 1, pointwise: 5, chained_products: 1}
WEIGHTS |= {short_rows: 2}


def write_kernel(seed: int, pruned: Collection[int] = ()) -> Draft:
    draft = Draft(seed, pruned)
    types = ["i32", draft.pick(("i32", "i64", "i64", "u32", "u64", "i8", "u16"))]
    draft.kernel.scalars = [values.named(draft.name("p"), type) for type in types]
    draft.weighted(WEIGHTS)(draft)
    return draft
