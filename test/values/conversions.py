# RUN: %values %s
"""Casts between every pair of types, folded and at run time; bitcasts; mixed operands."""

import numpy as np
from semantics import FORMATS, INTEGERS, assertion, cast, constant, edges, limits, rounded

from harness import DTYPES, Module, accepted, exact, refused

# Ties, values just past them, and the ends of each type's range.
AWKWARD = [0.5, -0.5, 1.5, -0.99, 17.0, 19.0, 127.5, -128.5, 255.9, 256.0, 464.0, 465.0, 2049.0]
AWKWARD += [61440.0, 65519.0, 65520.0, 2.0**31, -(2.0**31), 2.0**32, 2.0**63, 2.0**64, 2.0**-10]
AWKWARD += [1 + 2.0**-k + extra for k in (3, 4, 8, 11, 24) for extra in (0, 2.0**-22, 2.0**-45)]
WHOLE = [17, 257, 2049, 65520, 2**24 + 1, 2**24 + 2**16 + 1, 2**53 + 1, 2**62 + 2**38 + 1]
WHOLE += [2**62 + 2**54 + 1]


def sources(type):
    if type in FORMATS:
        return edges(type) + [rounded(type, value) for value in AWKWARD]
    return edges(type) + [v for v in WHOLE if type in INTEGERS and v <= limits(type)[1]]


def array(type, values):
    return np.array(values, float if type in FORMATS else DTYPES[type])


outputs = "".join(f"{type} to_{type}[n] by [64], " for type in DTYPES)
stores = "".join(f"store(to_{type}, ({type})load(x));" for type in DTYPES)
casts = Module(
    f"kernel cast<type T>({outputs} const T x[n] by [64]) {{ {stores} }}"
    + "".join(f"export from_{type} = cast<{type}>;" for type in DTYPES),
    configurations=["-O3 --variant general"],
    layouts=["dense"],
)
folded = ""
for source in DTYPES:
    values = sources(source)
    results = {type: [cast(type, value) for value in values] for type in DTYPES}
    casts[f"from_{source}"](
        *(exact(array(*item)) for item in results.items()), array(source, values)
    )
    for type, converted in results.items():
        for value, result in zip(values, converted, strict=True):
            folded += assertion(f"({type}){constant(source, value)}", result)
accepted(folded + "kernel nothing() grid(1) {}")

# Each expression, on the variables below, and its value.
VARIABLES = {
    "t": ("bool", True),
    "b": ("i8", -128),
    "ub": ("u8", 200),
    "us": ("u16", 65535),
    "i": ("i32", 2**24 + 1),
    "u": ("u32", 2**32 - 1),
    "l": ("i64", -(2**40)),
    "h": ("f16", 2048.0),
    "g": ("bf16", 256.0),
    "f": ("f32", 2.0**24),
    "d": ("f64", 2.0**24),
}
MIXED = {
    "ub + ub": 400,
    "b - ub": -328,
    "us * us": -131071,
    "~t": -2,
    "t + t": 2,
    "-ub >> 1": -100,
    "u + 1": 0,
    "u + ub": 199,
    "u + l": 2**32 - 1 - 2**40,
    "i * l": -(2**40),
    "i << 8": 256,
    "l >> ub": -1,
    "h + 1": 2048,
    "g + 1": 256,
    "g + 1.0": 256,
    "h + ub / 200": 2049,
    "h + f": 2**24 + 2048,
    "f + 1": 2**24,
    "d + 1": 2**24 + 1,
    "f + d + 1": 2**25 + 1,
    "i + 0.0": 2**24,
    "i + d": 2**25 + 1,
    "t * 0.1": rounded("f32", 0.1),
    "d * 0 + 0.1": 0.1,
    "h * 0 + 0.1": rounded("f16", 0.1),
    "t ? b : l": -128,
    "bitcast(i32, f)": 0x4B800000,
    "bitcast(u8, b)": 128,
    "bitcast(f16, (u16)(us & 0xbc00))": -1,
    "bitcast(i16, g)": 0x4380,
    "bitcast(i64, d) >> 52": 1023 + 24,
}
stores = "".join(f"store(y[{row}], {text});\n" for row, text in enumerate(MIXED))
parameters = "".join(f", {type} {name}" for name, (type, _) in VARIABLES.items())
constants = "".join(f"const {t} {name} = {constant(t, v)};" for name, (t, v) in VARIABLES.items())
mixed = Module(
    f"""
kernel run_time(f64 y[n]{parameters}) grid(1) {{ {stores} }}
kernel folded(f64 y[n]) grid(1) {{ {constants} {stores} }}
kernel assignments(f64 y[4], int i, f32 f) grid(1) {{
    u8 byte = i;
    f16 half = f;
    bool flag = i;
    store(y[0], byte);
    store(y[1], half);
    store(y[2], flag);
    byte += 250;
    store(y[3], byte);
}}
""",
    configurations=["-O3", "-O0"],
    layouts=["dense"],
)
want = exact(np.array(list(MIXED.values()), float))
mixed.run_time(want, *(value for _, value in VARIABLES.values()))
mixed.folded(want)
mixed.assignments(exact([8, 2048, 1, 2]), 264, 2049.0)

for statement in "i + u;", "i = f;", "i + 5000000000;", "i / 0;":
    refused(f"kernel k(f64 y[1]{parameters}) grid(1) {{ {statement} }}")
