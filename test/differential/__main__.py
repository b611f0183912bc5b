"""Compares random kernels with a model of the language. Kernel kN is the same on every run."""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT
from replay.builds import CONFIGURATIONS, Tools
from replay.command import print_failures

from .reduce import reduce
from .trials import Batch, Bench, Trial, write_trial

KERNELS_PER_FILE = {"sim": 50, "gpu": 10}
KERNELS_PER_ROUND = 2000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first kernel's number")
    parser.add_argument("--count", type=int, default=1000, help="how many kernels to run")
    parser.add_argument(
        "--every",
        type=int,
        default=1,
        metavar="N",
        help="build every Nth file in all configurations, and the others only at -O3",
    )
    parser.add_argument("--reduce", type=int, metavar="N", help="cut down kernel kN, and print it")
    parser.add_argument(
        "--device", choices=("sim", "gpu"), default=os.environ.get("CTILE_DEVICE", "sim")
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="ctilec's build folder")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--failures", type=int, default=10, help="how many to describe a round")
    return parser.parse_args()


def write_trials(seeds: range, jobs: int) -> list[Trial]:
    with multiprocessing.Pool(jobs) as pool:
        return pool.map(write_trial, seeds)


def into_batches(trials: list[Trial], size: int, every: int, first_file: int) -> list[Batch]:
    return [
        Batch(trials[start : start + size], ("-O3",) if file % every else CONFIGURATIONS)
        for file, start in enumerate(range(0, len(trials), size), first_file)
    ]


def compare(bench: Bench, options: argparse.Namespace) -> int:
    start, seed = time.monotonic(), options.first
    kernels = files = launches = lost = 0
    wrong: set[str] = set()
    while kernels < options.count:
        seeds = range(seed, seed + min(KERNELS_PER_ROUND, options.count - kernels))
        # A kernel counts only if the model finds a call of it that has one right result.
        trials = [trial for trial in write_trials(seeds, bench.jobs) if trial.cases]
        batches = into_batches(trials, KERNELS_PER_FILE[bench.device], options.every, files)
        results = bench.run(batches)
        print_failures(results.failures, options.failures)
        wrong |= {failure.where for failure in results.failures}
        seed, kernels, files = seeds.stop, kernels + len(trials), files + len(batches)
        launches, lost = launches + results.passed, lost + results.lost
        print(
            f"{bench.device}: {kernels} kernels up to k{seed - 1}, {len(wrong)} failed; {launches} "
            f"launches passed, {lost} not reached; {time.monotonic() - start:.0f} s",
            flush=True,
        )
    if wrong:
        print("Failed:", *sorted(wrong, key=lambda name: int(name[1:]))[:200])
    return 1 if wrong else 0


def main() -> int:
    options = parse_arguments()
    os.environ.pop("LD_PRELOAD", None)  # A sanitizer's library is for this process, not for gcc.
    tools = Tools(options.build.absolute(), [], "sim" if options.device == "sim" else None)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(tools, Path(folder, "stubs"), options.device, options.jobs)
        return compare(bench, options) if options.reduce is None else reduce(bench, options.reduce)


if __name__ == "__main__":
    sys.exit(main())
