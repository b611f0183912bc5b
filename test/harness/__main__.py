"""Records value tests, then runs them at once or writes them to a bundle for another machine."""

import argparse
import lzma
import os
import pickle
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np

from replay.builds import BuildError, Tools
from replay.command import SUITES_FILE, replay

from . import arrays, recording
from .recording import ROOT

BUNDLE_MAIN = """\
from pathlib import Path

from replay.command import main

raise SystemExit(main(Path(__file__).absolute().parent))
"""


def scripts_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(p for p in path.rglob("*.py") if "\n# RUN: %values" in "\n" + p.read_text())


def record(script: Path) -> bool:
    arrays.reseed()
    sys.path.insert(0, str(script.parent / "Inputs"))
    try:
        with np.errstate(all="ignore"):
            runpy.run_path(str(script), run_name="__test__")
    except BuildError as error:
        print(f"FAIL {script}: {error}")
        return False
    return True


def write_bundle(folder: Path) -> None:
    shutil.copytree(ROOT / "test/replay", folder / "replay", ignore=lambda *_: ["__pycache__"])
    shutil.copytree(ROOT / "kernels", folder / "include")
    (folder / "__main__.py").write_text(BUNDLE_MAIN)
    size = (folder / SUITES_FILE).write_bytes(
        lzma.compress(pickle.dumps(recording.suites), preset=2)
    )
    cases = sum(len(suite.cases) + len(suite.programs) for suite in recording.suites)
    print(f"{cases} cases in {size / 2**20:.1f} MiB; run them with: python3 {folder}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="harness", description=__doc__)
    parser.add_argument("tests", nargs="+", type=Path, help="scripts, or folders to search")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--output", type=Path, required=True, help="a folder, which is replaced")
    parser.add_argument("--bundle", action="store_true")
    options = parser.parse_args()
    os.environ.pop("LD_PRELOAD", None)  # A sanitizer's library is for this process, not for gcc.
    recording.tools.build = options.build.absolute()
    passed = [record(script) for path in options.tests for script in scripts_in(path)]
    for failure in recording.wrong_refusals:
        print(failure)
    status = 0 if all(passed) and not recording.wrong_refusals else 1
    shutil.rmtree(options.output, ignore_errors=True)
    if options.bundle:
        write_bundle(options.output)
        return status
    device = os.environ.get("CTILE_DEVICE", "sim")
    tools = Tools(
        recording.tools.build, recording.tools.includes, "sim" if device == "sim" else None
    )
    return replay(recording.suites, tools, options.output.absolute(), device, jobs=1) or status


sys.exit(main())
