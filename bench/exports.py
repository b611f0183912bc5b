"""Which of the library's kernels runs each workload, and how it is compiled."""

import hashlib
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .cases import Case
from .peers.common import power_of_two

ROOT = Path(__file__).resolve().parents[1]
ROW_LENGTHS = (4, 16, 64, 256, 512, 1024, 2048, 4096, 8192, 16384)


def by_row_length(kernel: str, *longer: int) -> str:
    few_rows = (f"{kernel}_short<T, {n}, .ROWS = 4, .MOST_ROWS = 1024>" for n in (32, 128))
    short = (f"{kernel}_short<T, {power_of_two(n)}, {n}>" for n in ROW_LENGTHS + longer)
    return ", ".join([*few_rows, *short, f"{kernel}<T>"])


# For a workload, or a workload and a type: the file in kernels/, and the alternatives to export.
# One export serves every shape.
EXPORTS = {
    "add": ("elementwise", "add<T>"),
    "copy": ("copy", "copy<T>"),
    "copy_rows": ("copy", "copy_rows<T>"),
    "transpose": (
        "copy",
        "transpose_matrix<T, 256, 8, 8>, transpose_matrix<T, 128, 128, .SHORTEST = 2048>,"
        "transpose_matrix<T>",
    ),
    "transpose i8": ("copy", "transpose_matrix<T, 256, 8, 8>, transpose_matrix<T, 128, 64>"),
    "gather": ("embedding", "embedding<T>"),
    "softmax": ("softmax", by_row_length("softmax", 32768, 53248)),
    "rms_norm": ("norm", by_row_length("rms_norm")),
    "stencil": ("stencil", "laplacian<T, 8, 128, 1024>, laplacian<T, 4, 512>"),
    "repack": ("repack", "repack<u4, 0, 1>"),
    "matmul": (
        "matmul_shapes",
        "matmul<T, 16, 32, 32, .WHEN = tiny>, matmul_thin<T>,"
        "matmul<T, 16, 32, 128, .WHEN = few_rows>,"
        "matmul<T, 32, 32, 128, .WHEN = few_ragged_columns>,"
        "matmul<T, 256, 256, .WHEN = cheapest>, matmul<T, .WHEN = cheapest>,"
        "matmul_thirds<T, .WHEN = cheapest>, matmul<T, 128, 128, .WHEN = cheapest>,"
        "matmul<T, 64, 128, 128, .WHEN = cheapest>, matmul<T, 64, 64, 128, .WHEN = cheapest>,"
        "matmul<T, 64, 32, 128>",
    ),
    "matmul f32": (
        "matmul_shapes",
        "matmul<T, 16, 32, 32, .WHEN = tiny>, matmul_thin<T>,"
        "matmul<T, 16, 32, 64, .WHEN = few_rows>, matmul<T, 32, 16, 128, .WHEN = few_columns>,"
        "matmul<T, 128, 64, 32, .WHEN = few_columns>, matmul<T, 64, 128, 32, .WHEN = large>,"
        "matmul<T, 64, 64, 32>",
    ),
    "matmul i8": (
        "matmul_shapes",
        "matmul<T, 16, 32, 32, i32, i32, .WHEN = tiny>,"
        "matmul<T, 16, 32, 128, i32, i32, .WHEN = small>,"
        "matmul<T, 128, 128, 128, i32, i32, 50>, matmul<T, 64, 64, 128, i32, i32>",
    ),
    "matmul_int4": ("matmul", "matvec_int4<T>, matmul_int4<T>"),
    "conv": ("convolution", "conv2d_batch<T, 3>, conv2d<T, 3>"),
    "attention": ("attention", "attention<T, 128, true>"),
    "paged_decode": ("attention", "paged_decode<T, 128, 4>"),
    "resize": ("resize", "resize_bilinear<T>"),
}


@dataclass(frozen=True)
class Library:
    """A shared library whose one export is `run`."""

    source: str
    flags: tuple[str, ...]

    def path(self, folder: Path) -> Path:
        return folder / f"run{hashlib.sha256(repr(self).encode()).hexdigest()[:12]}.so"

    def compile(self, build: Path, folder: Path) -> str | None:
        """Returns the compiler's complaint, if it has one."""
        output = self.path(folder)
        source = output.with_suffix(".tile")
        source.write_text(self.source)
        command = [f"{build}/bin/ctilec", f"-I{ROOT}/kernels", str(source), "-o", str(output)]
        done = subprocess.run([*command, *self.flags], capture_output=True, text=True, check=False)
        return done.stderr or f"ctilec exits {done.returncode}" if done.returncode else None


def library(case: Case, experiment: str = "") -> Library:
    """An experiment is "FLAGS", "= ALTERNATIVES" or "FLAGS = ALTERNATIVES"."""
    file, alternatives = EXPORTS.get(f"{case.kernel} {case.type}", EXPORTS[case.kernel])
    flags, _, others = f" {experiment}".partition(" = ")
    source = f'#include "{file}.tile"\ntypedef {case.type} T;\n'
    return Library(f"{source}export run = {others or alternatives};\n", tuple(shlex.split(flags)))
