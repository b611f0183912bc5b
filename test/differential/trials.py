"""Builds kernels many to a file, and runs their calls through the value-test harness."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from replay.builds import Tools, generate_all, link_all
from replay.cases import Case, Suite
from replay.workers import Results, run_all

from .calls import calls
from .writers.kernels import write_kernel


class Trial(NamedTuple):
    source: str
    cases: list[Case]  # each is named after the kernel


def write_trial(seed: int, pruned: Sequence[int] = ()) -> Trial:
    kernel = write_kernel(seed, pruned).kernel
    return Trial(kernel.source(), calls(kernel))


class Batch(NamedTuple):
    trials: Sequence[Trial]
    configurations: tuple[str, ...]

    def suite(self) -> Suite:
        source = "\n".join(trial.source for trial in self.trials)
        cases = [case for trial in self.trials for case in trial.cases]
        return Suite(cases[0].where, "kernels", source, (), self.configurations, cases)


@dataclass
class Bench:
    tools: Tools
    folder: Path
    device: str
    jobs: int

    def run(self, batches: Sequence[Batch]) -> Results:
        shutil.rmtree(self.folder, ignore_errors=True)
        suites = [batch.suite() for batch in batches]
        builds = generate_all(self.tools, suites, self.folder, self.jobs)
        # A kernel that does not compile takes its file with it, so such a file is halved.
        halves = []
        for (trials, _), suite in zip(batches, suites, strict=True):
            failed = [build for build in builds if build.suite is suite and build.failure]
            if failed and len(trials) > 1:
                builds = [build for build in builds if not (build.suite is suite and build.failure)]
                ways = tuple(build.configuration for build in failed)
                halves += [Batch(trials[::2], ways), Batch(trials[1::2], ways)]
        link_all(self.tools, builds, self.jobs)
        workers = min(self.jobs, 4) if self.device == "gpu" else self.jobs
        results = run_all(builds, self.tools, self.device, workers)
        if halves:
            rest = self.run(halves)
            results.passed += rest.passed
            results.lost += rest.lost
            results.failures += rest.failures
        return results
