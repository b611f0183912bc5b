"""Times ctilec beside cuTile's export_kernel, as whole processes. Needs GNU time, and no GPU.

Run it with: .toolchain/bin/python bench/compile_times.py
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CUDA = ROOT / ".toolchain/cuda"
PEER = [sys.executable, str(ROOT / "bench/compile_cutile.py")]

# NUMBER tells the copies of a kernel apart, and SCALE is what an edit changes.
SOURCES = {
    "add": """
kernel addNUMBER(f32 c[n] by [1024], const f32 a[n] by [1024], const f32 b[n] by [1024]) {
    store(c, load(a) + load(b) * SCALE);
}
""",
    "matmul": """
kernel matmulNUMBER(bf16 c[M, N] by [128, 128], const bf16 a[M, K], const bf16 b[K, N]) {
    auto pa = partition(a, [128, 64]);
    auto pb = partition(b, [64, 128]);
    f32[128, 128] acc = 0;
    for (int k = 0; k < cdiv(K, 64); k++)
        acc = mma(load(pa[block(0), k]), load(pb[k, block(1)]), acc);
    store(c, acc * SCALE);
}
""",
}


@dataclass
class Cost:
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall * 1e3:.1f} ms ({self.cpu * 1e3:.1f} of CPU)"


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: list[str]) -> Cost:
    cpu, start = children_cpu(), time.perf_counter()
    subprocess.run(command, check=True)
    return Cost(time.perf_counter() - start, children_cpu() - cpu)


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(c.wall for c in costs), statistics.median(c.cpu for c in costs))


def measure(command: list[str], runs: int, before: Callable[[], object] = lambda: None) -> Cost:
    costs = []
    for _ in range(runs):
        before()
        costs.append(run_once(command))
    return median(costs)


def peak_megabytes(command: list[str]) -> float:
    """Through GNU time, since a child of this process would inherit its peak."""
    subprocess.run(["time", "-f", "%M", "-o", "peak", *command], check=True)
    return int(Path("peak").read_text()) / 1024


def write_source(kind: str, copies: int, first_scale: int = 2) -> None:
    kernels = (
        SOURCES[kind].replace("NUMBER", str(i)).replace("SCALE", str(2 if i else first_scale))
        for i in range(copies)
    )
    Path("k.tile").write_text("".join(kernels))


def ctilec(*flags: str) -> list[str]:
    return ["ctilec", "k.tile", *flags]


def empty_cache() -> None:
    shutil.rmtree("cache", ignore_errors=True)


def compare(title: str, ours: Cost, theirs: Cost) -> None:
    print(f"| {title} | {ours} | {theirs} | {theirs.wall / ours.wall:.2f}x |", flush=True)


def time_bytecode(runs: int) -> None:
    ours = ctilec("--emit", "bytecode", "-o", "k.tilebc")
    for kind in SOURCES:
        write_source(kind, 1)
        theirs = [*PEER, kind, "1", "tileir_bytecode"]
        peaks = f"{peak_megabytes(ours):.1f} MB against {peak_megabytes(theirs):.0f} MB"
        title = f"{kind} to bytecode, all our variants, {peaks}"
        peer = measure(theirs, runs)
        compare(title, measure(ours, 10 * runs), peer)
        same_variants = measure([*ours, "--variant", "aligned"], 10 * runs)
        compare(f"{kind} to bytecode, aligned and general", same_variants, peer)


def time_cubins(runs: int) -> None:
    for kind, copies, output in (
        ("add", 1, "k.cubin"),
        ("matmul", 1, "k.cubin"),
        ("add", 20, "k.c"),
    ):
        write_source(kind, copies)
        ours = measure(ctilec("--variant", "aligned", "-o", output), runs, empty_cache)
        theirs = measure([*PEER, kind, str(copies), "cubin"], runs)
        compare(f"{copies} x {kind} to {output}, cold, aligned and general", ours, theirs)


def time_rebuilds(runs: int) -> None:
    """Adds are quickest for tileiras, so they show the driver's own time most."""
    write_source("add", 1)
    subprocess.run(ctilec("--emit", "bytecode", "-o", "k.tilebc"), check=True)
    write_source("add", 20)
    subprocess.run(ctilec("-o", "k.c"), check=True)
    ours, floor = [], []
    # In turns, as the machine's speed drifts by more than the difference.
    for scale in range(3, 3 + 3 * runs):
        write_source("add", 20, scale)
        ours.append(run_once(ctilec("-o", "k.c")))
        floor.append(run_once(["tileiras", "k.tilebc", "-o", "k.cubin", "--gpu-name", "sm_90"]))
    compare("1 of 20 x add edited, against tileiras on that one", median(ours), median(floor))


def time_growth(runs: int) -> None:
    print("\n| Matmuls in the file | To bytecode | Peak memory |\n|---|---|---|")
    command = ctilec("--emit", "bytecode", "-o", "k.tilebc")
    for copies in (10, 50, 100, 1000):
        write_source("matmul", copies)
        print(f"| {copies} | {measure(command, runs)} | {peak_megabytes(command):.1f} MB |")


def main() -> None:
    sections = {
        "bytecode": time_bytecode,
        "cubins": time_cubins,
        "rebuilds": time_rebuilds,
        "growth": time_growth,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--runs", type=int, default=5, help="each figure is their median")
    parser.add_argument("--only", choices=sections)
    options = parser.parse_args()
    path = [options.build.absolute() / "bin", CUDA / "bin", os.environ["PATH"]]
    os.environ.update(
        PATH=os.pathsep.join(map(str, path)),
        CUDA_ROOT=str(CUDA),
        CTILE_ARCH="sm_90",
        CTILE_CACHE="cache",
        CUDA_TILE_CACHE_DIR="off",
    )
    print("| Step | ctilec | cuTile, or the floor | Speed-up |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in [options.only] if options.only else sections:
            sections[name](options.runs)


if __name__ == "__main__":
    main()
