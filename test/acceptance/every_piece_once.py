# RUN: %values %s
"""Whatever the grid's size and order, each piece gets exactly one block."""

import numpy as np

from harness import Module, exact, iota

ORDERS = {
    "plain": "",
    "swizzled": "[[swizzle(8)]]",
    "oddly_swizzled": "[[swizzle(3)]]",
    "persistent": "[[persistent]]",
    "backwards": "[[reverse(0)]]",
    "all_orders": "[[swizzle(4), persistent, reverse(1)]]",
}
kernels = Module(
    "".join(
        f"""
{attributes} kernel {name}(i32 y[M, N] by [2, 4]) {{
    store(y, load(y) + 1 + block(0) * blocks(1) + block(1));
}}"""
        for name, attributes in ORDERS.items()
    )
    + """
[[persistent]] kernel early_return(i32 y[n] by [1]) {
    if (block(0) % 3 == 1) return;
    store(y, load(y) + 1);
}
kernel eight_axes(i32 y[a, b, c, d, e, f, g, h] by [1, 1, 1, 1, 1, 1, 1, 2]) {
    int number = 0;
    [[unroll]] for (int axis = 0; axis < 8; axis++) number = number * blocks(axis) + block(axis);
    store(y, load(y) + 1 + number);
}
kernel count(i64 totals[2], int a, int b, int c) grid(a, b, c) {
    atomic_add(totals[0], 1, .order = relaxed);
    atomic_add(totals[1], ((i64)block(0) * b + block(1)) * c + block(2), .order = relaxed);
}
""",
    configurations=["-O3", "-O0"],
    layouts=["dense", "dlpack"],
)

for name in ORDERS:
    for shape in (0, 5), (5, 0), (1, 1), (1, 3), (2, 4), (3, 5), (14, 12), (18, 68), (47, 61):
        row, column = np.indices(shape)
        number = row // 2 * -(-shape[1] // 4) + column // 4
        kernels[name](exact(1 + number, before=0))

kernels.early_return(exact(iota(3000) % 3 != 1, before=0))
shape = (2, 1, 3, 2, 1, 2, 3, 4)
kernels.eight_axes(exact(1 + iota(*shape) // 2, before=0))


def count(*grid, **options):
    blocks = int(np.prod(grid))
    totals = exact([blocks, blocks * (blocks - 1) // 2], before=0)
    kernels.count(totals, *grid, layouts=["dense"], **options)


count(3, 0, 2)
count(3, 5, 7)
count(1, 65537, 1)
count(1, 1, 65537)
for grid in (2**24 + 3, 1, 1), (1, 2**24 + 3, 1), (2, 3, 2**22 + 1), (65537, 257, 1):
    count(*grid, device="gpu")
