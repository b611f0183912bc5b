# RUN: rm -rf %t && mkdir -p %t/tmp && cd %t && env TMPDIR=%t/tmp %python %s
"""A fault of the machine stops a search with its cause, and loses no rule or measurement."""

import os
import subprocess
from pathlib import Path

SOURCE = Path('-a "b" $(c)=*.tile')
SOURCE.write_text("""
kernel end<int B = tune(8, 4), bool SLOW = tune(false, true)>(i32 y[n] by [B], int one) {
    int count = 0;
    while (SLOW && B == 4 && one == 1) count++;
    store(y, count);
}""")
rules = Path("my rules")


def command(*options):
    fixed = ["--device", "sim", "--hints", "none", "--timeout", "2", "-o", rules]
    return ["ctile-tune", *fixed, *options, "--", SOURCE, "n=20", "one=1"]


def fails(status, text, words):
    before = rules.read_bytes()
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == status and text in done.stderr, done
    assert rules.read_bytes() == before and not os.listdir("tmp") and not [*Path().glob(".*")]


def read_until(tuner, text):
    shown = b""
    while text not in shown:
        more = os.read(tuner.stderr.fileno(), 4096)
        assert more, shown
        shown += more


rules.write_text("ctile-tuning 1\nend sim n=20 : B=4\nend\n")
fails(1, "cannot write '/proc/rules", command("-o", "/proc/rules"))
fails(3, "cannot make a temporary folder", ["env", "TMPDIR=absent", *command()])

# The temporary folder goes while the fourth candidate hangs, so that no later one can report.
with subprocess.Popen(command("--hints", "no_tma"), stderr=subprocess.PIPE) as tuner:
    read_until(tuner, b"B=4 SLOW=true")
    (folder,) = Path("tmp").iterdir()
    while not (folder / "3.log").exists():
        assert tuner.poll() is None
    folder.rename("gone")
    rest = tuner.stderr.read().decode()
assert tuner.returncode == 3 and "the untuned kernel now fails too" in rest, rest
assert "end sim n=20 : B=4\n" in rules.read_text()

# With another time limit, only the candidate that ran out of time is tried again.
done = subprocess.run(command("--timeout", "3"), capture_output=True, text=True, check=True)
assert done.stderr.count("from the last run") == 2 and "after 3 s" in done.stderr, done.stderr

# A file is never left with more rules than can be read.
SOURCE.write_text("kernel end(i32 y[n] by [8], int one) { store(y, one); }")
lines = "".join(f"end sim n={n} :\n" for n in range(100, 4196))
rules.write_text(f"ctile-tuning 1\n{lines}end\n")
fails(1, "would pass a limit with the rule 'end sim n=20 :'", command())

# The disk fills as the file is written.
rules.write_text(f"ctile-tuning 1\n#{'.' * 4_000_000}\nend\n")
fails(1, "cannot write 'my rules': File too large", ["prlimit", "--fsize=3900000", *command()])
