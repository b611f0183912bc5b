# RUN: %values %s
"""Each variant is picked for the layout that it is meant for, and is right on ragged shapes."""

from harness import Module, exact, placed, random

SOURCE = """
#include "copy.tile"
#include "matmul.tile"
export product = matmul<f16, 32, 32, 32>;
export turn = transpose_matrix<f16>;
export single = matmul<f32, 64, 32, 16>;
export square = matmul<f32, 64, 64, 32>;
"""
kernels = Module(
    SOURCE
    + """
kernel subtract(f16 y[M, N] by [16, 64], const f16 a[M, N] by [16, 64],
                const f16 b[M, N] by [16, 64]) {
    store(y, load(a) - load(b));
}
kernel less_first(f16 y[M, N] by [1, N], const f16 x[M, N] by [1, N]) {
    for (auto s : chunks(N, 1024)) store(y[0, s], load(x[0, s]) - load(x[0, 0]));
}
""",
    configurations=["-O3"],
    layouts=["dlpack"],
)


def rows(tensor, stride, offset=0):
    return placed(tensor, (stride, 1), offset)


def columns(tensor, stride):
    return placed(tensor, (1, stride))


a, b = random("f16", 2, 7, 67)
kernels.subtract(exact(a - b), a, b, variant="small")
for variant, n in ("narrow", 15), ("half_width", 17), ("half_width", 31), ("contiguous", 33):
    a, b = random("f16", 2, 2300, n)
    kernels.subtract(*(rows(tensor, 35) for tensor in (exact(a - b), a, b)), variant=variant)
for variant, m in ("few_rows", 31), ("contiguous", 33):
    a = random("f16", 1601, m)
    kernels.turn(exact(a.T), a, variant=variant)

for m in 496, 501:
    for variant, n, stride, offset in [
        ("flat", 67, 67, 0),
        ("aligned", 72, 80, 0),
        ("aligned8", 68, 76, 4),
        ("aligned4", 70, 74, 2),
        ("contiguous", 67, 69, 1),
    ]:
        a, b = random("f16", 2, m, n)
        tensors = (rows(tensor, stride, offset) for tensor in (exact(a - b), a, b))
        kernels.subtract(*tensors, variant=variant)
    kernels.subtract(exact(a - b), columns(a, 503), columns(b, m), variant="transposed")
    kernels.subtract(exact(a - b), columns(a, 503), placed(b, (-n, 1)), variant="general")
a, b = random("f16", 2, 496, 72)
kernels.subtract(exact(a - b), columns(a, 504), columns(b, 496), variant="transposed_aligned")

for n in 1, 5, 1017, 1023, 1025, 2047:
    x = random("f16", 9, n)
    kernels.less_first(rows(exact(x - x[:, :1]), 2049), rows(x, 2049), variant="windows")

a, b = random("f16", 37, 45), random("f16", 45, 72)
for name, n in ("aligned", 72), ("ragged", 67):
    c = exact(a @ b[:, :n])
    kernels.product(c, rows(a, 48), rows(b[:, :n], 72), variant=name)
    kernels.product(c, columns(a, 40), rows(b[:, :n], 72), variant=f"{name}_a_transposed")
    kernels.product(c, rows(a, 48), columns(b[:, :n], 48), variant=f"{name}_b_transposed")

    # Staging pays only on large products, but a forced variant stages any.
    variant = f"staged_{name}"
    staged = Module(SOURCE, configurations=[f"-O3 --variant {variant}"], layouts=["dlpack"])
    for left in a, rows(a, 48), rows(a, 48, 1), columns(a, 37):
        staged.product(c, left, rows(b[:, :n], 73), variant=variant)
    staged.product(c, a, rows(b[:, :n], 72), variant=variant)
    staged.product(c, a, columns(b[:, :n], 45), variant=variant)

a, b = random("f16", 37, 46), random("f16", 46, 70)
kernels.product(exact(a @ b), a, b, variant="aligned4")
kernels.product(exact(a @ b), rows(a, 47), b, variant="contiguous")

# One tile and a long sum.
a, b = random("f16", 5, 1504, low=-1, high=1), random("f16", 1504, 16, low=-1, high=1)
kernels.product(exact(a @ b), a, b, variant="shared")
kernels.product(exact(a @ b), a, columns(b, 1504), variant="shared_b_transposed")
kernels.product(exact(a @ b), rows(a, 1506), b, variant="shared_aligned4")
kernels.product(exact(a @ b), rows(a, 1505), b, variant="shared_contiguous")
kernels.product(exact(a @ b), columns(a, 5), b, variant="staged_shared")

# Many blocks share each sum, and between them still read the factors only once.
wide = random("f16", 12001, 95, low=-1, high=1)
left = random("f16", 3, 12001, low=-1, high=1)
kernels.product(exact(left @ wide), left, wide, variant="shared_contiguous")

# Too short a sum to share by TMA, which is still faster than sharing it by pointers.
a, b = a[:, :512], b[:512]
kernels.product(exact(a @ b), rows(a, 512), b, variant="aligned")
kernels.product(exact(a @ b), rows(a, 513), b, variant="shared_contiguous")

# Each factor is read many times.
a, b = random("f16", 500, 201, low=-1, high=1), random("f16", 201, 504, low=-1, high=1)
kernels.product(exact(a @ b), a, b, variant="staged_aligned")
a, b = random("f32", 1100, 48), random("f32", 48, 700)
kernels.single(exact(a @ b), a, b, variant="staged_parts")

# Only the small factor of a skinny product is read many times.
a, b = random("f32", 37, 251, low=-1, high=1), random("f32", 251, 9001, low=-1, high=1)
kernels.square(exact(a @ b), a, b, variant="staged_parts_a")
kernels.square(exact((a @ b).T), b.T, a.T, variant="staged_parts_b")
