"""Kernels for cuTile Python to export, so that another producer's bytecode judges our tools.

Each case has seeded arguments, a grid, and what NumPy says its first argument should become. An
array is passed as its pointer, then its extents and its strides as i32; a number is an i32 or f32.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass

import cuda.tile as ct
import numpy as np
from cuda.tile import compilation

ZERO = ct.PaddingMode.ZERO
generator = np.random.default_rng(0)


@dataclass
class Case:
    name: str
    kernel: ct.kernel
    grid: tuple
    arguments: tuple  # the output comes first
    expected: Callable | None  # takes the other arguments; None if the case is only for printing
    version: str  # the oldest that can hold it


CASES = []


def floats(*shape, dtype=np.float32):
    return generator.uniform(0.5, 2, shape).astype(dtype)


def integers(*shape, low=-50, high=50, dtype=np.int32):
    return generator.integers(low, high, shape).astype(dtype)


def zeros(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)


def case(*arguments, expected=None, grid=(1,), version="13.3", **hints):
    def register(function):
        kernel = ct.kernel(**hints)(function)
        CASES.append(Case(function.__name__, kernel, grid, arguments, expected, version))

    return register


class Multicast(np.ndarray):
    """An array that several GPUs share."""


def constraint(argument):
    if not isinstance(argument, np.ndarray):
        return compilation.ScalarConstraint(ct.int32 if isinstance(argument, int) else ct.float32)
    array = compilation.ArrayConstraint(
        getattr(ct, "bool_" if argument.dtype == bool else argument.dtype.name),
        argument.ndim,
        index_dtype=ct.int32,
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=False,
        stride_constant=(None,) * (argument.ndim - 1) + (1,),
        base_addr_divisible_by=16,
    )
    return compilation.MulticastArrayConstraint(array) if isinstance(argument, Multicast) else array


def export(case, version="13.5"):
    conventions = compilation.CallingConvention
    shared = isinstance(case.arguments[0], Multicast)
    signature = compilation.KernelSignature(
        [constraint(argument) for argument in case.arguments],
        conventions.cutile_python_v3() if shared else conventions.cutile_python_v1(),
        symbol=case.name,
    )
    output = io.BytesIO()
    compilation.export_kernel(
        case.kernel, [signature], output, output_format="tileir_bytecode", bytecode_version=version
    )
    return output.getvalue()


def whole(array, shape):
    return ct.load(array, ct.static_eval((0,) * len(shape)), shape)


def put(array, tile):
    ct.store(array, ct.static_eval((0,) * tile.ndim), tile)


@case(zeros(100), floats(100), floats(100), grid=(4,), expected=np.add)
def add(out, a, b):
    i = ct.bid(0)
    ct.store(out, (i,), ct.load(a, (i,), (32,)) + ct.load(b, (i,), (32,)))


@case(zeros(40), floats(40), 1.5, grid=(2,), expected=lambda x, k: k * x - 1, occupancy=2)
def grid_stride(out, x, k):
    for i in range(ct.bid(0), ct.num_tiles(x, 0, (8,)), ct.num_blocks(0)):
        tile = ct.load(x, (i,), (8,), latency=3, allow_tma=False)
        ct.store(out, (i,), k * tile - 1, latency=1)


@case(
    zeros(20, 24),
    floats(20, 40, dtype=np.float16),
    floats(40, 24, dtype=np.float16),
    grid=(2, 2),
    expected=lambda a, b: a.astype(np.float32) @ b.astype(np.float32),
    num_ctas=2,
    num_worker_warps=8,
)
def matmul(out, a, b):
    i, j = ct.bid(0), ct.bid(1)
    total = ct.zeros((16, 16), ct.float32)
    for k in range(ct.cdiv(a.shape[1], 16)):
        left = ct.load(a, (i, k), (16, 16), padding_mode=ZERO)
        total = ct.mma(left, ct.load(b, (k, j), (16, 16), padding_mode=ZERO), total)
    ct.store(out, (i, j), total)


@case(
    zeros(2, 8, 8, dtype=np.int32),
    integers(2, 8, 16, dtype=np.int8),
    integers(2, 16, 8, low=0, high=250, dtype=np.uint8),
    expected=lambda a, b: a.astype(np.int32) @ b.astype(np.int32),
)
def integer_matmul(out, a, b):
    put(out, ct.mma(whole(a, (2, 8, 16)), whole(b, (2, 16, 8)), ct.zeros((2, 8, 8), ct.int32)))


@case(
    zeros(3, 20), floats(3, 20), grid=(3,), expected=lambda x: np.exp(x) / np.exp(x).sum(1)[:, None]
)
def softmax(out, x):
    row = ct.load(x, (ct.bid(0), 0), (1, 32), padding_mode=ct.PaddingMode.NEG_INF)
    powers = ct.exp(row - ct.max(row, 1, keepdims=True))
    ct.store(out, (ct.bid(0), 0), powers / ct.sum(powers, 1, keepdims=True))


@case(zeros(4, 16), floats(4, 16), expected=lambda x: x / np.sqrt((x * x).mean(1)[:, None] + 1e-5))
def rms_norm(out, x):
    tile = whole(x, (4, 16))
    put(out, tile * ct.rsqrt(ct.sum(tile * tile, 1, keepdims=True) / 16 + 1e-5))


@case(zeros(16, 8), floats(8, 16), expected=lambda x: 2 * x.T)
def transpose(out, x):
    put(out, ct.transpose(whole(x, (8, 16))) + ct.load(x, (0, 0), (16, 8), order="F"))


@case(zeros(4, dtype=np.int32), floats(4, 16), expected=lambda x: x.argmax(1))
def argmax(out, x):
    put(out, ct.argmax(whole(x, (4, 16)), 1))


@case(
    zeros(2, 8, dtype=np.int64),
    integers(2, 8, dtype=np.int64),
    expected=lambda x: x.cumsum(1) + x[::-1].cumprod(0)[::-1] + x.min(),
)
def scans(out, x):
    tile = whole(x, (2, 8))
    put(out, ct.cumsum(tile, 1) + ct.cumprod(tile, 0, reverse=True) + ct.min(tile))


def mathematics(m, x):
    waves = m.sin(x) + m.cos(x) + m.tan(x / 4) + m.sinh(x) + m.cosh(x) + m.tanh(x)
    return waves + m.exp2(x) + m.log(x) + m.log2(x) + m.sqrt(x) + m.floor(x) + m.ceil(-x)


@case(
    zeros(16, dtype=np.float64),
    floats(16, dtype=np.float64),
    expected=lambda x: mathematics(np, x) + x**x + np.arctan2(x, 0.25) + abs(x - 1) + x % 0.75,
)
def functions(out, x):
    t = whole(x, (16,))
    put(out, mathematics(ct, t) + t**t + ct.atan2(t, 0.25) + ct.abs(t - 1) + t % 0.75)


@case(
    zeros(16),
    floats(16),
    expected=lambda x: np.exp2(x) + np.sqrt(x) + np.tanh(x) + np.maximum(x, 1) / x + np.exp(x),
)
def fast_functions(out, x):
    t, rough = whole(x, (16,)), ct.RoundingMode.APPROX
    total = ct.add(
        ct.exp2(t, flush_to_zero=True),
        ct.sqrt(t, rounding_mode=rough) + ct.tanh(t, rounding_mode=rough),
        rounding_mode=ct.RoundingMode.RZ,
        flush_to_zero=True,
    )
    ratio = ct.truediv(ct.maximum(t, 1, flush_to_zero=True), t, rounding_mode=rough)
    put(out, total + ratio + ct.exp(t, rounding_mode=rough))


def twiddle(m, a, b):
    bits = ((a & b) | (a << 3)) ^ (~a >> 2)
    return bits + a // b + a % b - m.minimum(a, b) * m.maximum(-a, b) + m.abs(a)


@case(
    zeros(16, dtype=np.int32),
    integers(16),
    integers(16, low=1),
    expected=lambda a, b: twiddle(np, a, b),
)
def integer_arithmetic(out, a, b):
    put(out, twiddle(ct, whole(a, (16,)), whole(b, (16,))))


@case(
    zeros(16, dtype=np.uint32),
    integers(16, dtype=np.uint32),
    expected=lambda x: np.where(x > 100, x // 7, x >> 1),
)
def unsigned_arithmetic(out, x):
    t = whole(x, (16,))
    put(out, ct.where(t > 100, t // 7, t >> 1))


@case(
    zeros(16, dtype=np.float16),
    floats(16),
    expected=lambda x: (x * 50).astype(np.int8) + (x.view(np.int32) >> 23).astype(np.float16),
)
def conversions(out, x):
    t = whole(x, (16,))
    exponent = (ct.bitcast(t, ct.int32) >> 23).astype(ct.int64).astype(ct.int16)
    put(out, ((t * 50).astype(ct.int8) + exponent.astype(ct.float32)).astype(ct.float16))


@case(zeros(4), expected=lambda: np.array([1.5, -2, 0.25, 3]) + 0.5 + 448 - 3 + [1, 0, 0, 1])
def constants(out):
    total = ct.astile((1.5, -2.0, 0.25, 3.0), dtype=ct.tfloat32).astype(ct.float32)
    total += ct.full((4,), 0.5, ct.bfloat16).astype(ct.float32)
    total += ct.full((4,), 448, ct.float8_e4m3fn).astype(ct.float32)
    total += ct.full((4,), -3, ct.float8_e5m2).astype(ct.float32)
    put(out, total + ct.astile((True, False, False, True), dtype=ct.bool_).astype(ct.float32))


@case(zeros(16, dtype=bool), floats(16), expected=lambda x: (x < 1) | (x >= 1.5) & (x != 1.75))
def comparisons(out, x):
    t = whole(x, (16,))
    put(out, (t < 1) | (t >= 1.5) & (t != 1.75))


@case(
    zeros(16),
    floats(30),
    integers(16, low=0, high=40),
    expected=lambda x, i: np.append(x, [-1] * 10)[i],
)
def gather_scatter(out, x, indices):
    values = ct.gather(x, whole(indices, (16,)), padding_value=-1)
    ct.scatter(out, ct.arange(16, dtype=ct.int32), values)


@case(zeros(4, 8), floats(10, 12), integers(4, low=0, high=10), expected=lambda x, i: x[i, 2:10])
def gather_rows(out, x, rows):
    put(out, ct.load_advanced_indexing(x, (whole(rows, (4,)), ct.Slice(2, 8)), padding_mode=ZERO))


@case(zeros(3, 4), floats(8), grid=(3,), expected=lambda x: np.array([x[0:4], x[2:6], x[4:8]]))
def windows(out, x):
    window = x.tiled_view((4,), traversal_steps=(2,)).load((ct.bid(0),))
    ct.store(out, (ct.bid(0), 0), window.reshape((1, 4)))


@case(
    zeros(8, dtype=np.int32),
    integers(32, low=0, high=8),
    grid=(2,),
    expected=lambda x: np.bincount(x, minlength=8),
)
def histogram(out, x):
    ct.atomic_add(out, ct.load(x, (ct.bid(0),), (16,)), 1)


@case(zeros(4, dtype=np.int32), expected=lambda: np.array([7, 7, 7, 7]))
def compare_and_swap(out):
    lanes = ct.arange(4, dtype=ct.int32)
    ct.atomic_max(out, lanes, ct.atomic_cas(out, lanes, 0, 5) + 7)


@case(zeros(8), floats(24), grid=(3,), expected=lambda x: x.reshape(3, 8).sum(0))
def accumulate(out, x):
    out.tiled_view((8,)).atomic_store_add((0,), ct.load(x, (ct.bid(0),), (8,)))


@case(zeros(1, dtype=np.int32), 27, expected=lambda n: np.array([111]))
def collatz(out, n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    put(out, ct.full((1,), steps, ct.int32))


@case(zeros(8), floats(8), grid=(3,), expected=lambda x: x * (np.arange(8) < 4))
def early_return(out, x):
    if ct.bid(0) > 0:
        return
    ct.store(out, (0,), ct.load(x, (0,), (4,)))


@case(zeros(4, 4), floats(4, 4), expected=lambda x: np.concatenate([x[2:], x[:2]]))
def swap_halves(out, x):
    t = whole(x, (4, 4))
    put(out, ct.cat((ct.extract(t, (1, 0), (2, 4)), ct.extract(t, (0, 0), (2, 4))), 0))


@case(zeros(8), floats(8), version="13.4", expected=lambda x: np.append(x[:4], x[:4] ** 3))
def insert(out, x):
    ct.grid_dependency_control_wait()
    t = whole(x, (8,))
    put(out, ct.insert(t, (1,), ct.extract(t, (0,), (4,)) ** ct.full((4,), 3, ct.int32)))
    ct.grid_dependency_control_launch_dependents()


@case(zeros(4, dtype=np.int32), integers(4), expected=lambda x: (x.view(np.uint8) ^ 1).view("i4"))
def bytes_of_words(out, x):
    put(out, ct.unpack_from_bytes(ct.pack_to_bytes(whole(x, (4,))) ^ 1, ct.int32))


@case(zeros(4), floats(4), expected=lambda x: x)
def report(out, x):
    t = whole(x, (4,))
    ct.assert_(t > 0, 'not "positive"')
    ct.printf("block %d: %f\n", ct.bid(0), t)
    ct.print("rows", t)
    put(out, t)


@case(zeros(16, 16), floats(16, 64))
def scaled_matmul(out, x):
    left = whole(x, (16, 64)).astype(ct.float8_e4m3fn)
    scale = ct.full((16, 2), 2, ct.float8_e8m0fnu)
    total = ct.zeros((16, 16), ct.float32)
    put(out, ct.mma_scaled(left, scale, ct.transpose(left), ct.transpose(scale), total))


@case(zeros(8), integers(4, low=0, dtype=np.uint8))
def four_bit_floats(out, x):
    values = ct.unpack_from_bytes(whole(x, (4,)), ct.float4_e2m1fn).astype(ct.float32)
    put(out, values + ct.full((8,), 1.5, ct.float4_e2m1fn).astype(ct.float32))


@case(zeros(8).view(Multicast), floats(8), version="13.5")
def multicast(out, x):
    t = whole(x, (8,))
    ct.multicast_store(out, (0,), t)
    ct.multicast_atomic_store_add(out, (0,), t)


@case(
    zeros(1, dtype=np.int32),
    50,
    version="13.4",
    expected=lambda n: np.array([8]),
    occupancy=ct.ByTarget(sm_100=2, sm_120=4, default=1),
)
def return_from_loop(out, n):
    root = 0
    while True:
        root += 1
        if root * root >= n:
            put(out, ct.full((1,), root, ct.int32))
            return
        if root > n:
            break
