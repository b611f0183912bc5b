# RUN: %python %s %t
"""Past each limit a source is refused by name, with no crash; just below it, it compiles."""

import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)


def kernel(body):
    return f"kernel k(i32 y[n] by [8], int v) {{ {body} store(y, v); }}"


def check(source, error=None):
    path = folder / "limit.tile"
    path.write_text(source)
    run = subprocess.run(["ctilec", "--check", path], capture_output=True, text=True, check=False)
    assert run.returncode == (1 if error else 0), (source[:80], run.returncode, run.stderr[:400])
    assert not error or error in run.stderr, (error, run.stderr[:400])
    assert run.stderr.count("error:") == bool(error) and len(run.stderr) < 4000, run.stderr[:2000]


def helpers(count, body):
    later = (
        f"int f{i}(int v) {{ return {body.format(f'f{i - 1}(v)')}; }}" for i in range(1, count)
    )
    return "int f0(int v) { return v + 1; }" + "\n".join(later) + kernel(f"v = f{count - 1}(v);")


def unrolled(count):
    return f"[[unroll]] for (int i = 0; i < {count}; i++)"


check(" " * (4 << 20) + kernel(""), "is too large: the limit is 4 MiB")
check(kernel("v;" * 1_000_001), "the limit is 1000000 names, numbers and operators")

check(kernel("v = " + "(" * 900 + "v" + ")" * 900 + ";"))
check(kernel("v = v" + " + v" * 900 + ";"))
check(kernel("v = " + "(" * 100_000 + "v" + ")" * 100_000 + ";"), "nests too deeply")
check(kernel("v = v" + " + v" * 100_000 + ";"), "nests too deeply")
check(kernel("{" * 100_000 + "}" * 100_000), "nests too deeply")
check(helpers(10, "{}" + " + v" * 500), "nests too deeply once inlined")

check(kernel("if (v) " * 190 + "store(y, 1);"))
check(kernel("if (v) " * 300 + "store(y, 1);"), "branches and loops nest too deeply")
check(kernel("while (v) " * 300 + "v--;"), "branches and loops nest too deeply")

check(kernel("while (true) {" + unrolled(1000) + "if (v-- == i) return; }"))
check(kernel("while (true) {" + unrolled(1001) + "if (v-- == i) return; }"), "too many exits")
requirements = ", ".join(f"v != {i}" for i in range(6000))
check(f"kernel k(int v) grid(1) requires({requirements}) {{}}", "requirements of 'k' are too large")

check(helpers(90, "{}"))
check(helpers(200, "{}"), "helpers and views nest too deeply")
check(helpers(60, "{0} * {0}"), "too large once inlined and unrolled")
check(kernel("auto w = y" + "[0 +: 8]" * 200 + ";"), "views nest too deeply")

check(kernel(unrolled(4096) + "v = v * v + i;"))
check(kernel(unrolled(4097) + ";"), "too long to unroll")
check(kernel(unrolled(4000) * 3 + ";"), "too large once inlined and unrolled")
check("kernel k() grid(1) {} export e = " + "k, " * 100_000 + "k;", "too large once inlined")
check("kernel k() grid(1) {} export e = " + "k, " * 200 + "k;")

check(kernel("max(v" + ", v" * 64 + ");"), "too many arguments")
check(f"kernel k({', '.join(f'int p{i}' for i in range(65))}) grid(1) {{}}", "too many parameters")
check(f"kernel {'k' * 201}() grid(1) {{}}", "this name is too long")
check(kernel(unrolled(4000) + f'printf("{"a" * 100_000}");'), "too large once inlined")

for depth in range(70):
    (folder / f"{depth}.tile").write_text(f'#include "{depth + 1}.tile"')
check('#include "0.tile"', "includes nest too deeply")
