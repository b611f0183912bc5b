# RUN: %values %s
"""A mask whose limit is near 2^63, or merely far past the tensor, keeps every lane."""

from harness import Module, exact, iota

kernels = Module(
    """
kernel long_limit(i32 y[n] by [256], const i32 x[n] by [256], i64 limit) {
    store(y, load(x, .mask = iota(256) < max(limit, 1)));
}
kernel whole_rows(i32 y[M, 64] by [4, 64], const i32 x[M, 64] by [4, 64], i64 limit) {
    store(y, load(x), .mask = iota(64) < min(max(limit, 1), 1l << 61));
}
""",
    layouts=["dense"],
)
for limit in 2**63 - 1, 2**40, 2**31, 256:
    kernels.long_limit(exact(iota(1024)), iota(1024), limit)
    kernels.whole_rows(exact(iota(8, 64)), iota(8, 64), limit)
