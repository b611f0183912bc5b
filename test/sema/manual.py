# RUN: %python %s %root %t
"""Every kernel in the manual compiles, and the tutorial's commands print what it shows."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

root, folder = map(Path, sys.argv[1:])
folder.mkdir(exist_ok=True)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def kernels(page):
    return [block for block in blocks(page, "c") if re.search(r"\bkernel \w+[<(]", block)]


def run(*command):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


examples = [k for page in (root / "README.md", *root.glob("docs/*.md")) for k in kernels(page)]
assert len(examples) >= 10
for example in examples:
    (folder / "example.tile").write_text(example)
    assert "entry @" in run("ctilec", "--verify", "--emit", "mlir", "example.tile"), example

tutorial = root / "docs/tutorial.md"
(folder / "first.tile").write_text("".join(kernels(tutorial)))
sessions = blocks(tutorial, "console")
assert sessions
for session in sessions:
    command, shown = session.removeprefix("$ ").split("\n", 1)
    printed = run(*shlex.split(command))
    assert printed == shown, (command, printed)
