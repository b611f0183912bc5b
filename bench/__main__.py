"""Times ctilec beside its peers on one GPU, checks every result, and writes a report."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import launch
from .cases import TABLES, Case
from .exports import ROOT, Library, library
from .report import TITLES, Report, number, ratio, summary, write_chart, write_tables
from .results import OURS, PEERS, Measurement, Row, Task
from .sweep import sweep
from .workers import Workers

EXAMPLES = """examples:
  python3 -m bench                          the round and ragged tables, and the launch
  python3 -m bench sweep                    the seeded sweep
  python3 -m bench '^round matmul' --peers eager --try 'matmul: -DBK=128'
  python3 -m bench 'ragged softmax' --peers '' --try 'softmax: -O2 = softmax<T, 16384>'
"""
SWEEP_PEERS = ("eager", "triton")  # the others take too long to compile for so many shapes


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python3 -m bench",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("patterns", nargs="*", default=["^round", "^ragged", "^launch"], help="see --list")
    add("--list", action="store_true", help="print the cases that match, and stop")
    add("--peers", help=f"some of {','.join(PEERS)}")
    add(
        "--try",
        dest="experiments",
        action="append",
        default=[],
        metavar="'KERNEL: FLAGS = ALTERNATIVES'",
        help="time ours this way too; KERNEL is a pattern, and either later part may be left out",
    )
    add("--seed", type=int, default=0, help="of the sweep")
    add("--build", type=Path, default=ROOT / "build")
    add("--output", type=Path, default=ROOT / "build/bench")
    add("--jobs", type=int, default=min(16, len(os.sched_getaffinity(0))))
    options = parser.parse_args()
    if options.peers is not None:
        options.peers = [peer for peer in options.peers.split(",") if peer]
        if unknown := set(options.peers) - set(PEERS):
            parser.error(f"no such peer: {', '.join(unknown)}")
    return options


def plan(
    cases: list[Case], options: argparse.Namespace, folder: Path
) -> tuple[list[Task], dict[Path, Library]]:
    tasks, libraries = [], {}
    for case in cases:
        peers = SWEEP_PEERS if case.table == "sweep" else PEERS
        tasks += [Task(case, peer) for peer in (peers if options.peers is None else options.peers)]
        scoped = (experiment.partition(":") for experiment in options.experiments)
        wanted = [text.strip() for kernel, _, text in scoped if re.fullmatch(kernel, case.kernel)]
        for experiment in ("", *wanted):
            ours = library(case, experiment)
            libraries[ours.path(folder)] = ours
            tasks.append(Task(case, f"{OURS} {experiment}".strip(), ours.path(folder)))
    return tasks, libraries


def print_row(row: Row) -> None:
    peers = (f"{tool} {number(row.time(tool))}" for tool in PEERS if row.time(tool))
    line = f"{row.name:42} {'  '.join(peers):48}"
    for tool, result in row.tools.items():
        if tool not in PEERS and result.microseconds:
            speedup = ratio(row.speedup(tool=tool))
            print(f"{line} {number(result.microseconds):>6} {speedup:>6} {result.choice}{tool[6:]}")
            line = " " * len(line)
    if line.strip():
        print(line)
    for tool, result in row.tools.items():
        for label, error in list(result.errors.items())[:1]:
            print(f"    {tool}, {len(result.errors)} failed; {label}: {error[:500]}")
    sys.stdout.flush()


def time_cases(cases: list[Case], options: argparse.Namespace, folder: Path) -> Report:
    start = time.monotonic()
    tasks, libraries = plan(cases, options, folder)
    workers = Workers(options.jobs)
    with ThreadPoolExecutor(options.jobs) as pool:
        machine = pool.submit(workers.cold.ask, "machine")
        built = pool.map(lambda ours: ours.compile(options.build, folder), libraries.values())
        # The slowest to compile go first.
        order = ("compile", "cutile", "triton")
        workers.warm_up([task for tool in order for task in reversed(tasks) if task.tool == tool])
        complaints = dict(zip(libraries, built, strict=True))
    if isinstance(machine.result(), Measurement):
        sys.exit("bench: PyTorch could not open a GPU")
    for task in tasks:
        if task.library and (complaint := complaints[task.library]):
            workers.failed[task] = Measurement(errors={"compiling": complaint})
    print(f"compiled in {time.monotonic() - start:.0f} s", flush=True)
    report = Report(machine.result(), [])
    for case in cases:
        measured = workers.measure([task for task in tasks if task.case == case])
        tools = {task.tool: result for task, result in measured}
        report.rows.append(Row(case.table, case.name, case.follows, tools))
        print_row(report.rows[-1])
        write_tables(report, options.output)  # An interrupted run keeps what it has measured.
    print(f"done in {time.monotonic() - start:.0f} s")
    return report


def main() -> int:
    options = parse_options()

    def is_wanted(name: str) -> bool:
        return any(re.search(pattern, name) for pattern in options.patterns)

    cases = [c for c in TABLES + sweep(options.seed) if is_wanted(f"{c.table} {c.name}")]
    if options.list:
        print(*(f"{c.table} {c.name}" for c in cases), *["launch"] * is_wanted("launch"), sep="\n")
        return 0
    options.output.mkdir(parents=True, exist_ok=True)
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # The workers already fill the cores.
    with tempfile.TemporaryDirectory() as folder:
        report = time_cases(cases, options, Path(folder)) if cases else Report({}, [])
        is_whole = all(row.time(OURS) for row in report.rows)
        if is_wanted("launch"):
            try:
                report.launch = launch.measure(options.build, Path(folder))
            except subprocess.SubprocessError as error:
                print(f"launch: {error}")
                is_whole = False
    write_tables(report, options.output)
    write_chart(report, options.output / "results.svg")
    for name in TITLES:
        if rows := report.table(name):
            print(name, *summary(rows), sep="\n")
    for label, microseconds in report.launch.items():
        print(f"{label}: {microseconds:.2f} us")
    print(f"results.json, results.md and any chart are in {options.output}")
    return 0 if is_whole else 1


if __name__ == "__main__":
    sys.exit(main())
