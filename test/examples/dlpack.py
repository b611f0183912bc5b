"""The PyTorch example's library and launcher, on NumPy's DLPack tensors and the simulator."""

# RUN: env CC='%cc' ctilec --arch sim %root/examples/pytorch/normalize.tile -o %t.so
# RUN: env CTILE_DEVICE=sim PYTHONPATH=%root/examples/pytorch %python -B %s %t.so
import ctypes
import sys

import numpy as np
from launcher import launch

library = ctypes.CDLL(sys.argv[1])
matrix = np.random.default_rng(0).standard_normal((5, 1100), np.float32)
for x in (matrix, matrix[:, :9].T, matrix[::-2, 5:], matrix[:0]):
    y = np.empty_like(x)
    launch(library, "normalize", 0, y, x)
    np.testing.assert_allclose(y, x / np.linalg.norm(x, axis=1, keepdims=True), rtol=1e-5)

with np.testing.assert_raises_regex(RuntimeError, "normalize: x has type f64, but must be f32"):
    launch(library, "normalize", 0, matrix, matrix.astype(float))
