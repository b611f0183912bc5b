# RUN: %values %s
"""Atomics on the fields of packed tensors, which several lanes and blocks share."""

import numpy as np

from harness import UPDATES, Module, exact, iota, random

TYPES = ("u1", "i2", "u4", "i4", "u8")
LINES = "".join(f"atomic_{name}(y[{row}][i], v);\n" for row, name in enumerate(UPDATES))

kernels = Module(
    f"""
kernel update<type T>(T y[6, n] packed(1), const i32 at[m] by [8], const i16 values[m] by [8]) {{
    auto i = load(at, .pad = -1);
    auto v = load(values);
    {LINES}
}}
kernel swap(i4 y[2, n] packed(1), i32 old[2, 16], const i32 expected[16]) grid(1) {{
    store(old[0], atomic_xchg(y[0, 0 +: 16], iota(16), .pad = 5));
    store(old[1], atomic_cas(y[1, 0 +: 16], load(expected), iota(16), .pad = 5));
}}
"""
    + "".join(f"export update_{type} = update<{type}>;\n" for type in TYPES),
    configurations=["-O3"],
    layouts=["dense", "scattered"],
)

for type in TYPES:
    before, values = random(type, 6, 37), random(type, 60)
    at = random("i32", 60, low=0, high=37)
    after = before.astype(int)
    for row, update in enumerate(UPDATES.values()):
        update.at(after[row], at, values)
    kernels[f"update_{type}"](exact(after, before=before), at, values)

before = random("i4", 2, 13)
old = np.pad(before, ((0, 0), (0, 3)), constant_values=5)
expected = np.where(iota(16) % 2, old[1], ~old[1])
after = [iota(13), np.where(iota(13) % 2, iota(13), before[1])]
kernels.swap(exact(after, before=before), exact(old), expected)
