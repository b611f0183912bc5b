"""What the peers' modules share."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

# A label, and a call that fills the output or returns the result.
Candidate = tuple[str, Callable[[], Any]]
Candidates = Iterator[Candidate]
LOG2E = 1.4426950408889634


def cdiv(a: int, b: int) -> int:
    return -(-a // b)


def power_of_two(n: int) -> int:
    return 1 << (n - 1).bit_length()


def space(**axes: tuple[int, ...]) -> list[dict[str, int]]:
    return [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]


def label(settings: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())
