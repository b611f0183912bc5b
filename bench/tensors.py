"""Makes a case's tensors, and checks results."""

import math

import torch

from .cases import Input

DEVICE = "cuda"
DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16, "i8": torch.int8, "i32": torch.int32}
TOLERANCES = {torch.float32: 2e-3, torch.bfloat16: 4e-2}


def make(spec: Input) -> torch.Tensor:
    def fill(*shape: int) -> torch.Tensor:
        if DTYPES[spec.type].is_floating_point:
            return torch.randn(shape, device=DEVICE, dtype=DTYPES[spec.type])
        return torch.randint(spec.low, spec.high, shape, device=DEVICE, dtype=DTYPES[spec.type])

    *outer, last = spec.shape
    match spec.layout:
        case "transposed":
            return fill(*outer[:-1], last, outer[-1]).mT
        case "sliced":
            return fill(*outer, last + 16)[..., 3 : 3 + last]
        case "misaligned":
            return fill(math.prod(spec.shape) + 1)[1:].view(spec.shape)
    return fill(*spec.shape)


def poison(out: torch.Tensor) -> None:
    out.fill_(math.nan if out.is_floating_point() else 123)


def check(got: torch.Tensor, want: torch.Tensor) -> None:
    """Compares every element, since a norm would hide a wrong edge."""
    if got.shape != want.shape or got.dtype != want.dtype:
        raise ValueError(f"got {got.dtype} {got.shape}, not {want.dtype} {want.shape}")
    if want.is_floating_point():
        size = want.float().abs()
        scale = size + size.mean(-1, keepdim=True) + size.mean()
        right = (got.float() - want.float()).abs() <= TOLERANCES[want.dtype] * scale
    else:
        right = got == want
    if wrong := right.numel() - int(right.count_nonzero()):
        first = tuple(map(int, torch.unravel_index(right.byte().argmin(), right.shape)))
        raise ValueError(f"{wrong} wrong; {list(first)} is {got[first]:g}, not {want[first]:g}")
