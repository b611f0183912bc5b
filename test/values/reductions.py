# RUN: %values %s
"""Reductions and scans, on every type and along every axis."""

import numpy as np
from semantics import FLOATS, INTEGERS, promoted

from harness import DTYPES, Module, convert, exact, iota, random

REDUCTIONS = ("sum", "prod", "max", "min", "argmax", "argmin", "any", "all")
SCANS = [(f, axis, back) for f in ("cumsum", "cumprod") for axis, back in ((0, False), (1, True))]
TYPES = ("bool", *INTEGERS, *FLOATS)

reductions = "".join(
    f"store(whole[{i}], {f}(v)); store(down[{i}], {f}(v, .axis = 0));"
    f"store(across[{i}], {f}(v, .axis = 1));\n"
    for i, f in enumerate(REDUCTIONS)
)
scans = "".join(
    f"store(scans[{i}], {f}(v, .axis = {axis}, .reverse = {str(back).lower()}));\n"
    for i, (f, axis, back) in enumerate(SCANS)
)
typed = Module(
    f"""
kernel every<type T, type Wide>(
    Wide whole[8], Wide down[8, 8], Wide across[8, 4], Wide scans[4, 4, 8], const T x[4, 8])
    grid(1) {{
    auto v = load(x);
    {reductions} {scans}
}}
"""
    + "".join(f"export of_{t} = every<{t}, {'f64' if t in FLOATS else 'i64'}>;" for t in TYPES),
    configurations=["-O3 --variant general"],
    layouts=["dense"],
)


def check(type, x):
    is_float = type in FLOATS
    wide, v = (float, x) if is_float else (np.int64, x.astype(DTYPES[promoted(type)]))

    def reduce(name, axis):
        if name in ("sum", "prod"):
            return getattr(np, name)(v, axis, dtype=v.dtype).astype(wide)
        skips_nan = is_float and name not in ("any", "all")
        return getattr(np, "nan" * skips_nan + name)(v, axis).astype(wide)

    def scan(name, axis, back):
        flip = (lambda t: np.flip(t, axis)) if back else (lambda t: t)
        return flip(getattr(np, name)(flip(v), axis, dtype=v.dtype)).astype(wide)

    reduced = [exact([reduce(name, axis) for name in REDUCTIONS]) for axis in (None, 0, 1)]
    typed[f"of_{type}"](*reduced, exact([scan(*how) for how in SCANS]), x)


for type in TYPES:
    if type in FLOATS:
        # Powers of two, so that no order of the operations rounds.
        x = np.array([0.5, -1, 2, 1, -2, -0.5])[random("i32", 4, 8, low=0, high=6)]
        check(type, x)
        x[0, 0] = x[2, 3] = np.nan
        check(type, x)
    else:
        check(type, random(type, 4, 8))
        check(type, convert(type, random("u2", 4, 8)))
        check(type, convert(type, np.ones((4, 8))))

others = Module(
    """
int greatest_divisor(int a, int b) { return b % a == 0 ? a : a % b == 0 ? b : 1; }
auto either(auto a, auto b) { return a | b; }
auto larger(auto a, auto b) { return max(a, b); }
auto latest(auto a, auto b) { return b != 0 ? b : a; }

kernel custom(i32 whole[2], i32 rows[4], i32 scans[3, 4, 8], const i32 x[4, 8]) grid(1) {
    auto v = load(x);
    store(whole[0], reduce(v, either, 0));
    store(whole[1], reduce(4 << (v & 7), greatest_divisor, 1 << 30));
    store(rows, reduce(v, larger, -1000, .axis = 1));
    store(scans[0], scan(v, larger, -1000, .axis = 0));
    store(scans[1], scan(v, latest, 0, .axis = 1));
    store(scans[2], scan(v, latest, 0, .axis = 1, .reverse = true));
}
kernel middle_axis(f32 y[2, 4, 8], const f32 x[2, 4, 8]) grid(1) {
    store(y, load(x) - sum(load(x), .axis = 1) + cumsum(load(x), .axis = 1));
}
kernel narrow_sums(f32 y[2], const bf16 a[1024], const f16 b[1024]) grid(1) {
    store(y[0], sum(load(a)));
    store(y[1], sum(load(b)));
}
kernel nothing_but(f32 values[2], i32 positions[2], const f32 x[4]) grid(1) {
    store(values[0], max(load(x)));
    store(values[1], min(load(x)));
    store(positions[0], argmax(load(x)));
    store(positions[1], argmin(load(x)));
}
kernel one_lane(i32 y[3], const i32 x[1]) grid(1) {
    store(y[0], sum(load(x)));
    store(y[1], argmax(load(x)));
    store(y[2], cumsum(load(x), .axis = 0));
}
""",
    configurations=["-O3", "-O0"],
    layouts=["dense"],
)


def fill_forward(v):
    return np.take_along_axis(v, np.maximum.accumulate(np.where(v, iota(8), 0), 1), 1)


x = random("i32", 4, 8, low=1, high=200) * random("bool", 4, 8)
whole = [np.bitwise_or.reduce(x, None), 4 << (x & 7).min()]
scans = [np.maximum.accumulate(x), fill_forward(x), fill_forward(x[:, ::-1])[:, ::-1]]
others.custom(exact(whole), exact(x.max(1)), exact(scans), x)
x = random("f32", 2, 4, 8)
others.middle_axis(exact(x - x.sum(1, keepdims=True) + x.cumsum(1)), x)
others.narrow_sums(exact([1023 * 1.5, 1023 * 101]), (iota(1024) > 0) * 1.5, (iota(1024) > 0) * 101)
for value in np.inf, -np.inf:
    others.nothing_but(exact([value] * 2), exact([0, 0]), [value] * 4)
    others.nothing_but(exact([value] * 2), exact([1, 1]), [np.nan, value, np.nan, value])
others.nothing_but(exact([-np.inf, np.inf]), exact([0, 0]), [np.nan] * 4)
others.one_lane(exact([-7, 0, -7]), [-7])
