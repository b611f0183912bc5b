"""Checks a table of expressions in `a` and `b` on every pair of a type's edge values."""

import itertools
import re

import numpy as np
from semantics import assertion, constant, edges

from harness import DTYPES, Module, accepted, exact

SOURCE = """
void apply<bool DIVIDES>(auto y, auto a, auto b) {{ {stores} }}

kernel tiles_{type}(Wide y[{count}, n] by [{count}, 64], const T a[1, n] by [1, 64],
                const T b[1, n] by [1, 64]) {{
    apply<true>(y, load(a[0]), load(b[0]));
}}
kernel scalars_{type}(Wide y[{count}, n], const T a[n], const T b[n]) grid(n) {{
    apply<true>(y[:, block(0)], load(a[block(0)]), load(b[block(0)]));
}}
"""


def divides_by_zero(text, b):
    return isinstance(b, int) and b == 0 and re.search("/|%|div|mod", text) is not None


def check(type, wide, operations, with_constants):
    """`operations` maps source text to a function; results are stored as the type `wide`."""
    values, count = edges(type), len(operations)

    def expected(pairs):
        return np.array([[f(a, b) for a, b in pairs] for f in operations.values()], DTYPES[wide])

    def array(items):
        return np.array(items, DTYPES[type] if wide != "f64" else float)

    pairs = list(itertools.product(values, values))
    left, right = (array(side) for side in zip(*pairs, strict=True))
    stores = "".join(
        "if (DIVIDES) " * divides_by_zero(text, values[0] * 0) + f"store(y[{row}], {text});\n"
        for row, text in enumerate(operations)
    )
    folded = "".join(
        assertion(re.sub(r"\ba\b", f"a{i}", re.sub(r"\bb\b", f"b{j}", text)), f(a, b))
        for (i, a), (j, b) in itertools.product(enumerate(values), repeat=2)
        for text, f in operations.items()
        if not divides_by_zero(text, b)
    )
    names = "".join(
        f"const T {side}{i} = {constant(type, value)};\n"
        for i, value in enumerate(values)
        for side in "ab"
    )
    source = f"typedef {type} T; typedef {wide} Wide;\n{names}"
    accepted(source + folded + "kernel nothing() grid(1) {}")
    source += SOURCE.format(type=type, stores=stores, count=count)
    kernels = Module(source, configurations=["-O3 --variant aligned"], layouts=["dense"])
    kernels[f"tiles_{type}"](exact(expected(pairs)), left[None], right[None])
    kernels[f"scalars_{type}"](exact(expected(pairs)), left, right)
    if not with_constants:
        return

    # With one side constant, the compiler and tileiras apply their identities.
    n = len(values)
    calls = "".join(
        f"apply<{str(value != 0 or wide == 'f64').lower()}>(y[0, {i}, :, 0 +: 16], x, b{i});"
        f"apply<true>(y[1, {i}, :, 0 +: 16], a{i}, x);\n"
        for i, value in enumerate(values)
    )
    source = source.partition("kernel")[0] + (
        f"kernel constant_{type}(Wide y[2, {n}, {count}, {n}], const T values[{n}]) grid(1) {{"
        f"auto x = load(values[0 +: 16]); {calls} }}"
    )
    want = np.array(
        [
            [expected([(x, value) for x in values]) for value in values],
            [expected([(value, x) for x in values]) for value in values],
        ]
    )
    # A constant zero divisor is an error, so those results are there beforehand.
    skipped = np.zeros(want.shape, bool)
    skipped[0] = [[[divides_by_zero(text, value)] for text in operations] for value in values]
    before = np.where(skipped, want, want.dtype.type(123))
    kernels = Module(source, configurations=["-O3 --variant general"], layouts=["dense"])
    kernels[f"constant_{type}"](exact(want, before=before), array(values))
