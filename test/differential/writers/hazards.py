"""Accesses to one tensor that must keep their order, and some that need not."""

from ..model import accesses, values, views
from ..model.accesses import Access
from ..model.kernel import Pieces
from ..model.values import Value, binary, cast, constant, literal
from ..model.views import Slice, View
from . import control, tiles
from .draft import Draft, prunable
from .indices import condition
from .signatures import add_alike, enter_pieces, extent
from .views import load, masked


@prunable
def near(draft: Draft, view: View, start: Value, size: int) -> Access:
    """The lanes from `start`, or lanes that overlap them."""
    lead, lanes = [literal(0)] * (len(view.shape) - 1), values.lanes_along((size,), 0)
    if draft.chance(0.3):
        start += draft.pick((1, -1, size, -size, size - 1))
    if draft.chance(0.3):
        picked = binary("^", lanes, 1) if draft.chance(0.6) else lanes * -1 + (size - 1)
        access = accesses.elements(view, [*lead, picked + start])
    else:
        access = accesses.all_of(views.subscript(view, [*lead, Slice(start, size)]))
    return masked(draft, access) if draft.chance(0.1) else access


def exchange_values(draft: Draft, start: Value, size: int) -> None:
    """Reads into variables, writes, and uses what was read after it has been overwritten."""
    sources, lanes = draft.scope.inputs[:1] + draft.scope.outputs, values.lanes_along((size,), 0)
    held = [draft.declare(load(draft, near(draft, draft.pick(sources), start, size))) for _ in "ab"]

    def late() -> Value:
        test = binary("<", lanes, draft.pick((draft.kernel.scalars[0], literal(size - 1))))
        return values.select(test, draft.pick(held), 0) if draft.chance(0.4) else draft.pick(held)

    for _ in range(draft.pick((1, 2, 2))):
        if draft.chance(0.15):
            control.maybe_leave(draft, ())
        target, value = near(draft, draft.scope.outputs[0], start, size), late()
        names = control.atomics_on(target.type)
        if names and draft.chance(0.15):
            draft.add(accesses.accumulate(draft.pick(names), target, cast(value, "i8"), "relaxed"))
        else:
            control.store(draft, target, tiles.combine(draft, value, cast(lanes + start, "i8")))


def hazards(draft: Draft) -> None:
    """Loops whose trips are disjoint, or overlap by one element."""
    size, rows = draft.pick((4, 8, 32, 2)), draft.below(2)
    pieces: Pieces = [*[1] * rows, draft.pick((None, 4 * size))]
    extents = [extent(draft, 1, 2)] * rows + [extent(draft, 4 * size, 2)]
    enter_pieces(draft, add_alike(draft, extents, pieces, 0.15), pieces)
    advance = draft.pick((size, size - 1, size - 1, size + 1, 2 * size, 2 * size - 1, 0))
    step = draft.pick((1, 1, max(advance, 1)))
    bound = binary("min", cast(draft.pick((extents[-1].value, constant(9))), "i32"), 3) * step

    def trip(counter: Value) -> None:
        start = counter * (advance // step)
        start = start * -1 + 2 * size if draft.chance(0.2) else start
        if draft.chance(0.2):
            control.branch(draft, condition(draft, 0), lambda: exchange_values(draft, start, size))
        else:
            exchange_values(draft, start, size)

    if draft.chance(0.3):
        exchange_values(draft, constant(1), size)
    for _ in range(1 + draft.chance(0.4)):
        control.count(draft, literal(0), "<", bound, literal(step), trip)
    if draft.chance(0.5):
        exchange_values(draft, constant(size), size)
