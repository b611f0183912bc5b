"""Cuts a failing kernel down, by making its parts plain one at a time while it still fails."""

import re

from replay.builds import CONFIGURATIONS
from replay.workers import Failure

from .trials import Batch, Bench, write_trial
from .writers.kernels import write_kernel


def kind(failure: Failure) -> str:
    """The start of what went wrong, without names and numbers."""
    return re.sub(r"\S*\d\S*", "", failure.message)[:20]


def reduce(bench: Bench, seed: int) -> int:
    """Prints the smallest kernel found and how it fails, and returns the exit status."""
    best = write_trial(seed)
    failures = bench.run([Batch([best], CONFIGURATIONS)]).failures if best.cases else []
    if not failures:
        print(f"{best.source}This kernel does not fail.")
        return 0
    print("It fails under:", ", ".join(sorted({failure.how for failure in failures})))
    first = failures[0]
    way = first.how if first.what == "compiling" else first.how.rpartition(" ")[0]
    pruned: list[int] = []
    tried: set[int] = set()
    while part := next((p for p in write_kernel(seed, pruned).parts if p not in tried), None):
        tried.add(part)
        trial = write_trial(seed, [*pruned, part])
        if not trial.cases or len(trial.source) >= len(best.source):
            continue
        if alike := [
            f for f in bench.run([Batch([trial], (way,))]).failures if kind(f) == kind(first)
        ]:
            best, first = trial, alike[0]
            pruned.append(part)
    print(f"{best.source}FAIL {first.what} [{first.how}]\n  {first.message}")
    return 1
