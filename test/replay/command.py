"""Builds and runs recorded suites, and sums up. As a command, it runs the bundle that it is in."""

import argparse
import hashlib
import lzma
import os
import pickle
import re
import time
from collections import defaultdict
from pathlib import Path

from .builds import Tools, generate_all, link_all
from .cases import Suite
from .workers import Failure, run_all

SUITES_FILE = "suites.pickle.xz"


def print_failures(failures: list[Failure], most: int) -> None:
    """One entry for each line of a test, however many builds and layouts it fails in."""
    groups = defaultdict(list)
    for failure in failures:
        groups[failure.where, failure.what.partition("(")[0]].append(failure)
    for group in sorted(groups.values())[:most]:
        first, ways = group[0], sorted({failure.how for failure in group})
        more = f" and {len(ways) - 4} more" if len(ways) > 4 else ""
        print(f"FAIL {first.where} {first.what} [{first.how}]\n  {first.message[:600]}")
        if len(group) > 1:
            print(f"  {len(group)} such, under {', '.join(ways[:4])}{more}")
    if len(groups) > most:
        rest = {where.partition(":")[0] for where, _ in sorted(groups)[most:]}
        print(f"... and {len(groups) - most} more, in {', '.join(sorted(rest))}")


def replay(
    suites: list[Suite], tools: Tools, folder: Path, device: str, jobs: int, most: int = 20
) -> int:
    """Returns the exit status."""
    start = time.monotonic()
    builds = generate_all(tools, suites, folder, jobs)
    link_all(tools, builds, jobs)
    built = time.monotonic()
    # Contexts take turns on a GPU, so more of them do not help.
    results = run_all(builds, tools, device, min(jobs, 4) if device == "gpu" else jobs)
    print_failures(results.failures, most)
    variants = (f"{name} {count}" for name, count in results.variants.most_common() if name)
    print("launches by variant:", ", ".join(variants))
    print(
        f"{device}: {results.passed} passed, {len(results.failures)} failed, "
        f"{results.lost} not reached, {results.skipped} skipped as meant for the other device; "
        f"{len(builds)} builds in {built - start:.1f} s, run in {time.monotonic() - built:.1f} s"
    )
    return 1 if results.failures else 0


def main(bundle: Path) -> int:
    parser = argparse.ArgumentParser(description="Replays this bundle of value tests.")
    parser.add_argument("pattern", nargs="?", default="", help="run tests whose path matches")
    parser.add_argument("--device", choices=("gpu", "sim"), default="gpu")
    parser.add_argument("--build", type=Path, default=bundle.parent, help="ctilec's build folder")
    parser.add_argument("--arch", help="passed to ctilec")
    parser.add_argument("--flags", default="", help="more for ctilec, as in --flags='-g -O2'")
    parser.add_argument("--only", default="", help="run configurations that match, as in 'O3|O0'")
    parser.add_argument("--failures", type=int, default=20, help="how many to describe")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--compile-only",
        action="store_true",
        help="leave the stubs in the bundle, for a machine that has no tileiras",
    )
    options = parser.parse_args()
    suites: list[Suite] = pickle.loads(lzma.decompress((bundle / SUITES_FILE).read_bytes()))
    for suite in suites:
        wanted = suite.configurations if re.search(options.pattern, suite.where) else ()
        suite.configurations = tuple(name for name in wanted if re.search(options.only, name))
        suite.flags += tuple(options.flags.split())
    architecture = options.arch or ("sim" if options.device == "sim" else None)
    tools = Tools(options.build.absolute(), [bundle / "include"], architecture)
    # Stubs are kept for the next run, unless the compiler or its options change.
    key = (options.build / "bin/ctilec").read_bytes() + f"{architecture} {options.flags}".encode()
    folder = bundle / f"stubs-{hashlib.sha256(key).hexdigest()[:12]}"
    if not options.compile_only:
        return replay(suites, tools, folder, options.device, options.jobs, options.failures)
    tools.output = ".cubin"
    failed = [build for build in generate_all(tools, suites, folder, options.jobs) if build.failure]
    for build in failed:
        print(f"FAIL {build.suite.where} [{build.configuration}]\n  {build.failure}")
    return 1 if failed else 0
