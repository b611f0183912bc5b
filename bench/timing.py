"""Device time of one call: the median between CUDA events, with the L2 cache flushed."""

import functools
import statistics
import time
from collections.abc import Callable

import torch

CYCLES_PER_SECOND = 2e9  # at least the GPU's clock rate
LONGEST_SECONDS = 0.05  # slow calls get fewer repeats


@functools.cache
def flush_buffer() -> torch.Tensor:
    return torch.empty(256 << 20, dtype=torch.int8, device="cuda")


def timed_calls(call: Callable[[], object], count: int, head_start: float) -> list[float]:
    """The GPU sleeps for `head_start` seconds while the host fills its queue."""
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(count)]
    torch.cuda._sleep(int(head_start * CYCLES_PER_SECOND))
    for start, end in events:
        flush_buffer().zero_()
        start.record()
        call()
        end.record()
    torch.cuda.synchronize()
    return [1e3 * start.elapsed_time(end) for start, end in events]


def microseconds(call: Callable[[], object], repeats: int) -> float:
    timed_calls(call, 1, 0)
    before = time.perf_counter()
    (rough,) = timed_calls(call, 1, 0)
    wall = time.perf_counter() - before
    count = max(3, min(repeats, int(LONGEST_SECONDS / wall)))
    # Time beyond the device's own is the host's, and a short call's may be the host's too.
    host = wall - rough / 1e6 + min(rough / 1e6, 500e-6)
    return statistics.median(timed_calls(call, count, count * host))
