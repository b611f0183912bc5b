"""What only a GPU can show: huge tensors and grids, a full device, and a failed assert."""

# REQUIRES: gpu
# RUN: %values %s
from pathlib import Path

from harness import Module

inputs = Path(__file__).parent / "Inputs"
kernels = Module((inputs / "large.tile").read_text(), configurations=("-O3", "-O0"), name="large")
source = (inputs / "expect.h").read_text() + (inputs / "large.c").read_text()
for test in ("huge_tensors", "huge_grids", "full_device", "failed_assert"):
    kernels.program(f"#define TEST {test}\n{source}", device="gpu")
