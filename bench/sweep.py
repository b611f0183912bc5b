"""A seeded sweep of shapes that no kernel was tuned on."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace

from .cases import Case, case

FLOATS, ALL_TYPES = ("f32", "bf16"), ("f32", "bf16", "i8")
TYPES = {
    "add": ALL_TYPES,
    "copy": ALL_TYPES,
    "transpose": ALL_TYPES,
    "gather": ALL_TYPES,
    "softmax": FLOATS,
    "rms_norm": FLOATS,
    "stencil": FLOATS,
    "matmul": ALL_TYPES,
}
KINDS = ("tiny", "skinny", "prime", "transposed", "sliced", "misaligned")


def prime_from(n: int) -> int:
    return n if all(n % d for d in range(2, math.isqrt(n) + 1)) else prime_from(n + 1)


def draw_sizes(rng: random.Random, kernel: str, kind: str) -> list[int]:
    def between(low: int, high: int) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(high))))

    count = 3 if kernel == "matmul" else 2
    if kind == "tiny":
        sizes = [between(1, 100) for _ in range(count)]
    elif kind == "skinny":
        long = between(2000, 8000) if kernel == "matmul" else between(20000, 200000)
        sizes = rng.sample([between(2, 48), long, between(2000, 8000)][:count], count)
    else:
        sizes = [between(500, 4000 if kernel == "matmul" else 9000) for _ in range(count)]
        sizes = [prime_from(n) if kind == "prime" else n // 16 * 16 for n in sizes]
    if kernel == "gather":
        return [*sizes, 2 * sizes[0]]
    return [math.prod(sizes)] if kernel == "add" else sizes


def random_cases(rng: random.Random) -> Iterator[Case]:
    for kernel, types in TYPES.items():
        for kind in KINDS:
            if (kernel, kind) == ("add", "transposed"):
                continue
            layout = kind if kind in ("transposed", "sliced", "misaligned") else "dense"
            for type in rng.sample(types, 2):
                yield case("sweep", kernel, type, *draw_sizes(rng, kernel, kind), layout=layout)


def steps(rng: random.Random) -> Iterator[Case]:
    """Pairs of large cases: a round one, and the same with one more on every axis."""
    for kernel, types in TYPES.items():
        rows, columns = 1024 * rng.randint(20, 28), 256 * rng.randint(13, 24)
        sizes = {
            "add": [rows * columns],
            "gather": [rows, columns, 2 * rows],
            "matmul": [256 * rng.randint(13, 20) for _ in range(3)],
        }.get(kernel, [rows, columns])
        type = "bf16" if kernel == "matmul" else rng.choice(types)
        first = case("sweep", kernel, type, *sizes)
        yield first
        yield replace(case("sweep", kernel, type, *(n + 1 for n in sizes)), follows=first.name)


def sweep(seed: int) -> list[Case]:
    rng = random.Random(seed)
    return [
        *random_cases(rng),
        *steps(rng),
        case("sweep", "matmul_int4", "bf16", 1, 14336, 4096),
        case("sweep", "matmul_int4", "bf16", 16, 14336, 4096),
        case("sweep", "paged_decode", "bf16", 32, 4096),
        case("sweep", "resize", "f32", 48, 720, 1280, 1080, 1920),
        case("sweep", "resize", "bf16", 96, 1080, 1920, 333, 591),
    ]
