"""Runs lit with the given arguments, and ends with one line of totals."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

LIT = "from lit.main import main; main()"

with tempfile.TemporaryDirectory() as folder:
    report = Path(folder, "report.json")
    command = [sys.executable, "-c", LIT, "--show-unsupported", "-o", report, *sys.argv[1:]]
    status = subprocess.call(command)
    tests = json.loads(report.read_text())["tests"] if report.exists() else []
codes = Counter(test["code"] for test in tests)
passed = codes["PASS"] + codes["FLAKYPASS"]
skipped = codes["UNSUPPORTED"] + codes["SKIPPED"] + codes["XFAIL"]
failed = len(tests) - passed - skipped - codes["EXCLUDED"]
print(f"{passed} passed, {failed} failed, {skipped} skipped")
sys.exit(status)
