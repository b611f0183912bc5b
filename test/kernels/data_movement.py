# RUN: %values %s
"""The library's copies, lookups and packing."""

import numpy as np
from library import library

from harness import exact, random, window

kernels = library(
    "copy",
    "embedding",
    "repack",
    copy="copy<i8, 128, 16, 16>, copy<i8>",
    copy_rows="copy_rows<bf16>",
    transpose="transpose_matrix<f32>",
    embedding="embedding<bf16>",
    embedding_backward="embedding_backward<bf16>",
    repack="repack<u4, 0, 1>",
    pack="pack_rows<i2, i8>",
    unpack="unpack_rows<f16, i4>",
)

for shape in (8, 512), (67, 13), (5, 531), (0, 3):
    x = random("i8", *shape)
    kernels.copy(exact(x), x)
    kernels.copy_rows(exact(x), x)
    kernels.transpose(exact(x.T), x)
    kernels.repack(exact(x & 15), x & 15)
    kernels.pack(exact(x & 3), x)
    kernels.unpack(exact(x >> 4), x >> 4)

for n, depth in (8, 512), (11, 300), (0, 5):
    table, ids = random("bf16", 6, depth), random("i32", n, low=-1, high=7)
    kernels.embedding(exact(window(table, ids)), table, ids)
    dy, sums = random("bf16", n, depth), np.pad(table, ((0, 1), (0, 0)))
    np.add.at(sums, ids, dy)
    kernels.embedding_backward(exact(sums[:6], before=table), dy, ids)
