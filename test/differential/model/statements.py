"""Declarations and control flow."""

import contextlib
import itertools
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .numbers import Unspecified, limits
from .values import Names, Value, assignable, listed, named
from .views import Coordinate, Slice, View


class Statement(NamedTuple):
    text: str
    run: Callable[[Names], None]


class Break(Exception):
    pass


class Continue(Exception):
    pass


class Return(Exception):
    pass


def block(statements: Sequence[Statement]) -> Statement:
    def run(names: Names) -> None:
        for statement in statements:
            if next(names["fuel"], None) is None:
                raise Unspecified
            statement.run(names)

    lines = "".join(f"{statement.text}\n" for statement in statements)
    return Statement(f"{{\n{textwrap.indent(lines, '    ')}}}", run)


def assign(variable: Value, value: Value, prefix: str = "") -> Statement:
    value = assignable(value, variable.type)
    return Statement(
        f"{prefix}{variable} = {value};",
        lambda names: names.__setitem__(variable.text, value.run(names)),
    )


def declare(variable: Value, value: Value) -> Statement:
    shape = f"[{listed(variable.shape)}]" if variable.shape else ""
    return assign(variable, value, f"{variable.type}{shape} ")


def name_view(name: str, view: View, axes: Sequence[Coordinate] = ()) -> tuple[Statement, View]:
    """With axes, the view is the body of a projection or a procedure."""
    box = listed([f"{axis.value} < {axis.bound}" for axis in axes])
    text = f"view {name}[{box}] = {view};" if axes else f"auto {name} = {view};"
    statement = Statement(text, lambda names: names.__setitem__(name, view.bind(names)))
    return statement, replace(view, text=name, bind=lambda names: names[name])


def leave(word: str) -> Statement:
    def run(_: Names) -> None:
        raise {"break": Break, "continue": Continue, "return": Return}[word]

    return Statement(f"{word};", run)


def branch(condition: Value, yes: Statement, no: Statement | None = None) -> Statement:
    def run(names: Names) -> None:
        if taken := yes if condition.run(names) else no:
            taken.run(names)

    return Statement(f"if ({condition}) {yes.text}" + (f" else {no.text}" if no else ""), run)


def loop(text: str, trips: Callable[[Names], Iterator[object]], body: Statement) -> Statement:
    def run(names: Names) -> None:
        with contextlib.suppress(Break):
            for _ in trips(names):
                if next(names["fuel"], None) is None:
                    raise Unspecified
                with contextlib.suppress(Continue):
                    body.run(names)

    return Statement(text, run)


def count(counter: Value, first: Value, test: Value, step: Value, body: Statement) -> Statement:
    start, (least, most) = declare(counter, first), limits(counter.type)

    def trips(names: Names) -> Iterator[None]:
        start.run(names)
        while test.run(names):
            yield
            now = names[counter.text]
            after = int(now) + int(step.run(names))
            if not least <= after <= most:
                raise Unspecified  # as in C, a loop may count on its counter not overflowing
            names[counter.text] = now.dtype.type(after)

    advance = f"-= {step.text[1:]}" if step.text[0] == "-" else f"+= {step}"
    return loop(f"for ({start.text} {test.text}; {counter} {advance}) {body.text}", trips, body)


def repeat(test: Value, body: Statement, tests_first: bool) -> Statement:
    def trips(names: Names) -> Iterator[int]:
        return itertools.takewhile(
            lambda i: i == 0 or test.run(names), itertools.count(tests_first)
        )

    text = f"while ({test}) {body.text}" if tests_first else f"do {body.text} while ({test});"
    return loop(text, trips, body)


def unrolled(counted: Statement) -> Statement:
    return counted._replace(text=f"[[unroll]] {counted.text}")


def helper(name: str, parameters: dict[str, bool], body: Statement) -> tuple[str, Statement]:
    """A definition and its call. Parameters keep the caller's names; true ones are references."""

    def run(names: Names) -> None:
        with contextlib.suppress(Return):
            body.run(names)

    declared = listed(
        [f"auto {'&' * is_reference}{own}" for own, is_reference in parameters.items()]
    )
    return f"void {name}({declared}) {body.text}\n", Statement(
        f"{name}({listed(list(parameters))});", run
    )


def chunk(name: str, length: Value, size: int) -> tuple[Slice, Value]:
    """A chunk as a subscript, and its positions."""
    lanes = np.arange(size, dtype=np.int32)
    positions = Value(f"((int)indices({name}))", "i32", (size,), lambda names: names[name] + lanes)
    return Slice(named(name, "i32"), size, length, name), positions


def over_chunks(own: Slice, body: Statement) -> Statement:
    """The compiler may put the boundaries elsewhere, so the body must not depend on them."""
    limit, size = own.limit, own.length
    assert limit and isinstance(size, int)

    def trips(names: Names) -> Iterator[None]:
        for start in range(0, int(limit.run(names)), size):
            names[own.start.text] = np.int32(start)
            yield

    return loop(f"for (auto {own.text} : chunks({limit}, {size})) {body.text}", trips, body)
