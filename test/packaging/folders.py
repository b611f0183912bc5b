# RUN: %python %s %root
"""Each folder includes only what the architecture page lets it, so folders depend one way."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
uses = {}
for line in (root / "docs/architecture.md").read_text().splitlines():
    if match := re.fullmatch(r"\| (`\S+/`.*?) \|.*\| (.*) \|", line):
        named = {name.strip("/") for name in re.findall(r"`(.*?)`", match[1])}
        for folder in named:
            uses[folder] = named | set(re.findall(r"`(.*?)`", match[2]))


def reach(folder):
    found = [folder]
    for name in found:
        found += uses.get(name, set()) - set(found)
    return found


wrong = []
for folder in uses.keys() - {"kernels", "examples", "bench"}:
    allowed = reach(folder)
    sources = list((root / folder).glob("*.[chly]"))
    assert sources, folder
    for source in sources:
        for header in re.findall(r'#include "(.*/.*)"', source.read_text()):
            if header not in allowed and str(Path(header).parent) not in allowed:
                wrong.append(f"{source} includes {header}")
assert len(uses) > 10 and not wrong, wrong
