"""An interrupt or a timeout ends tileiras and its children, and leaves no file behind."""

# RUN: %enter
# RUN: env FAULT=hang PIDS=%t/pids %python %s %fill %faulty
# RUN: find . %t/tmp -mindepth 1 | count 0

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

PIDS = Path(os.environ["PIDS"])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def start(*flags):
    PIDS.unlink(missing_ok=True)
    compiler = subprocess.Popen([*sys.argv[1:], *flags])
    wait_until(PIDS.exists)
    return compiler


def check_end(compiler, status):
    assert compiler.wait(60) == status
    wait_until(lambda: not any(map(is_running, PIDS.read_text().split())))


for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_DFL)
    compiler = start()
    compiler.send_signal(number)
    check_end(compiler, -number)

# As under nohup: the hangup is ignored, so the time limit ends the run.
signal.signal(signal.SIGHUP, signal.SIG_IGN)
compiler = start("--timeout", "2")
compiler.send_signal(signal.SIGHUP)
check_end(compiler, 3)
