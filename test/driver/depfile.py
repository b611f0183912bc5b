"""Make reads each odd name in a dependency file as that very file, and runs none of it."""

# RUN: %enter
# RUN: %python %s %S/Inputs/fill.tile

import os
import subprocess
import sys
from pathlib import Path

NAMES = ["a b", "a#b", "a$(b)c", "a:b", "a;touch ran", "a=b", "a%b", "a|b", "a'b", "a\\ b", "é*"]
COMMAND = ["ctilec", "main.tile", "--arch", "sim", "-O0", "-o", "my stub.c", "-MD"]


def is_stale():
    made = subprocess.run(["make", "-s"], capture_output=True, text=True, check=False)
    assert not made.returncode and not made.stderr, made.stderr
    return made.stdout == "stale\n"


Path("Makefile").write_text("my\\ stub.c:\n\t@echo stale\ninclude my\\ stub.d\n")
Path("main.tile").write_text('#include "part.tile"\n')
for name in NAMES:
    part = Path(name, "part.tile")
    part.parent.mkdir()
    part.write_text(Path(sys.argv[1]).read_text())
    subprocess.run([*COMMAND, "-I", name], check=True)
    assert not is_stale(), name
    os.utime("main.tile", (1, 1))
    os.utime("my stub.c", (2, 2))
    assert is_stale(), name
    part.unlink()
    assert is_stale(), name
assert not Path("ran").exists()

part = Path("line\nbreak", "part.tile")
part.parent.mkdir()
part.write_text(Path(sys.argv[1]).read_text())
refused = subprocess.run([*COMMAND, "-I", part.parent], capture_output=True, text=True, check=False)
assert refused.returncode == 1 and "a dependency file cannot name" in refused.stderr
