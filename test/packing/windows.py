# RUN: %values %s
"""Seeded windows, aligned or not, copied between packed matrices and compared with NumPy."""

from random import Random

import numpy as np

from harness import Module, exact, iota, random, window

choose = Random(1).choice
KERNELS = 16
SOURCE = """
kernel copy_{index}({type} y[P, Q] packed({to}){piece}, const {type} x[R, C] packed({source}),
                    int a, int b, int low, int high) {grid} {{
    auto i = iota({rows})[:, newaxis];
    auto j = iota({columns});
    auto v = load(x[{steps[0]} * a +: {rows}, {steps[1]} * b +: {columns}], .pad = {pad},
                  .mask = {masks[0]});
    store(y[{steps[2]} * b +: {rows}, {steps[3]} * a +: {columns}], v, .mask = {masks[1]});
}}"""
MASKS = ("i >= 0", "i >= 0", "j < high", "i >= low", "j + i < high", "2 * j > low", "j != low")


def draw(index):
    type = choose(["u1", "i2", "u4", "i4", "u8"])
    word = 32 // int(type[1])
    piece = choose([" by [P, Q]", ""])
    return {
        "index": index,
        "type": type,
        "source": choose([0, 1]),
        "to": choose([0, 1]),
        "piece": piece,
        "grid": "" if piece else "grid(1)",
        "rows": choose([2, word, word, 2 * word]),
        "columns": choose([word, 2 * word]),
        "steps": [choose([word, word, word, -word, 3]) for _ in range(4)],
        "masks": [choose(MASKS), choose(MASKS)],
        "pad": choose([0, 1, 77]),
    }


def record(kernel):
    rows, columns, steps = kernel["rows"], kernel["columns"], kernel["steps"]
    extents = [choose([1, n - 1, n, n + 3, 2 * n]) for n in (rows, columns) * 2]
    x, before = random(kernel["type"], *extents[:2]), random(kernel["type"], *extents[2:])
    a, b, low, high = choose([-1, 0, 0, 1]), choose([-1, 0, 0, 1]), choose([-2, 3]), choose([5, 99])
    i, j = iota(rows, 1), iota(columns)
    names = {"i": i, "j": j, "low": low, "high": high}
    loads, stores = (
        eval(mask, names) | np.zeros((rows, columns), bool) for mask in kernel["masks"]
    )
    v = window(x.astype(int), steps[0] * a + i, steps[1] * b + j, pad=kernel["pad"])
    v = np.where(loads, v, kernel["pad"])
    lanes = iota(extents[2], 1) - steps[2] * b, iota(extents[3]) - steps[3] * a
    after = np.where(window(stores, *lanes), window(v, *lanes), before)
    kernels[f"copy_{kernel['index']}"](exact(after, before=before), x, a, b, low, high)


drawn = [draw(index) for index in range(KERNELS)]
kernels = Module(
    "".join(SOURCE.format(**kernel) for kernel in drawn),
    configurations=["-O3"],
    layouts=["padded", "scattered"],
)
for kernel in drawn * 8:
    record(kernel)
