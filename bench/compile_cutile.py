"""compile_times.py's kernels in cuTile. Usage: compile_cutile.py add|matmul COPIES FORMAT"""

import sys
from typing import Any

import cuda.tile as ct
from cuda.tile import compilation


@ct.kernel
def add(c: Any, a: Any, b: Any) -> None:
    block = (ct.bid(0),)
    ct.store(c, block, ct.load(a, block, (1024,)) + ct.load(b, block, (1024,)) * 2)


@ct.kernel
def matmul(c: Any, a: Any, b: Any) -> None:
    acc = ct.zeros((128, 128), ct.float32)
    for k in range(ct.num_tiles(a, 1, (128, 64))):
        left = ct.load(a, (ct.bid(0), k), (128, 64), padding_mode=ct.PaddingMode.ZERO)
        right = ct.load(b, (k, ct.bid(1)), (64, 128), padding_mode=ct.PaddingMode.ZERO)
        acc = ct.mma(left, right, acc)
    ct.store(c, (ct.bid(0), ct.bid(1)), (acc * 2).astype(ct.bfloat16))


def signature(dtype: Any, rank: int, is_aligned: bool, symbol: str) -> Any:
    facts: dict[str, Any] = {
        "stride_constant": (None, 1)[-rank:],
        "stride_divisible_by": (8, 1)[-rank:],
        "shape_divisible_by": 8,
        "base_addr_divisible_by": 16,
    }
    array = compilation.ArrayConstraint(
        dtype,
        rank,
        index_dtype=ct.int32,
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=False,
        **(facts if is_aligned else {}),
    )
    convention = compilation.CallingConvention.cutile_python_v1()
    return compilation.KernelSignature([array] * 3, convention, symbol)


kind, copies, output_format = sys.argv[1:]
kernel, dtype, rank = (add, ct.float32, 1) if kind == "add" else (matmul, ct.bfloat16, 2)
# export_kernel takes one kernel, so a file of many is a call for each.
for copy in range(int(copies)):
    compilation.export_kernel(
        kernel,
        [signature(dtype, rank, aligned, f"{kind}{copy}_{aligned}") for aligned in (True, False)],
        f"peer{copy}.out",
        gpu_code="sm_90",
        output_format=output_format,
        bytecode_version="13.4",
        debug_info="none",
    )
