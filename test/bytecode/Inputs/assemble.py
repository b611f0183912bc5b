"""Assembles, with cuTile Python's encoder, bytecode that its compiler never makes.

Writes NAME.bc into a folder for each function here: rare ops and attributes, and faulty modules.
"""

import struct
import sys
from pathlib import Path

import cuda.tile._bytecode as bc
from cuda.tile._bytecode import IntegerOverflow, MemoryScope, RoundingMode, Signedness
from cuda.tile._bytecode import MemoryOrderingSemantics as Ordering
from cuda.tile._bytecode.attribute import make_load_store_hints
from cuda.tile._bytecode.debug_info import DebugAttrId

DYNAMIC = -(2**63)
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)


class Kernel:
    """A kernel that takes a pointer to f32 and an i32. `k.AddI(...)` encodes an op."""

    def __init__(self, writer):
        self.writer, self.types = writer, writer.type_table
        self.token = self.types.Token
        self.code = self.base = self.count = None

    def __getattr__(self, op):
        return lambda *arguments: getattr(bc, f"encode_{op}Op")(self.code, *arguments)

    def tile(self, element, *shape):
        return self.types.tile(self.types.simple(bc.SimpleType[element]), shape)

    def pointers(self, *shape, reach=bc.PtrAttr.Missing):
        return self.types.tile(self.types.pointer(self.types.F32, reach), shape)

    def zeros(self, element, size, *shape):
        return self.Constant(self.tile(element, *shape), bytes(size))

    def view(self, reach=bc.PtrAttr.Missing):
        base = self.PtrToPtr(self.pointers(reach=reach), self.base)
        whole = self.types.tensor_view(self.types.F32, (DYNAMIC, 8), (8, 1), reach)
        tensor = self.MakeTensorView(whole, base, (self.count,), ())
        tiled = self.types.partition_view((4, 4), whole, (0, 1), bc.PaddingValue.Missing)
        return tensor, self.MakePartitionView(tiled, tensor)


def module(build):
    data = bytearray()
    with bc.write_bytecode(1, data, bc.BytecodeVersion.V_13_5) as writer:
        k = Kernel(writer)
        parameters = (k.pointers(), k.tile("I32"))
        with writer.function("k", parameters, (), True, {}, DebugAttrId(0)) as function:
            k.code, (k.base, k.count) = function
            build(k)
            k.Return(())
    (folder / f"{build.__name__}.bc").write_bytes(data)


@module
def rare_arithmetic(k):
    i32, f32, n = k.tile("I32"), k.tile("F32"), k.count
    for promise in IntegerOverflow:
        k.AddI(i32, n, n, promise)
    k.NegI(i32, k.MulhiI(i32, n, n), IntegerOverflow.NSW)
    k.TruncI(k.tile("I1"), n, IntegerOverflow.NUW)
    x = k.IToF(f32, n, Signedness.Unsigned, RoundingMode.NEAREST_EVEN)
    k.FToI(i32, x, Signedness.Signed, RoundingMode.NEAREST_INT_TO_ZERO, True)
    k.FToF(k.tile("TF32"), x, RoundingMode.NEAREST_AWAY)
    k.MinF(f32, k.Rsqrt(f32, x, True), x, True, True)
    k.MaxF(f32, x, k.DivF(f32, x, x, RoundingMode.FULL, True), True, False)
    eight = k.zeros("F8E4M3FN", 1, 16, 16)
    k.MmaF(k.tile("F32", 16, 16), eight, eight, k.zeros("F32", 4, 16, 16), True)
    k.Assume(k.tile("I32", 8), k.Iota(k.tile("I32", 8)), bc.DivBy(4, 4, 0))
    k.Assume(i32, k.Assume(i32, n, bc.Bounded(None, 7)), bc.Bounded(-3, 9))
    loop = k.For((), n, n, n, (), True)
    with loop.new_block((i32,)):
        k.Continue(())
    loop.done()
    loop = k.Loop((i32,), ())
    with loop.new_block(()):
        k.Break((n,))
    loop.done()


