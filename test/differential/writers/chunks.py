"""Kernels that walk rows in chunks, whose results do not depend on where the chunks begin."""

from ..model import accesses, statements, values, views
from ..model.accesses import Access
from ..model.kernel import Pieces
from ..model.values import Shape, Value, binary, cast, constant, literal
from ..model.views import Slice, Subscript, View
from . import control, tiles
from .draft import Draft, prunable
from .indices import position
from .signatures import add_alike, add_tensor, enter_pieces, extent
from .views import load


@prunable
def chunk_of(draft: Draft, view: View, rows: Shape, own: Slice, may_stray: bool) -> Access:
    lead: list[Subscript] = [Slice(literal(0), n) if n > 1 else literal(0) for n in rows]
    if may_stray and own.limit and draft.chance(0.2):
        shift = Slice(literal(draft.pick((1, 4, -1))), own.limit)
        view = views.subscript(view, [*[None] * (len(view.shape) - 1), shift])
    if may_stray and rows[-1:] == (1,) and draft.chance(0.15):
        lead[-1] = position(draft)
    return accesses.all_of(views.subscript(view, [*lead[: len(view.shape) - 1], own]))


@prunable
def chunk_loop(draft: Draft, length: Value, size: int, rows: Shape, others: list[View]) -> Value:
    """Gives a sum over the lanes. No output can be the same tensor as one of `others`."""
    if draft.chance(0.25):
        length = draft.pick((length - 1, length + 3, binary("/", length, 2), constant(size + 5)))
    own, positions = statements.chunk(draft.name("s"), length, size)
    total, scalar = draft.declare(constant(0)), draft.scope.integers[-1]
    sources = draft.scope.inputs * 2 + draft.scope.outputs + others * 2

    def read() -> Value:
        view = draft.pick(sources)
        return load(draft, chunk_of(draft, view, rows, own, view in others))

    leaves = [read, read, read, read, lambda: positions, lambda: scalar]
    with draft.nested() as body:
        if draft.chance(0.5):
            is_real = values.logical(
                "&&", binary(">=", positions, 0), binary("<", positions, length)
            )
            terms = values.select(is_real, cast(tiles.lanewise(draft, leaves, 1), "i32"), 0)
            draft.add(statements.assign(total, total + values.reduce("sum", terms)))
        if not draft.chance(0.15):
            target = chunk_of(draft, draft.pick(draft.scope.outputs), rows, own, False)
            control.store(draft, target, tiles.lanewise(draft, leaves, 2))
    draft.add(statements.over_chunks(own, statements.block(body)))
    return total


def chunked(draft: Draft) -> None:
    """One or two passes, over tensors whose rows may start at different alignments."""
    rows: Shape = draft.pick(((1,), (1,), (1,), (1,), (1, 1), (2,), ()))
    size = draft.pick((1024, 1024, 256, 16, 4))
    extents = [*(extent(draft, n, 4 // len(rows)) for n in rows), extent(draft, size, 2)]
    pieces: Pieces = [*rows, None]
    tensors = add_alike(draft, extents, pieces, 0.05)
    others = [add_tensor(draft, extents[first:]) for first in (0, -1) if draft.chance(0.35)]
    sums = add_tensor(draft, [*extents[:-1], extent(draft, 2, 1)], pieces, True, "i32", 0)
    enter_pieces(draft, tensors, pieces)
    for column in range(draft.pick((1, 1, 2))):
        total = chunk_loop(draft, extents[-1].value, size, rows, [x.view() for x in others])
        draft.scope.integers.append(total)
        at = [literal(0)] * len(rows) + [literal(column)]
        control.store(draft, accesses.elements(sums.view(), at), total)
