"""Matrix products: views for TMA, transposed and staged factors, and masks by position."""

from ..model import accesses, numbers, statements, values, views
from ..model.kernel import Extent, Pieces, Tensor
from ..model.values import Shape, Value, binary, cast, constant, literal
from ..model.views import View
from . import control, tiles
from .draft import Draft, prunable
from .indices import condition, lanes_of
from .signatures import add_tensor, extent, finish_signature
from .views import access, coordinates, load
from .walks import Step, in_step, walk_axis

TOTALS = {"f16": "f32", "bf16": "f32", "f32": "f32", "f64": "f64", "i8": "i32", "u8": "i32"}
TOTALS |= dict.fromkeys(numbers.STORAGE_FLOATS, "f32")


def add_factor(
    draft: Draft, type: str, batch: list[Extent], axes: list[Extent]
) -> tuple[Tensor, bool]:
    is_turned = draft.chance(0.25)
    extents = batch + (axes[::-1] if is_turned else axes)
    return add_tensor(draft, extents, type=type, packs=0.15), is_turned


def scaled(draft: Draft, view: View, scales: View) -> View:
    """Quantised weights: a group of neighbours shares one scale."""
    box = [
        axis._replace(bound=constant(draft.pick((100, 21)))) for axis in coordinates(draft, (1, 1))
    ]
    at = [axis.value for axis in box]
    group, axis = draft.pick((8, 4, 16, 32, 6)), draft.below(2)
    shared = [binary("/", i, group) if axis == own else i for own, i in enumerate(at)]
    weight = binary("%", accesses.element(view, at), 4) * accesses.element(scales, shared)
    weight += draft.pick((0, 0, 0, 1))
    return draft.declare_view(views.procedure(box, weight), box)


@prunable
def factor(
    draft: Draft, view: View, is_turned: bool, steps: list[Step], type: str, oddness: float
) -> Value:
    shape, turns_tile = tuple(step.size for step in steps), is_turned and draft.chance(0.5)
    if is_turned and not turns_tile:
        view = views.permute(view, [1, 0])
    order = -1 if turns_tile else 1
    if draft.chance(oddness / 2):
        lanes = access(draft, view, shape[::order])
    else:
        lanes = in_step(draft, view, steps[::order], oddness)
    pad = constant(1, numbers.loaded(view.type)) if draft.chance(oddness) else None
    x = accesses.load(lanes, pad)
    return cast(values.permute(x, [1, 0]) if turns_tile else x, type)


@prunable
def position_mask(draft: Draft, shape: Shape, row: Value, trip: Value, length: Value) -> Value:
    rows, columns = lanes_of(shape)
    rows, columns = rows + row, columns + trip + draft.pick((0, 0, 1, -1, 2))
    operator = draft.pick(("<=", "<", ">", ">="))
    tests = [
        binary(operator, columns, rows),
        binary(operator, columns, length),
        binary(operator, rows - columns, draft.kernel.scalars[0]),
        binary(operator, columns, shape[1] + draft.pick((-1, 0, -2, 1))),
    ]
    if draft.chance(0.15):
        tests = [tests[0], condition(draft, 1, [rows, columns])]
    if draft.chance(0.4):
        return values.logical(draft.pick(("&&", "&&", "||")), draft.pick(tests), draft.pick(tests))
    return draft.pick(tests)


@prunable
def batch_index(draft: Draft, count: Extent) -> Value:
    """Neighbouring blocks may share a matrix, as heads of attention share their keys."""
    own, scalar = draft.kernel.block_index(0), binary("&", draft.kernel.scalars[0], 3)
    if not draft.chance(0.6):
        return own
    group = draft.pick((scalar, binary("/", count.value, scalar), scalar + 1))
    dividend = draft.pick((own, own + 1, own * 2, binary("-", count.value, own)))
    return binary(draft.pick(("/", "/", "cdiv")), dividend, group) + draft.pick((0, 0, 1, -1))