@module
def rare_constants(k):
    k.Constant(k.tile("I1", 2, 8), b"\x35\x80")
    k.Constant(k.tile("I1", 16), b"\xff")
    k.Constant(k.tile("I16", 2, 2), struct.pack("<4h", 1, -2, 3, -32768))
    k.Constant(k.tile("F64", 2), struct.pack("<2d", float("nan"), 5e-324))
    k.Constant(k.tile("F16", 2), struct.pack("<2e", float("-inf"), 0.1))
    k.Constant(k.tile("TF32"), b"\x00\xfc\x03")
    k.Constant(k.tile("F8E4M3FN"), b"\x7f")
    for element, size, bits in ("I1", 1, 1), ("F64", 8, 2**63), ("F8E5M2", 1, 0xBC), ("I8", 1, 200):
        kind, lane = bc.SimpleType[element], k.tile(element)
        identity = (
            bc.Float(bits, kind, k.types)
            if element[0] == "F"
            else bc.Integer(k.types.simple(kind), 8 * size, bits)
        )
        reduction = k.Reduce((lane,), (k.zeros(element, size, 4),), 0, (identity,))
        with reduction.new_block((lane, lane)) as (left, _):
            k.Yield((left,))
        reduction.done()


@module
def rare_memory(k):
    tile, index, token = k.tile("F32", 4, 4), (k.count, k.count), k.MakeToken(k.token)
    hints = make_load_store_hints({"default": bc.LoadStoreHints(5, False)})
    tensor, view = k.view()
    k.GetTensorShape((k.tile("I64"),) * 2, tensor)
    acquire, release = (Ordering.ACQUIRE, MemoryScope.SYS), (Ordering.RELEASE, MemoryScope.TL_BLK)
    value, _ = k.LoadViewTko(tile, k.token, view, index, None, *acquire, hints, (True, False))
    k.StoreViewTko(k.token, value, view, index, token, *release, hints, (True, True))
    relaxed, add = (Ordering.RELAXED, MemoryScope.DEVICE), bc.AtomicRMWMode.ADDF
    k.AtomicRedViewTko(k.token, view, index, value, token, *relaxed, add, (False, True))
    own = k.IntToPtr(k.pointers(), k.PtrToInt(k.tile("I64"), k.Alloca(k.pointers(), 8, 16, True)))
    x, _ = k.LoadPtrTko(k.tile("F32"), k.token, own, None, None, None, *acquire, hints)
    k.StorePtrTko(k.token, own, x, None, k.MemoryFenceAliasTko(k.token, token), *release, hints)
    k.PrintTko(k.token, (), None, "100%% \\ caf\u00e9")
    k.GdcWaitTko(k.token, None)


@module
def foreign(k):
    tile, index, token = k.tile("F32", 4, 4), (k.count, k.count), k.MakeToken(k.token)
    _, view = k.view(bc.PtrAttr.Multicast)
    relaxed, add = (Ordering.RELAXED, MemoryScope.SYS), bc.MultimemReductionKind.ADD
    load = (tile, k.token, view, index, token, *relaxed, add, (True, False))
    value, _ = k.MultimemLoadReduceViewTko(*load)
    k.MultimemStoreViewTko(k.token, view, value, index, None, *relaxed, (True, True))
    words = k.types.tensor_view(k.types.I32, (8,), (1,), bc.PtrAttr.Multicast)
    base = k.PtrToPtr(k.types.tile(k.types.pointer(k.types.I32, bc.PtrAttr.Multicast), ()), k.base)
    tiled = k.types.partition_view((4,), words, (0,), bc.PaddingValue.Missing)
    view = k.MakePartitionView(tiled, k.MakeTensorView(words, base, (), ()))
    largest = bc.MultimemReductionKind.MAX
    lanes = k.zeros("I32", 4, 4)
    k.MultimemReduceViewTko(k.token, view, lanes, index[:1], token, *relaxed, largest, (True,))
    k.Constant(k.tile("F8E5M3FNU", 2), b"\x03\x79")
    k.Unpack(k.tile("I4", 8), k.zeros("I8", 1, 4))


@module
def bad_global(k):
    k.writer.global_section.define_global("g", k.tile("I32", 1), bytes(4))


@module
def bad_opcode(k):
    k.Erf(k.tile("F32"), k.zeros("F32", 4))


@module
def bad_operand_type(k):
    k.AddI(k.tile("I32"), k.count, k.zeros("I64", 8), IntegerOverflow.NONE)


@module
def bad_value(k):
    k.AbsI(k.tile("I32"), bc.Value(2))


@module
def bad_shape(k):
    k.Iota(k.tile("I32", 3))


@module
def bad_constant(k):
    k.Constant(k.tile("I32", 4), bytes(8))


@module
def bad_terminator(k):
    k.Break(())


@module
def bad_nesting(k):
    k.code.buf += bytes([65, 0, 0, 1, 1, 0, 1]) * 100_000  # a loop whose one op is the next loop
    k.code.debug_attr_per_op += [DebugAttrId(0)] * 100_000


@module
def bad_call_site(k):
    k.code.cur_debug_attr = k.writer.debug_attr_table.call_site(DebugAttrId(1), DebugAttrId(1))
