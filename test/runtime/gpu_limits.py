"""What only a GPU can show: huge grids, a full device, and a failed assert."""

# REQUIRES: gpu
# RUN: %values %s
from pathlib import Path

from harness import Module

inputs = Path(__file__).parent / "Inputs"
kernels = Module((inputs / "large.tile").read_text(), configurations=("-O3", "-O0"), name="large")
expect = (inputs / "expect.h").read_text()
source = (inputs / "large.c").read_text().replace('#include "expect.h"', expect)
kernels.program(source, device="gpu")
