"""Writes a fuzzer's first inputs, made from the project's own files: seeds.py TARGET FOLDER."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CTILEC = ROOT / "build/bin/ctilec"
sys.path += [str(ROOT / "test"), str(ROOT / "test/bytecode/Inputs")]


def files(*patterns):
    folders = [ROOT / name for name in ("bench", "docs", "examples", "kernels", "test")]
    return sorted(path for folder in folders for name in patterns for path in folder.glob(name))


def source():
    from differential.writers.kernels import write_kernel

    for seed in range(200):
        yield write_kernel(seed, ()).kernel.source().encode()
    for path in files("**/*.tile", "**/*.test"):
        text = re.sub(rb"(?m)^\s*(//|# |#-|RUN:|CHECK).*\n", b"", path.read_bytes())
        yield text
        yield from re.findall(rb"(?ms)^(?:\[\[[^\n]*\n)?kernel .*?^}\n", text)
    for path in files("*.md"):
        yield from re.findall(rb"(?s)```\w+\n([^`]*\bkernel\b.*?)```", path.read_bytes())
    for path in files("**/*.py"):
        yield from re.findall(rb'(?s)"""([^"]*\bkernel \w+[(<].*?)"""', path.read_bytes())


def bytecode():
    from cutile_kernels import CASES, export

    for case in CASES:
        yield from (export(case, version) for version in (case.version, "13.5"))
    for path in files("add/*.tile", "simulator/*.tile"):
        command = [CTILEC, "-g", "--emit", "bytecode", path, "-o", "/dev/stdout"]
        yield subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def npy():
    for version in (1, 2, 3):
        for dtype in ("?", "i1", "<u2", ">i4", "<i8", ">f2", "<f4", ">f8"):
            for array in (np.ones((), dtype), np.ones((0, 2), dtype), np.ones((2, 3, 2), dtype).T):
                file = io.BytesIO()
                np.lib.format.write_array(file, array, (version, 0))
                yield file.getvalue()


def tuning():
    yield b"ctile-tuning 1\nfill sm_90 M=1..64 N=8: B=128 tune=2 occupancy(2) no_tma\nend\n"
    for path in files("*.md", "**/*.test", "**/*.tuning"):
        yield from re.findall(rb"(?ms)^ctile-tuning .*?^end\n", path.read_bytes())


target, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for index, seed in enumerate(globals()[target]()):
    (folder / f"seed-{index}").write_bytes(seed)
