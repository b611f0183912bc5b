"""Statements: stores, atomics, variables, branches and loops."""

import re
from collections.abc import Callable

from ..model import accesses, numbers, statements, values
from ..model.numbers import is_float
from ..model.statements import block
from ..model.values import Shape, Value, binary, cast, constant, literal, named
from . import views
from .draft import Draft, prunable
from .indices import HUGE, condition, index, position
from .tiles import combine, reduction, tamed, tile

Writer = Callable[[], None]
DEEPEST = 3


def shape_within(shape: Shape, rank: int) -> Shape:
    return shape[max(len(shape) - rank, 0) :]


def store(draft: Draft, access: accesses.Access, value: Value) -> None:
    if access.type == "bool":
        value = binary(">", value, 0)
    draft.add(accesses.store(access, tamed(value, access.type)))


def atomics_on(type: str) -> list[str]:
    if type == "bool" or type in numbers.STORAGE_FLOATS:
        return []
    if is_float(type):
        return ["min", "max", *["add"] * (numbers.bits(type) >= 32)]
    return list(accesses.UPDATES)


def write(draft: Draft, shape: Shape) -> None:
    view = draft.pick(draft.scope.outputs)
    shape = shape_within(shape, 0 if draft.chance(0.1) else len(view.shape))
    access, value = views.access(draft, view, shape, writes=True), tile(draft, shape, 1)
    names = atomics_on(view.type)
    if not names or not draft.chance(0.2):
        store(
            draft,
            access,
            combine(draft, views.load(draft, access), value) if draft.chance(0.4) else value,
        )
    elif draft.chance(0.5):
        draft.add(accesses.accumulate(draft.pick(names), access, cast(value, "i8"), "relaxed"))
    else:
        name = draft.pick([*names, "xchg", *["cas"] * (not is_float(view.type))])
        expected = views.load(draft, access)
        if name == "cas":
            expected = draft.declare(binary("|", expected, 1))
        value, pad = cast(value, "i8"), views.pad(draft, view.type)
        draft.scope.variables.append(
            draft.declare(accesses.exchange(name, access, value, expected, pad))
        )


def add_to_total(draft: Draft, shape: Shape) -> None:
    view, name = draft.pick(draft.scope.totals)
    shape = shape_within(shape, len(view.shape))
    access, value = views.access(draft, view, shape, writes=True), tile(draft, shape, 1)
    order = draft.pick(("relaxed", "acq_rel", "release", "acquire"))
    draft.add(accesses.accumulate(name, access, cast(value, "i8"), order))


def any_condition(draft: Draft, shape: Shape) -> Value:
    if shape and draft.chance(0.2):
        return binary(">", reduction(draft, values.spread(tile(draft, shape, 0), shape), None), 0)
    return condition(draft, 1)


@prunable
def maybe_leave(draft: Draft, shape: Shape) -> None:
    if draft.chance(0.9):
        words = ("continue", "break") * 2 * draft.scope.is_in_loop + ("return",)
        draft.add(
            statements.branch(any_condition(draft, shape), statements.leave(draft.pick(words)))
        )


def branch(draft: Draft, test: Value, write_body: Writer) -> None:
    sides = []
    for _ in range(1 + draft.chance(0.4)):
        with draft.nested() as body:
            write_body()
        sides.append(block(body))
    draft.add(statements.branch(test, *sides))


def count(
    draft: Draft,
    first: Value,
    relation: str,
    bound: Value,
    step: Value,
    write_body: Callable[[Value], None],
) -> None:
    type = numbers.promoted(bound.type)
    counter = named(draft.name("j"), "i64" if type == "i32" and draft.chance(0.15) else type)
    with draft.nested(is_loop=True) as body:
        draft.scope.integers.append(counter)
        write_body(counter)
    draft.add(statements.count(counter, first, binary(relation, counter, bound), step, block(body)))


def counted_loop(draft: Draft, write_body: Writer) -> None:
    first, step = cast(position(draft), "i32"), draft.pick((1, 1, 1, 2, 3, 4, 16))
    if draft.chance(0.1):
        first = constant(draft.pick(HUGE[32][2:4]))
    length = draft.pick((3, 1, 2, 0, 4)) * step + draft.pick((0, 0, 1, -1))
    bound = first + length
    if draft.chance(0.6):
        bound = binary("min", cast(index(draft, 1), "i32"), bound)
    if draft.chance(0.2):
        count(draft, bound, draft.pick((">", ">=")), first, literal(-step), lambda _: write_body())
    else:
        relation = draft.pick(("<", "<", "<="))
        count(draft, first, relation, bound, literal(step), lambda _: write_body())


