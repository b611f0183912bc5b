"""Calls a library from `ctilec -o x.so` on PyTorch's tensors, through either launch form."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from .cases import Case

capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
capsule_pointer.restype = ctypes.c_void_p


def signature(
    kernel: str, out: torch.Tensor, inputs: list[torch.Tensor]
) -> tuple[list[torch.Tensor], list[float], list[int]]:
    """The kernel's tensors and f32 scalars, and the extents that `_launch` takes."""
    tensors, first, last = [out, *inputs], inputs[0], inputs[-1]
    match kernel:
        case "gather":
            return tensors, [], [*out.shape, len(first)]
        case "rms_norm":
            return tensors, [1e-6], [*out.shape]
        case "repack":
            return [t.view(torch.uint32) for t in tensors], [], [len(out), first.shape[1]]
        case "matmul":
            return tensors, [], [*out.shape, first.shape[1]]
        case "matmul_int4":
            tensors[2] = tensors[2].view(torch.uint32)
            return tensors, [], [*out.shape, first.shape[1]]
        case "conv":
            return tensors, [], [len(first), len(last), *first.shape[1:]]
        case "attention":
            return tensors, [out.shape[-1] ** -0.5], [*out.shape[:3], *last.shape[1:3]]
        case "paged_decode":
            _, keys, _, table, _ = inputs
            extents = [len(out), len(keys), keys.shape[2], table.shape[1]]
            return tensors, [out.shape[-1] ** -0.5], extents
        case "resize":
            return tensors, [], [*out.shape, *first.shape[1:]]
    return tensors, [], [*out.shape]


def launchers(
    path: Path, case: Case, out: torch.Tensor, inputs: list[torch.Tensor]
) -> tuple[dict[str, Callable[[], None]], Callable[[], str]]:
    """The launch forms that can take these tensors, and a function naming the last variant run."""
    library = ctypes.CDLL(str(path))
    library.ctile_last_error.restype = library.ctile_last_variant.restype = ctypes.c_char_p
    tensors, scalars, extents = signature(case.kernel, out, inputs)
    capsules = [torch.utils.dlpack.to_dlpack(tensor) for tensor in tensors]

    def launcher(function: Any, pointers: list[int], sizes: list[int]) -> Callable[[], None]:
        arguments = [
            *map(ctypes.c_void_p, pointers),
            *map(ctypes.c_float, scalars),
            *map(ctypes.c_int64, sizes),
        ]

        def launch(_owners: object = capsules) -> None:
            if function(None, *arguments):
                raise RuntimeError(library.ctile_last_error().decode())

        return launch

    descriptions = [capsule_pointer(capsule, b"dltensor") for capsule in capsules]
    forms = {"_launch_dl": launcher(library.run_launch_dl, descriptions, [])}
    if all(tensor.is_contiguous() for tensor in tensors):
        forms["_launch"] = launcher(library.run_launch, [t.data_ptr() for t in tensors], extents)
    return forms, lambda: library.ctile_last_variant().decode()