def product(draft: Draft) -> None:
    """Sums of products along an axis, with an epilogue."""
    m, n, k = draft.pick(((16, 16, 16), (16, 16, 16), (16, 32, 16), (32, 16, 8), (4, 8, 4)))
    type, oddness = draft.pick(("f16", "bf16", *TOTALS)), draft.pick((0, 0, 0.1, 0.4))
    if draft.chance(0.12):  # large enough to be multiplied as bf16 parts
        type, (m, n, k) = "f32", draft.pick(((64, 32, 16), (64, 64, 16), (128, 64, 16)))
    batch = [extent(draft, 1, 3)] if draft.chance(0.3) else []
    rows, columns, depth = extent(draft, m, 2), extent(draft, n, 2), extent(draft, k, 3)
    pieces: Pieces = [*[1] * len(batch), m, n]
    output = add_tensor(draft, [*batch, rows, columns], pieces, True, packs=0)
    factors = [add_factor(draft, type, batch, axes) for axes in ([rows, depth], [depth, columns])]
    is_packed = any(tensor.packed_axis is not None for tensor, _ in factors)
    scales = is_packed and add_tensor(draft, [extent(draft, k, 2)] * 2, type="i8", packs=0)
    if scales:
        scales.holds_indices = True
    finish_signature(draft)
    block = draft.kernel.block_index

    def matrix(tensor: Tensor) -> View:
        lead = [literal(0) if tensor.pieces else batch_index(draft, count) for count in batch]
        view = views.subscript(tensor.view(), [*lead, None, None]) if batch else tensor.view()
        is_scaled = scales and tensor.packed_axis is not None and draft.chance(0.6)
        return scaled(draft, view, scales.view()) if scales and is_scaled else view

    (a, a_turns), (b, b_turns) = [(matrix(tensor), is_turned) for tensor, is_turned in factors]
    total, zero = (draft.declare(constant(0, TOTALS[type]), (m, n)) for _ in range(2))
    row, column = Step(m, block(len(batch))), Step(n, block(len(batch) + 1))
    operand = "tf32" if type == "f32" and draft.chance(0.4) else type

    def multiply(step: Step) -> None:
        if draft.chance(oddness / 2):
            control.maybe_leave(draft, ())
        x = factor(draft, a, a_turns, [row, step], operand, oddness)
        y = factor(draft, b, b_turns, [step, column], operand, oddness)
        if not draft.chance(0.4):
            draft.add(statements.assign(total, values.product(x, y, total)))
            return
        scores = draft.declare(values.product(x, y, zero))
        for _ in range(draft.pick((1, 3, 4))):
            test = position_mask(draft, (m, n), row.first(), step.first(), depth.value)
            sides = [scores, constant(draft.pick((0, -3)), total.type)][:: draft.pick((1, -1))]
            draft.add(statements.assign(total, total + values.select(test, *sides)))

    walk_axis(draft, depth.value, k, oddness, multiply)
    target = in_step(draft, matrix(output), [Step(m), Step(n)], oddness, writes=True)
    result = tiles.combine(draft, total, load(draft, target)) if draft.chance(0.3) else total
    control.store(draft, target, result)


def chained_products(draft: Draft) -> None:
    """As in attention, each trip's first product gives a factor of its second."""
    m, n, d = 64, 16, 16
    type, oddness = draft.pick(("f16", "bf16")), draft.pick((0, 0, 0.2))
    rows, width, length = extent(draft, m, 2), extent(draft, d, 1), extent(draft, n, 4)
    output = add_tensor(draft, [rows, width], [m, d], True, "f32", 0)
    queries, keys, others = (
        add_tensor(draft, [count, width], type=type, packs=0).view()
        for count in (rows, length, length)
    )
    finish_signature(draft)
    row = Step(m, draft.kernel.block_index(0))
    total, zero = (draft.declare(constant(0, "f32"), shape) for shape in ((m, d), (m, n)))
    count = draft.declare(constant(0, "f32"), (m, 1))

    def read(view: View, step: Step) -> Value:
        return accesses.load(in_step(draft, view, [step, Step(d)], oddness), constant(0, type))

    left = draft.declare(read(queries, row))

    def multiply(step: Step) -> None:
        right = values.permute(read(keys, step), [1, 0])
        is_on = binary(">", values.product(left, right, zero), count)
        is_near = position_mask(draft, (m, n), row.first(), step.first(), length.value)
        weights = values.select(is_on, constant(1, "f32"), 0)
        weights = draft.declare(values.select(is_near, weights, 0))
        sign = values.select(binary(">", count, 8), constant(-1, "f32"), 1)
        last = read(others, step)
        start = total * sign if draft.chance(0.7) else total
        draft.add(statements.assign(total, values.product(cast(weights, type), last, start)))
        counted = values.reduce("max", total, 1) if draft.chance(oddness) else None
        draft.add(statements.assign(count, counted or count + values.reduce("sum", weights, 1)))

    walk_axis(draft, length.value, n, oddness, multiply)
    control.store(draft, accesses.all_of(output.view()), total + count)
