"""Worker processes. All compile at once; then each in turn times what it compiled."""

import contextlib
import multiprocessing
import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from .results import Measurement, Task

SECONDS = {"machine": 120, "warm_up": 150, "measure": 60}

# The server imports PyTorch once, and each worker is a fork of it. It must not start CUDA,
# as importing torch.compile does.
context = multiprocessing.get_context("forkserver")
context.set_forkserver_preload(["torch"])


def serve(connection: Connection) -> None:
    from . import measure  # The parent has no need of PyTorch.

    with contextlib.suppress(EOFError):
        while True:
            step, task = connection.recv()
            connection.send(measure.perform(step, task) if task else (measure.machine(), True))


class Worker:
    """A process that is started on demand, and again after a crash, a hang or a device fault."""

    def __init__(self) -> None:
        self.process: Any = None

    def ask(self, step: str, task: Task | None = None) -> Any:
        if not self.process:
            self.connection, theirs = context.Pipe()
            self.process = context.Process(target=serve, args=(theirs,), daemon=True)
            self.process.start()
            theirs.close()
        answer, is_healthy = Measurement(errors={step: "crashed or timed out"}), False
        try:
            self.connection.send((step, task))
            if self.connection.poll(SECONDS[step]):
                answer, is_healthy = self.connection.recv()
        except (EOFError, ConnectionError):
            pass
        if not is_healthy:
            self.process.kill()
            self.process.join()
            self.process = None
        return answer


class Workers:
    def __init__(self, count: int) -> None:
        self.all = [Worker() for _ in range(count)]
        self.owners: dict[Task, Worker] = {}
        self.failed: dict[Task, Measurement] = {}
        # ctilec's kernels and eager PyTorch need no warming up, and cannot spoil a warm process.
        self.cold = Worker()

    def warm_up(self, tasks: list[Task]) -> None:
        idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self.all:
            idle.put(worker)

        def run(task: Task) -> None:
            worker = self.owners[task] = idle.get()
            result = worker.ask("warm_up", task)
            if "warm_up" in result.errors:
                self.failed[task] = result
            idle.put(worker)

        with ThreadPoolExecutor(len(self.all)) as pool:
            list(pool.map(run, tasks))

    def measure(self, tasks: list[Task]) -> Iterator[tuple[Task, Measurement]]:
        for task in tasks:
            worker = self.owners.get(task, self.cold)
            yield task, self.failed.get(task) or worker.ask("measure", task)
