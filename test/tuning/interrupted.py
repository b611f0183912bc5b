# RUN: rm -rf %t && mkdir -p %t/tmp && env TMPDIR=%t/tmp %python %s %S/Inputs/candidates.tile %t
"""Ctrl-C leaves nothing behind but the measurements, and a hang only loses its candidate."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

source, folder = sys.argv[1], Path(sys.argv[2])
command = [
    "ctile-tune",
    source,
    "hangs",
    "n=20",
    "one=1",
    "--hints",
    "none",
    "-o",
    folder / "rules",
]


def leftover_processes():
    def command_line(path):
        with contextlib.suppress(OSError):
            return path.read_bytes()
        return b""

    mark = f"--trial-folder\0{folder}".encode()
    return [path for path in Path("/proc").glob("[0-9]*/cmdline") if mark in command_line(path)]


# A shell has its background jobs ignore Ctrl-C, which the tuner would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The search goes B=8, B=4, then the two that hang.
with subprocess.Popen(command, stderr=subprocess.PIPE) as tuner:
    shown = b""
    while b"FOREVER=true" not in shown:
        more = os.read(tuner.stderr.fileno(), 4096)
        assert more, shown
        shown += more
    tuner.send_signal(signal.SIGINT)
    assert b"run the same command to carry on" in tuner.stderr.read()
assert tuner.returncode == -signal.SIGINT
assert not leftover_processes() and not os.listdir(folder / "tmp")
assert len([*folder.glob("rules.*.progress")]) == 1

limit = "2" if os.environ["CTILE_DEVICE"] == "sim" else "10"
done = subprocess.run([*command, "--timeout", limit], capture_output=True, text=True, check=True)
lines = [line for line in done.stderr.splitlines() if "FOREVER" in line]
assert "B=4 FOREVER=false" in lines[1] and "from the last run" in lines[1], done.stderr
assert all(f"rejected: timed out after {limit} s" in line for line in lines[2:]), done.stderr
assert len(lines) == 4 and "FOREVER=false" in (folder / "rules").read_text()
assert not leftover_processes() and sorted(os.listdir(folder)) == ["rules", "tmp"]