def uncounted_loop(draft: Draft, write_body: Writer) -> None:
    counter = draft.declare(constant(0))
    test = binary("<", counter, draft.pick((2, 3, 4)))
    if draft.chance(0.5):
        test = values.logical("&&", test, condition(draft, 1))
    with draft.nested(is_loop=True) as body:
        draft.add(statements.assign(counter, counter + 1))
        draft.scope.integers.append(counter)
        write_body()
    draft.add(statements.repeat(test, block(body), draft.chance(0.6)))
    draft.scope.integers.append(counter)


def unrolled_loop(draft: Draft, write_body: Writer) -> None:
    counter = named(draft.name("j"), "i32")
    with draft.nested(is_loop=True) as body:
        # The counter is a constant, which would be refused as a divisor when it is zero.
        draft.scope.integers.append(counter + draft.kernel.block_index(0))
        write_body()
    test = binary("<", counter, draft.pick((2, 3)))
    draft.add(
        statements.unrolled(statements.count(counter, literal(0), test, literal(1), block(body)))
    )


def call_helper(draft: Draft, write_body: Writer) -> None:
    start = int(draft.name(""))
    with draft.nested() as statements_within:
        draft.scope.is_in_loop = False
        write_body()
    body, assigned = block(statements_within), [x.text for x in draft.scope.variables]
    used = re.findall(r"\b[Njpvwxy]\d+\b", body.text)
    parameters = {name: name in assigned for name in used if int(name[1:]) < start}
    definition, call = statements.helper(f"{draft.kernel.name}_{start}", parameters, body)
    draft.kernel.helpers.append(definition)
    draft.add(call)


def declare(draft: Draft, shape: Shape) -> None:
    if draft.chance(0.4):
        variable = draft.declare(index(draft, 2))
        draft.scope.integers.append(variable)
    else:
        variable = draft.declare(tile(draft, shape, 1), shape)
    draft.scope.variables.append(variable)


def update(draft: Draft) -> None:
    variable = draft.pick(draft.scope.variables)
    if variable.shape or is_float(variable.type):
        value = combine(draft, variable, tile(draft, variable.shape, 1))
    else:
        value = variable + draft.pick((1, -1, 4)) if draft.chance(0.6) else index(draft, 1)
    draft.add(statements.assign(variable, value))


def update_twins(draft: Draft, shape: Shape) -> None:
    """Two variables that differ until a loop's first trip."""
    own = draft.pick(((), shape))
    first, second = (draft.declare(cast(index(draft, 1), "i32"), own) for _ in range(2))
    draft.scope.variables += [first, second]

    def write_body() -> None:
        draft.add(statements.assign(first, cast(index(draft, 1), "i32")))
        draft.add(statements.assign(second, first))

    draft.pick((counted_loop, uncounted_loop))(draft, write_body)


@prunable
def statement(draft: Draft, shape: Shape) -> None:
    def write_body() -> None:
        for _ in range(draft.pick((1, 2, 2, 3))):
            statement(draft, shape)

    room = max(DEEPEST - 1 - draft.scope.depth, 0)
    kinds = {"none": 1, "write": 10, "declare": 3, "update": 5 * bool(draft.scope.variables)}
    kinds |= {"total": 5 * bool(draft.scope.totals), "leave": 1 + 3 * draft.scope.is_in_loop}
    kinds |= {"if": 2 * room, "for": 2 * room, "while": room, "unroll": room // 2, "call": room}
    kinds |= {"twins": room // 2}
    match draft.weighted(kinds):
        case "write":
            write(draft, shape)
        case "declare":
            declare(draft, shape)
        case "update":
            update(draft)
        case "twins":
            update_twins(draft, shape)
        case "total":
            add_to_total(draft, shape)
        case "leave":
            maybe_leave(draft, shape)
        case "if":
            branch(draft, any_condition(draft, shape), write_body)
        case "for":
            counted_loop(draft, write_body)
        case "while":
            uncounted_loop(draft, write_body)
        case "unroll":
            unrolled_loop(draft, write_body)
        case "call":
            call_helper(draft, write_body)
