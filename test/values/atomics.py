# RUN: %values %s
"""Every atomic on every type, with repeated indices, masks and lanes outside."""

import numpy as np
from semantics import FLOATS, INTEGERS

from harness import DTYPES, UPDATES, Module, exact, iota, random, window


def updates(type):
    return list(UPDATES)[: 3 if type in FLOATS else None]


def source(type):
    lines = "".join(
        f"store(old[{row}], atomic_{name}(y[{row}][i], v, .pad = 5));\n"
        for row, name in enumerate([*updates(type), "xchg"])
    )
    repeats = "".join(f"atomic_{n}(z[{row}][i & 3], v);\n" for row, n in enumerate(updates(type)))
    return f"""
kernel of_{type}({type} y[R, n], {type} old[R, 8], {type} z[Q, 3], const i32 at[8],
                 const {type} values[8], const {type} expected[8]) grid(1) {{
    auto i = load(at);
    auto v = load(values);
    {lines} {repeats}
    store(old[R - 1], atomic_cas(y[R - 1][i], load(expected), v, .pad = 5));
}}"""


TYPES = (*INTEGERS, *FLOATS)
typed = Module(
    "".join(map(source, TYPES)),
    configurations=["-O3 --variant general"],
    layouts=["dense", "misaligned"],
)

at = np.array([6, 0, -1, 3, 7, 1, 4, 100])
is_inside = (at >= 0) & (at < 7)
for type in TYPES:
    names = updates(type)
    before, v, z = random(type, len(names) + 2, 7), random(type, 8), random(type, len(names), 3)
    old = window(before, iota(len(before), 1), at, pad=5)
    expected = np.where(iota(8) % 3 == 0, old[-1], v)
    new = [*(UPDATES[name](old[row], v) for row, name in enumerate(names)), v]
    new.append(np.where(expected == old[-1], v, old[-1]))
    after, repeated = before.copy(), np.pad(z, ((0, 0), (0, 1)))
    after[:, at[is_inside]] = np.array(new)[:, is_inside]
    for row, name in enumerate(names):
        UPDATES[name].at(repeated[row], at & 3, v)
    assert after.dtype in (float, DTYPES[type])
    outputs = exact(after, before=before), exact(old), exact(repeated[:, :3], before=z)
    typed[f"of_{type}"](*outputs, at, v, expected)

kernels = Module("""
kernel histogram(i32 bins[B], const i32 x[n] by [64]) {
    atomic_add(bins[load(x, .pad = -1)], 1, .order = relaxed);
}
kernel histogram_2d(i32 bins[A, B], const i32 x[n] by [16], const i32 y[n] by [16]) {
    atomic_add(bins[load(x), load(y)], 2, .mask = inside(x), .scope = system);
}
kernel add_tiles(f32 total[M, N], const f32 x[L, M, N] by [1, 4, 8]) {
    atomic_add(total[block(1) * 4 +: 4, block(2) * 8 +: 8], load(x[0]), .order = release);
}
kernel tickets(i32 next[1], i32 drawn[n] by [4]) {
    store(drawn, atomic_add(next[iota(4) * 0], 1, .mask = inside(drawn), .order = acquire));
}
kernel in_a_piece(i32 y[n] by [3]) { atomic_max(y[-1 +: 8], block(0) + 1, .scope = block); }

// The last block to arrive sums what all have written.
kernel last_block(i32 total[1], i32 parts[G], i32 arrived[1], const i32 x[n] by [16]) {
    store(parts[block(0)], sum(load(x)));
    if (atomic_add(arrived[0], 1) == blocks(0) - 1) store(total, sum(load(parts[0 +: 64])));
}
kernel locked(i32 counter[1], i32 lock[1], int n) grid(n) {
    while (atomic_cas(lock[0], 0, 1, .order = acquire) != 0) {}
    store(counter, load(counter) + 1);
    atomic_xchg(lock[0], 0, .order = release);
}
""")

for n in 0, 64, 333:
    x = random("i32", n, low=-2, high=12)
    kernels.histogram(exact([1 + np.sum(x == i) for i in range(10)], before=1), x)
x, y, bins = random("u2", 50), random("u2", 50), np.zeros((4, 4))
np.add.at(bins, (x, y), 2)
kernels.histogram_2d(exact(bins[:3], before=0), x, y)
for shape in (5, 8, 16), (3, 5, 11):
    x = random("f32", *shape)
    kernels.add_tiles(exact(1 + x.sum(0), before=1), x)
kernels.tickets(exact([30], before=0), exact(iota(30), any_order=True))
kernels.in_a_piece(exact(iota(10) // 3 + 1, before=0))
x = random("i8", 800).astype(int)
kernels.last_block(exact([x.sum()]), exact(x.reshape(50, 16).sum(1)), exact([50], before=0), x)
kernels.locked(exact([40], before=0), exact([0], before=0), 40)
