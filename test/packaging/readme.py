"""The README's kernel, program and commands work as they are printed."""

# REQUIRES: tileiras
# RUN: rm -rf %t && mkdir %t && cd %t && ln -s %build build
# RUN: %python %s %root/README.md

import re
import subprocess
import sys
from pathlib import Path

blocks = re.findall(r"```(\w+)\n(.*?)```", Path(sys.argv[1]).read_text(), re.DOTALL)
for _, text in blocks:
    if named := re.match(r"// (\w+\.\w+)", text):
        Path(named[1]).write_text(text)
(commands,) = (text for language, text in blocks if language == "sh" and "app.c" in text)
assert subprocess.check_output(["sh", "-ec", commands], text=True) == "2 4 6\n"
