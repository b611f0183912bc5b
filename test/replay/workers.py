"""Runs builds in a few child processes, going on past a crash, a hang or a poisoned context."""

import ctypes
import multiprocessing
import os
import subprocess
from collections import Counter, deque
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple

from .builds import Build, Tools
from .cases import Case, Tensor
from .device import Device, DeviceError

SECONDS_PER_LAUNCH = {"gpu": 20, "sim": 120}
SECONDS_PER_PROGRAM = 120


class Failure(NamedTuple):
    where: str
    what: str
    how: str  # the configuration and the layout
    message: str


class Answer(NamedTuple):
    fault: str | None
    is_last: bool  # the process is dead, or its context is poisoned
    variant: str = ""


@dataclass
class Results:
    passed: int = 0
    skipped: int = 0  # meant for the other device
    lost: int = 0  # after a failure that ended their process
    failures: list[Failure] = field(default_factory=list)
    variants: Counter[str] = field(default_factory=Counter)  # how many launches each passed


@dataclass
class Job:
    build: Build
    launches: list[tuple[Case, str]]
    done: int = 0

    def failure(self, message: str) -> Failure:
        case, layout = self.launches[self.done]
        shapes = (str(list(a.shape) if isinstance(a, Tensor) else a.value) for a in case.arguments)
        what = f"{case.kernel}({', '.join(shapes)})"
        return Failure(case.where, what, f"{self.build.configuration} {layout}", message)


def serve(connection: Connection, jobs: list[Job], tools: Tools, device_name: str) -> None:
    """The child: answers for each launch of the jobs that it is sent."""
    device = Device(tools.build, device_name)
    while True:
        index, done = connection.recv()
        stub = ctypes.CDLL(str(jobs[index].build.file(".so")))
        for case, layout in jobs[index].launches[done:]:
            try:
                fault = device.run(stub, case, layout)
            except DeviceError as error:
                fault = str(error)
            is_poisoned = (fault is not None or case.error is not None) and device.is_poisoned()
            connection.send(Answer(fault, is_poisoned, device.last_variant()))
            if is_poisoned:
                os._exit(0)


class Worker:
    def __init__(self, *arguments: Any) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        self.process = context.Process(target=serve, args=(theirs, *arguments), daemon=True)
        self.process.start()
        theirs.close()
        self.job = -1

    def stop(self) -> None:
        self.process.kill()
        self.process.join()

    def receive(self, is_ready: bool) -> Answer:
        if not is_ready:
            return Answer("no answer in time", True)
        try:
            return self.connection.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            return Answer(f"the process ended with status {self.process.exitcode}", True)


def run_jobs(jobs: list[Job], tools: Tools, device: str, count: int, results: Results) -> None:
    waiting, busy, idle = deque(range(len(jobs))), list[Worker](), list[Worker]()
    while waiting or busy:
        while waiting and len(busy) < count:
            worker = idle.pop() if idle else Worker(jobs, tools, device)
            worker.job = waiting.popleft()
            worker.connection.send((worker.job, jobs[worker.job].done))
            busy.append(worker)
        ready = wait([worker.connection for worker in busy], SECONDS_PER_LAUNCH[device])
        for worker in [worker for worker in busy if worker.connection in ready or not ready]:
            job = jobs[worker.job]
            fault, is_dead, variant = worker.receive(bool(ready))
            if fault is None:
                results.passed += 1
                results.variants[variant] += 1
            else:
                results.failures.append(job.failure(fault))
            job.done += 1
            left = len(job.launches) - job.done
            if is_dead or not left:
                busy.remove(worker)
            if is_dead:
                worker.stop()
                if fault is not None:  # The rest would most likely each cost a context too.
                    results.lost += left
                elif left:
                    waiting.append(worker.job)
            elif not left:
                idle.append(worker)
    for worker in idle:
        worker.stop()


def run_program(executable: Path, device: str) -> str | None:
    try:
        done = subprocess.run(
            executable,
            env={**os.environ, "CTILE_DEVICE": device},
            capture_output=True,
            text=True,
            timeout=SECONDS_PER_PROGRAM,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        return str(error)
    return f"exits {done.returncode}: {done.stdout}{done.stderr}" if done.returncode else None


def run_all(builds: list[Build], tools: Tools, device: str, count: int) -> Results:
    results, jobs = Results(), []
    for build in builds:
        suite, how = build.suite, build.configuration
        if build.failure:
            results.failures.append(Failure(suite.where, "compiling", how, build.failure))
            continue
        launches = [(case, layout) for case in suite.cases for layout in build.layouts(case)]
        wanted = [(case, layout) for case, layout in launches if case.device in (None, device)]
        results.skipped += len(launches) - len(wanted)
        if wanted:
            jobs.append(Job(build, wanted))
        for index, program in enumerate(suite.programs):
            if program.device not in (None, device):
                results.skipped += 1
            elif fault := run_program(build.program(index), device):
                results.failures.append(Failure(program.where, "the program", how, fault))
            else:
                results.passed += 1
    run_jobs(jobs, tools, device, count, results)
    return results
