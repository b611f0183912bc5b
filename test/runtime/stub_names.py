# REQUIRES: c++
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %build/include
"""No name that C, C++ or ctile.h already uses can break a stub, or change its meaning."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

COMPILERS = [
    ["cc", "-xc", "-std=c99"],
    ["cc", "-xc", "-std=gnu23", "-D_GNU_SOURCE"],
    ["c++", "-xc++", "-std=c++11"],
    ["c++", "-xc++", "-std=gnu++26"],
]
# Keywords and predefined names, which no header need mention.
UNDECLARED = """and_eq not_eq or_eq xor_eq co_await co_yield dynamic_cast reinterpret_cast char8_t
    thread_local _Static_assert _Thread_local class new this template linux unix errno main"""
# The language's keywords, and the type that the sources below need.
UNUSABLE = """auto break const constexpr continue do else export for if inline kernel return static
    static_assert typedef void while int"""
MOST_PARAMETERS = 60


def run(*command, succeeds=True):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == succeeds, (command, done.stderr[:3000])
    return done


def compile_c(compiler, *arguments, succeeds=True):
    strict = "-Wall", "-Wextra", "-pedantic", "-Werror"
    return run(*compiler, *strict, *arguments, "-I", sys.argv[1], succeeds=succeeds)


def macros(compiler, path):
    return set(compile_c(compiler, "-E", "-dM", path).stdout.splitlines())


def generate(name, source):
    """Gives ctilec's warnings. The program that it also writes includes the header."""
    Path(f"{name}.tile").write_text(source)
    Path("app.c").write_text(f'#include "{name}.h"\n')
    return run("ctilec", "--arch", "sim", "-O0", f"{name}.tile", "-o", f"{name}.c").stderr


def is_name(word):
    return word.isidentifier() and word not in UNUSABLE.split()


def may_be_exported(name):
    return is_name(name) and not re.search(r"(?i)^ctile(_|$)|__|^_$", name)


Path("runtime.c").write_text("#include <ctile/abi.h>\n")
declared = "".join(compile_c(each, "-E", "-dD", "-P", "runtime.c").stdout for each in COMPILERS)
words = sorted(filter(is_name, set(re.findall(r"\w+", declared + UNDECLARED))))

# Each word is a parameter and an export, and a macro if an export and a constant can spell it.
constants = defaultdict(list, {word: [] for word in words if may_be_exported(word)})
for word in words:
    export, _, constant = word.rpartition("_")
    if may_be_exported(export) and is_name(constant):
        constants[export].append(f"int {constant} = 12345")
source = "".join(
    f"kernel {export}{'<' + ', '.join(generics) + '>' if generics else ''}() grid(1) {{}}\n"
    for export, generics in constants.items()
)
for first in range(0, len(words), MOST_PARAMETERS):
    names = words[first : first + MOST_PARAMETERS]
    source += f"kernel takes{first}({', '.join(f'int {name}' for name in names)}) grid(1) {{}}\n"
warnings = generate("words", source)
for taken in "INT8_MAX", "SIZE_MAX", "size_t", "and_eq", "thread_local", "kDLFloat8_e5m2":
    assert f"warning: the header does not define {taken}, since the name is taken" in warnings
for compiler in COMPILERS:
    compile_c(compiler, "-fsyntax-only", "app.c", "words.c")
    changed = macros(compiler, "runtime.c") - macros(compiler, "app.c")
    assert all(line.startswith("#define CTILE_") for line in changed), changed

# Names that only look taken are defined, and the first of two equal ones wins.
warnings = generate(
    "near",
    """kernel INTERP<int MAX = 1>() grid(1) {}  kernel SIZE<int B = 2>() grid(1) {}
       kernel _K<int B = 3>() grid(1) {}        kernel DLPACK<int B = 4>() grid(1) {}
       kernel a<int b_c = 5>() grid(1) {}       kernel a_b<int c = 6>() grid(1) {}""",
)
assert warnings.count("warning") == 1 and "export 'a_b' or its parameter 'c'" in warnings, warnings
expected = "INTERP_MAX 1", "SIZE_B 2", "_K_B 3", "DLPACK_B 4", "a_b_c 5"
assert {f"#define {text}" for text in expected} <= macros(COMPILERS[0], "app.c")

# A stub may take the name of libctile's header, beside another stub that needs that header.
generate("ctile", "kernel k() grid(1) {}")
Path("app.c").write_text("""#include "near.h"
#include "ctile.h"
int main(void) { return k_launch(NULL) || a_launch(NULL) || !ctile_last_error(); }
""")
for compiler in COMPILERS:
    for search in "-I.", "-iquote.", "-Inowhere":
        compile_c(compiler, search, "-fsyntax-only", "app.c", "ctile.c", "near.c")
Path("ctile.h").unlink()

for hidden in "stdint", "stddef", "stdbool", "features":
    generate(hidden, "kernel k() grid(1) {}")
    compile_c(COMPILERS[0], "-iquote.", "-fsyntax-only", "app.c", f"{hidden}.c")
    for path in "app.c", f"{hidden}.c":
        errors = compile_c(COMPILERS[0], "-I.", "-fsyntax-only", path, succeeds=False).stderr
        assert "this header hides a system header of its name" in errors, errors[:3000]
    Path(f"{hidden}.h").unlink()
