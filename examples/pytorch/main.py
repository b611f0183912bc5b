"""Runs a kernel on PyTorch's own tensors and current stream: python3 main.py normalize.so"""

import ctypes
import os
import sys

import torch
from launcher import launch

library = ctypes.CDLL(os.path.abspath(sys.argv[1]))


def normalize(x: torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x)
    stream = torch.cuda.current_stream(x.device).cuda_stream if x.is_cuda else 0
    launch(library, "normalize", stream, y, x)
    return y


on_gpu = os.environ.get("CTILE_DEVICE") != "sim"
with torch.cuda.stream(torch.cuda.Stream() if on_gpu else None):
    matrix = torch.randn(300, 1001, device="cuda" if on_gpu else "cpu")
    for x in (matrix, matrix.T, matrix[::2, 5:], matrix[:1].expand(7, -1), matrix[:0]):
        torch.testing.assert_close(normalize(x), torch.nn.functional.normalize(x))
print("dense, transposed, sliced, broadcast and empty tensors match PyTorch")
