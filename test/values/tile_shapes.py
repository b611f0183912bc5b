# RUN: %values %s
"""Making, reshaping and broadcasting tiles, and mma on every type."""

import numpy as np

from harness import Module, exact, iota, random

x = iota(4, 8)
# Each has the shape of x.
EXPRESSIONS = {
    "iota(8)": iota(8),
    "iota(4)[:, newaxis] * 10 + iota(8)": iota(4, 1) * 10 + iota(8),
    "iota(8)[newaxis, :]": iota(8),
    "reshape(iota(32), [4, 8])": x,
    "reshape(transpose(v), [4, 8])": x.T.reshape(4, 8),
    "reshape(permute(reshape(v, [2, 4, 4]), [2, 0, 1]), [4, 8])": (
        x.reshape(2, 4, 4).transpose(2, 0, 1).reshape(4, 8)
    ),
    "broadcast(v[2 +: 1, :], [4, 8])": x[2],
    "broadcast(7, [4, 8])": 7,
    "cat(v[2 +: 2, :], v[0 +: 2, :], .axis = 0)": np.roll(x, 2, 0),
    "cat(v[:, 4 +: 4], -v[:, 0 +: 4], .axis = 1)": np.c_[x[:, 4:], -x[:, :4]],
    "v[:, 3 +: 1] - v[1 +: 1, :]": x[:, 3:4] - x[1:2],
    "v % 3 == 0 ? iota(8) : iota(4)[:, newaxis]": np.where(x % 3 == 0, iota(8), iota(4, 1)),
    "bitcast(i32, -(f32)(v + 1))": (-(x + 1)).astype(np.float32).view(np.int32),
}
stores = "".join(f"store(y[{i}], {text});\n" for i, text in enumerate(EXPRESSIONS))
PRODUCTS = {
    **dict.fromkeys(("f16", "bf16", "f32", "tf32", "f8e4m3", "f8e5m2"), "f32"),
    "f64": "f64",
    "i8": "i32",
    "u8": "i32",
}

kernels = Module(
    f"kernel shapes(i32 y[n, 4, 8], const i32 x[4, 8]) grid(1) {{ auto v = load(x); {stores} }}"
    + """
kernel unit_axes(i32 column[8, 1], i32 row[8], const i32 x[1, 8, 1]) grid(1) {
    store(column, load(x[0, :, 0]));
    store(row, load(x));
}
kernel product<type T, type Sum>(Sum c[16, 8], const T a[16, 32], const T b[32, 8]) grid(1) {
    store(c, mma(load(a), load(b), load(c)));
}
export product_half = product<f16, f16>;
kernel batched(f32 c[2, 4, 8], const bf16 a[2, 4, 16], const bf16 b[2, 16, 8]) grid(1) {
    store(c, mma(load(a), load(b), load(c)));
}
kernel precision(f32 full[16, 16], f32 rounded[16, 16], const f32 a[16, 16], const f32 b[16, 16])
    grid(1) {
    f32[16, 16] zero = 0;
    store(full, mma(load(a), load(b), zero));
    store(rounded, mma((tf32)load(a), (tf32)load(b), zero));
}
"""
    + "".join(f"export product_{t} = product<{t}, {acc}>;" for t, acc in PRODUCTS.items()),
    configurations=["-O3", "-O0"],
    layouts=["dense", "transposed"],
)

kernels.shapes(exact([np.broadcast_to(want, x.shape) for want in EXPRESSIONS.values()]), x)
kernels.unit_axes(exact(iota(8, 1)), exact(iota(8)), iota(1, 8, 1))
for name in *PRODUCTS, "half":
    type = name if name in ("i8", "u8") else "i4"
    a, b, c = (random(type, *shape).astype(int) for shape in ((16, 32), (32, 8), (16, 8)))
    kernels[f"product_{name}"](exact(c + a @ b, before=c), a, b)
a, b, c = random("bf16", 2, 4, 16), random("bf16", 2, 16, 8), random("f32", 2, 4, 8)
kernels.batched(exact(c + a @ b, before=c), a, b)
a = np.full((16, 16), 1 + 2**-20)
kernels.precision(exact(a), exact(np.ones((16, 16))), a, np.eye(16))
