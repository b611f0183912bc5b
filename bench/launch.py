"""Builds and runs launch.c: the host's cost of one launch, beside the driver's own."""

import importlib.util
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=60, check=True).stdout


def build_program(build: Path, folder: Path) -> None:
    # Triton carries a cuda.h, so the machine needs no CUDA toolkit.
    triton = importlib.util.find_spec("triton")
    cuda = Path((triton and triton.origin) or ".").parent / "backends/nvidia/include"
    run(build / "bin/ctilec", HERE / "launch.tile", "-o", folder / "launch.cubin")
    includes = [f"-I{path}" for path in (folder, build / "include", cuda)]
    sources = [HERE / "launch.c", folder / "launch.c", build / "lib/libctile.a"]
    run("cc", "-O2", *includes, *sources, "-o", folder / "launch")


def measure(build: Path, folder: Path) -> dict[str, float]:
    build_program(build, folder)
    output = run(folder / "launch", folder / "launch.cubin")
    return {label: float(time) for label, time in re.findall(r"(.+): +([\d.]+) us", output)}
