"""Writes NAME.VERSION.bc into a folder, for each cuTile kernel and each version that holds it."""

import sys
from pathlib import Path

from cutile_kernels import CASES, export

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for case in CASES:
    for version in ("13.3", "13.4", "13.5"):
        if version >= case.version:
            (folder / f"{case.name}.{version}.bc").write_bytes(export(case, version))
