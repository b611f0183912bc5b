# RUN: %values %s
"""Nothing loses bits on its way: scalar arguments, 64-bit reductions and printf."""

import numpy as np

from harness import DTYPES, Module, convert, exact

VALUES = {
    "bool": True,
    "i8": -128,
    "f64": 1 + 2**-52,
    "u8": 255,
    "f32": 1 + 2**-23,
    "i16": -32767,
    "i64": -(2**63) + 1,
    "f16": 1 + 2**-10,
    "u16": 65535,
    "bf16": -3 * 2.0**100,
    "i32": -(2**31),
    "f8e4m3": -448,
    "u64": 2**64 - 2,
    "u32": 2**32 - 1,
    "f8e5m2": 0.375,
    "tf32": 1 + 2**-10,
}
assert VALUES.keys() == DTYPES.keys()
parameters = ", ".join(f"{type} y_{type}[1], {type} x_{type}" for type in VALUES)
stores = "".join(f"store(y_{type}, x_{type});" for type in VALUES)

kernels = Module(
    f"kernel scalars({parameters}) grid(1) {{ {stores} }}"
    + r"""
kernel rounded(f16 a[1], bf16 b[1], f8e4m3 c[1], f16 x, bf16 y, f8e4m3 z) grid(1) {
    store(a, x);
    store(b, y);
    store(c, z);
}
kernel reduce_wide(i64 y[4], const i64 x[8]) grid(1) {
    auto v = load(x);
    store(y[0], sum(v));
    store(y[1], max(v));
    store(y[2], min(v));
    store(y[3], argmax(v));
}
kernel print(i64 a, u64 b, f64 c, int d) grid(1) { printf("%ld %lu %.15f %d\n", a, b, c, d); }
kernel wide_extent(i64 y[3], const i8 x[i64 n]) grid(1) {
    store(y[0], n * 4000000000l);
    store(y[1], extent(x, 0) << 40);
    store(y[2], (blocks(0) + block(0)) << 40);
}
""",
    configurations=["-O3", "-O0"],
    layouts=["dense", "dlpack"],
)

kernels.scalars(*(a for type, x in VALUES.items() for a in (exact(convert(type, [x])), x)))
kernels.rounded(exact([0.1]), exact([0.1]), exact([448]), 0.1, 0.1, 1000)
x = (np.array([3, -7, 9, 1, 9, 0, -2, 5]) << 40) + np.array([9, 8, 1, 6, 2, 4, 3, 2])
kernels.reduce_wide(exact([x.sum(), x.max(), x.min(), 4]), x)
printed = f"{-(2**40)} {2**64 - 1} 0.123456789012345 -5\n"
kernels.print(-(2**40), 2**64 - 1, 0.123456789012345, -5, prints=printed)
kernels.wide_extent(exact([12 * 10**9, 3 << 40, 1 << 40]), [1, 2, 3])
