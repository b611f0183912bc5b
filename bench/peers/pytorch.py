"""PyTorch: the reference results, eager calls, and torch.compile of the same functions."""

import functools
import types
from collections.abc import Callable

import torch
from torch import Size, Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..cases import Case
from .common import Candidates

torch.backends.cudnn.benchmark = True
# torch.compile would call the same cuBLAS or cuDNN kernel as eager mode does.
LIBRARY_CALLS = ("matmul", "matmul_int4", "attention", "conv")


def nibble_shifts(like: Tensor) -> Tensor:
    return torch.arange(0, 32, 4, device=like.device, dtype=torch.int32)


def repack(shape: Size, x: Tensor) -> Tensor:
    shifts = nibble_shifts(x)
    values = (x[:, None, :] >> shifts[:, None]) & 15
    return (values.reshape(*shape, 8) << shifts).sum(2, dtype=torch.int32)


def stencil(_: Size, x: Tensor) -> Tensor:
    p = functional.pad(x, (1, 1, 1, 1))
    return p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * x


def matmul(_: Size, a: Tensor, b: Tensor) -> Tensor:
    return a @ b if a.is_floating_point() else (a.double() @ b.double()).int()


def signed_nibbles(words: Tensor) -> Tensor:
    return (((words[..., None] >> nibble_shifts(words) & 15) ^ 8) - 8).flatten(1)


def matmul_int4(_: Size, x: Tensor, words: Tensor, scales: Tensor) -> Tensor:
    return x @ (signed_nibbles(words).to(x.dtype) * scales.repeat_interleave(128, 1)).T


def attention(_: Size, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def paged_decode(
    _: Size, q: Tensor, k: Tensor, v: Tensor, table: Tensor, lengths: Tensor
) -> Tensor:
    keys, values = (cache[table].flatten(1, 2).transpose(1, 2) for cache in (k, v))
    seen = torch.arange(keys.shape[2], device=q.device) < lengths[:, None, None, None]
    groups = q.unflatten(1, (k.shape[2], -1))
    return functional.scaled_dot_product_attention(groups, keys, values, seen).flatten(1, 2)


def conv(_: Size, x: Tensor, filters: Tensor) -> Tensor:
    y = functional.conv2d(x.permute(0, 3, 1, 2), filters.permute(0, 3, 1, 2), padding=1)
    return y.permute(0, 2, 3, 1)


def copy(_: Size, x: Tensor) -> Tensor:
    return x.clone(memory_format=torch.contiguous_format)


# Each takes the output's shape, then the inputs.
REFERENCES: dict[str, Callable[..., Tensor]] = {
    "add": lambda _, a, b: a + b,
    "copy": copy,
    "copy_rows": copy,
    "transpose": lambda shape, x: copy(shape, x.T),
    "gather": lambda _, table, ids: table.index_select(0, ids),
    "softmax": lambda _, x: x.softmax(1),
    "rms_norm": lambda _, x, weight: functional.rms_norm(x, weight.shape, weight, 1e-6),
    "resize": lambda shape, x: functional.interpolate(x[None], shape[1:], mode="bilinear")[0],
    **{f.__name__: f for f in (repack, stencil, matmul, matmul_int4)},
    **{f.__name__: f for f in (attention, paged_decode, conv)},
}


def with_backend(backend: SDPBackend, call: Callable[[], Tensor]) -> Tensor:
    with sdpa_kernel(backend):
        return call()


def tinygemm(x: Tensor, words: Tensor, scales: Tensor) -> Callable[[], Tensor]:
    """PyTorch's own int4 kernel. Its weights are laid out beforehand, outside the timing."""
    values = (signed_nibbles(words) + 8).to(torch.uint8)
    weights = torch._convert_weight_to_int4pack(values[:, ::2] << 4 | values[:, 1::2], 8)
    scales_and_zeros = torch.stack([scales.T, torch.zeros_like(scales.T)], 2).contiguous()
    return lambda: torch._weight_int4pack_mm(x, weights, 128, scales_and_zeros)


def eager(kernel: str, out: Tensor, inputs: list[Tensor]) -> Candidates:
    reference = functools.partial(REFERENCES[kernel], out.shape, *inputs)
    if kernel == "attention":
        for backend in (SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION):
            yield backend.name, functools.partial(with_backend, backend, reference)
    elif kernel == "matmul_int4":
        yield "tinygemm", tinygemm(*inputs)
    elif kernel == "matmul" and not out.is_floating_point():
        # PyTorch multiplies i8 only in these shapes.
        a, b = inputs
        if len(a) > 16 and not any(n % 8 for n in b.shape) and b.data_ptr() % 16 == 0:
            yield "int_mm", lambda: torch._int_mm(a, b)
    else:
        yield "eager", reference


@functools.cache
def compiled_function(case: Case) -> Callable[..., Tensor]:
    # Dynamo keeps a few compilations for each code object, so each case gets its own.
    function = REFERENCES[case.kernel]
    own = types.FunctionType(function.__code__.replace(), function.__globals__)
    return torch.compile(own, dynamic=False)


def compiled(case: Case, out: Tensor, inputs: list[Tensor]) -> Candidates:
    if case.kernel not in LIBRARY_CALLS:
        yield "compile", functools.partial(compiled_function(case), tuple(out.shape), *inputs)
