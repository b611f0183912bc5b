"""Which of the library's kernels runs each workload, and how it is compiled."""

import hashlib
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .cases import Case
from .peers.common import power_of_two

ROOT = Path(__file__).resolve().parents[1]
ROW_LENGTHS = (*(1 << n for n in range(2, 14)), 10240, 12288, 16384)


def by_row_length(kernel: str, *longer: int) -> str:
    few_rows = (f"{kernel}_short<T, {n}, .ROWS = 4, .MOST_ROWS = 1024>" for n in (32, 128))
    short = (
        f"{kernel}_short<T, {power_of_two(n)}, {n}{', 32' * (n == 64)}>"
        for n in ROW_LENGTHS + longer
    )
    return ", ".join([*few_rows, *short])


# For a workload, or a workload and a type: the file in kernels/, and the alternatives to export.
# One export serves every shape.
EXPORTS = {
    "add": ("elementwise", "add<T>"),
    "copy": ("copy", "copy<T>"),
    "copy_rows": ("copy", "copy_rows<T>"),
    "transpose": ("copy", "transpose_matrix<T, 128, 128, .SHORTEST = 2048>, transpose_matrix<T>"),
    "transpose i8": ("copy", "transpose_matrix<T, 128, 64, .SHORTEST = 768>, transpose_matrix<T>"),
    "gather": ("embedding", "embedding<T>"),
    "softmax": (
        "softmax",
        by_row_length("softmax", 24576, 32768, 53248) + ", softmax<T, 32768, 128>, softmax<T>",
    ),
    "rms_norm": (
        "norm",
        by_row_length("rms_norm") + ", rms_norm_short<T, 32768, 24576, 1, 128>,"
        "rms_norm_short<T, 32768, 32768, 1, 128>, rms_norm<T, 65536, 32>, rms_norm<T, 16384, 128>,"
        "rms_norm<T, 8192>",
    ),
    "stencil": ("stencil", "laplacian<T, 8, 128, 1024>, laplacian<T, 4, 512>"),
    "repack": ("repack", "repack<u4, 0, 1>"),
    "matmul": (
        "matmul_shapes",
        "matmul<T, 16, 32, 32, .WHEN = tiny>, matmul<T, 16, 32, 128, .WHEN = small>,"
        "matmul<T, 64, 128, 16, .WHEN = shallow>, matmul<T, 16, 64, 128, .WHEN = few_rows>,"
        "matmul<T, 32, 128, 32, .WHEN = few_ragged_rows>, matmul<T, 32, 64, 128, .WHEN = few_rows>,"
        "matmul<T, 32, 16, 128, .WHEN = few_ragged_columns>,"
        "matmul<T, 64, 16, 128, .WHEN = few_columns>, matmul<T, 64, 32, 128, .WHEN = few_columns>,"
        "matmul<T, 64, 64, 128, .WHEN = skinny_ragged>,"
        "matmul_thirds<T, 64, 32, 128, one_round>, matmul_thirds<T, 128, 32, 128, one_round>,"
        "matmul_fifths<T, 128, 32, .WHEN = one_round>,"
        "matmul_fifths<T, .WHEN = cheapest>, matmul<T, 256, 256, .WHEN = cheapest>,"
        "matmul<T, .WHEN = cheapest>, matmul_thirds<T, .WHEN = cheapest>,"
        "matmul<T, 128, 128, .WHEN = cheapest>, matmul<T, 64, 128, 128, .WHEN = cheapest>,"
        "matmul<T, 64, 64, 128, .WHEN = cheapest>, matmul<T, 64, 32, 128>",
    ),
    "matmul f32": (
        "matmul_shapes",
        "matmul<T, 16, 32, 32, .WHEN = tiny>, matmul_thin<T>, matmul<T, 16, 32, 64, .WHEN = small>,"
        "matmul<T, 8, 64, 32, .WHEN = few_rows>, matmul<T, 16, 64, 32, .WHEN = few_rows>,"
        "matmul<T, 32, 128, 32, .WHEN = few_rows>, matmul<T, 32, 8, 64, .WHEN = few_columns>,"
        "matmul<T, 32, 16, 64, .WHEN = few_columns>, matmul<T, 64, 32, 32, .WHEN = few_columns>,"
        "matmul<T, 16, 32, 64, .WHEN = modest>, matmul<T, 64, 64, 32, .WHEN = narrow_ragged>,"
        "matmul<T, 64, 128, 32, .WHEN = narrow>, matmul<T, 128, 64, 32, .WHEN = narrow>,"
        "matmul<T, 64, 128, 32, .WHEN = large>, matmul<T, 64, 64, 32>",
    ),
    "matmul i8": (
        "matmul_shapes",
        "matmul<T, 16, 32, 32, i32, i32, .WHEN = tiny>,"
        "matmul<T, 16, 32, 128, i32, i32, .WHEN = few_rows>,"
        "matmul<T, 32, 64, 128, i32, i32, .WHEN = few_rows>,"
        "matmul<T, 64, 32, 128, i32, i32, .WHEN = few_columns>,"
        "matmul<T, 32, 32, 128, i32, i32, .WHEN = modest>,"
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
