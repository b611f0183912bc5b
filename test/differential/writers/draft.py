"""A kernel that is being written: what is in scope, and the source of random choices."""

import contextlib
import copy
import functools
import itertools
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Concatenate, ParamSpec, TypeVar

from ..model import statements
from ..model.kernel import Kernel
from ..model.statements import Statement
from ..model.values import Shape, Value, named
from ..model.views import Coordinate, View

T = TypeVar("T")
P = ParamSpec("P")


@dataclass
class Scope:
    statements: list[Statement] = field(default_factory=list)
    integers: list[Value] = field(default_factory=list)  # scalars that indices are made of
    variables: list[Value] = field(default_factory=list)  # these may be assigned to
    inputs: list[View] = field(default_factory=list)
    outputs: list[View] = field(default_factory=list)  # no other block touches these
    tables: list[View] = field(default_factory=list)  # lines of small indices
    totals: list[tuple[View, str]] = field(default_factory=list)  # shared, each with its atomic
    is_in_loop: bool = False
    depth: int = 0


class Draft:
    """The first choice is always the plainest, and a part in `pruned` takes only first choices."""

    def __init__(self, seed: int, pruned: Collection[int] = ()) -> None:
        self.kernel = Kernel(f"k{seed}")
        self.scope = Scope(self.kernel.body)
        self.pruned = pruned
        self.parts: list[int] = []
        self.draw: Callable[[], float] = random.Random(seed).random
        self.serial = itertools.count()

    def below(self, count: int) -> int:
        return int(self.draw() * count)

    def chance(self, probability: float) -> bool:
        return self.draw() > 1 - probability

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.below(len(choices))]

    def weighted(self, weights: dict[T, int]) -> T:
        return self.pick([choice for choice, weight in weights.items() for _ in range(weight)])

    def order(self, rank: int) -> list[int]:
        return sorted(range(rank), key=lambda _: self.draw())

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self.serial)}"

    def add(self, statement: Statement) -> None:
        self.scope.statements.append(statement)

    def declare(self, value: Value, shape: Shape | None = None) -> Value:
        variable = named(self.name("v"), value.type, value.shape if shape is None else shape)
        self.add(statements.declare(variable, value))
        return variable

    def declare_view(self, view: View, axes: Sequence[Coordinate] = ()) -> View:
        statement, view = statements.name_view(self.name("w"), view, axes)
        self.add(statement)
        return view

    @contextlib.contextmanager
    def nested(self, is_loop: bool = False) -> Iterator[list[Statement]]:
        outer = self.scope
        self.scope = Scope(**{name: copy.copy(part) for name, part in vars(outer).items()})
        self.scope.statements = []
        self.scope.is_in_loop |= is_loop
        self.scope.depth += 1
        yield self.scope.statements
        self.scope = outer


def prunable(write: Callable[Concatenate[Draft, P], T]) -> Callable[Concatenate[Draft, P], T]:
    """Gives a part its own choices, so that pruning it leaves the rest of the kernel as it was."""

    @functools.wraps(write)
    def write_part(draft: Draft, /, *arguments: P.args, **options: P.kwargs) -> T:
        outer, seed = draft.draw, draft.below(1 << 48)
        if seed and seed not in draft.pruned:
            draft.parts.append(seed)
            draft.draw = random.Random(seed).random
        else:
            draft.draw = lambda: 0
        result = write(draft, *arguments, **options)
        draft.draw = outer
        return result

    return write_part
