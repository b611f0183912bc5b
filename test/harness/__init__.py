"""Value tests: tile source, launched through its generated stub and compared with NumPy.

    # RUN: %values %s
    from harness import Module, accepted, close, exact, random

    kernels = Module("kernel twice(f32 y[n] by [64], const f32 x[n] by [64]) { ... }")
    for n in (0, 1, 64, 65):
        x = random("f32", n)
        kernels.twice(exact(2 * x), x)

A call takes the kernel's parameters in order, and works out the extents. Arrays and lists are
converted to the parameter's type, and packed if it is packed. For a writable tensor, give what it
must hold afterwards: exact(values) or close(values), with `before=` if the kernel reads it or
writes only part. Give the same object twice to pass one tensor twice. placed(x, strides=, offset=)
fixes a tensor's own layout. Sentinels surround every tensor, and inputs must not change.

A call only records a case. When the script ends, each case runs under every configuration
(replay.builds.CONFIGURATIONS) and layout (replay.cases.LAYOUTS); narrow them with
Module(..., configurations=) and `layouts=`. A call also takes error="part of the message",
prints="all the output", variant="the one to run" and device="sim" or "gpu". Module.program adds a
C program, for tensors too large to record. refused(source, "text") expects a diagnostic. Sources
may include the files of kernels/.

For a GPU, `make gpu-tests` records every value test into build/values. Copy build/ over and run
`python3 build/values` (see --help). That machine needs gcc, and tileiras unless the same command
has already run here with --compile-only.
"""

from replay.cases import LAYOUTS

from .arrays import DTYPES, UPDATES, convert, iota, pack, random, window
from .recording import ROOT, Module, accepted, close, exact, placed, refused

__all__ = [
    "DTYPES",
    "LAYOUTS",
    "ROOT",
    "UPDATES",
    "Module",
    "accepted",
    "close",
    "convert",
    "exact",
    "iota",
    "pack",
    "placed",
    "random",
    "refused",
    "window",
]
