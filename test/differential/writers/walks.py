"""Loops that walk an axis tile by tile, and the accesses that follow them.

`oddness` is the chance that a choice strays from what a plain kernel would do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..model import accesses, numbers, views
from ..model.accesses import Access
from ..model.values import Value, binary, cast, literal
from ..model.views import Slice, View
from . import control
from .draft import Draft, prunable
from .indices import position
from .views import masked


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
    kind = draft.weighted({"trips": 4, "starts": 3, "backwards": 1})

    def trip(counter: Value) -> None:
        body(Step(size, start=counter) if kind == "starts" else Step(size, counter))

    match kind:
        case "trips":
            control.count(draft, zero, "<", trips, one, trip)
        case "starts":
            control.count(draft, zero, "<", length, literal(size), trip)
        case _:
            control.count(draft, trips - 1, ">=", cast(zero, "i64"), literal(-1), trip)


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
    masks = oddness if view.type in numbers.FIELDS else oddness / 4
    return masked(draft, access) if draft.chance(masks) else access
