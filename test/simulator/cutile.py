"""Kernels that cuTile Python exports give NumPy's results on the simulator."""

# RUN: %python %s %build/lib/libctile-sim.so %S/../bytecode/Inputs | FileCheck %s
# CHECK: block 0: [{{([0-9.]+, ){3}[0-9.]+}}]
# CHECK: {{[2-9][0-9]}} kernels agree with NumPy

import ctypes
import re
import sys
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_int32, c_int64, c_void_p

import numpy as np

sys.path.append(sys.argv[2])
from cutile_kernels import CASES, export

ABI_VERSION = 1


def structure(**fields):
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


# These three follow runtime/abi.h.
Region = structure(
    name=c_char_p,
    base=c_void_p,
    element_bytes=c_int32,
    rank=c_int32,
    is_writable=c_bool,
    is_scratch=c_bool,
    shape=c_int64 * 8,
    strides=c_int64 * 8,
)
Call = structure(
    kernel=c_char_p,
    function=c_void_p,
    stream=c_void_p,
    grid=c_int32 * 3,
    argument_count=c_int32,
    region_count=c_int32,
    arguments=POINTER(c_void_p),
    regions=POINTER(Region),
)
Device = structure(
    name=c_char_p,
    is_simulator=c_bool,
    locate=c_void_p,
    load=CFUNCTYPE(c_int, c_char_p, ctypes.c_size_t, POINTER(c_void_p)),
    find=CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_void_p)),
    unload=CFUNCTYPE(None, c_void_p),
    launch=CFUNCTYPE(c_int, POINTER(Call)),
)

messages = []


@CFUNCTYPE(c_int, c_int, c_char_p, c_char_p)
def fail(status, template, detail):
    messages.append((template % detail).decode())
    return status


library = ctypes.CDLL(sys.argv[1])
library.ctile_simulator_open.restype = POINTER(Device)
device = library.ctile_simulator_open(ABI_VERSION, fail).contents


def flatten(arguments):
    values, regions = [], []
    for index, argument in enumerate(arguments):
        if not isinstance(argument, np.ndarray):
            values.append((c_int32 if isinstance(argument, int) else ctypes.c_float)(argument))
            continue
        base, strides = (
            argument.ctypes.data,
            tuple(s // argument.itemsize for s in argument.strides),
        )
        values += [c_void_p(base), *map(c_int32, argument.shape + strides)]
        layout = (argument.itemsize, argument.ndim, index == 0, False, argument.shape, strides)
        regions.append(Region(b"argument%d" % index, base, *layout))
    return values, regions


def run(case):
    """Gives the simulator's message, or None."""
    code, name, module, function = export(case), case.name.encode(), c_void_p(), c_void_p()
    if device.load(code, len(code), module):
        return messages.pop()
    values, regions = flatten(case.arguments)
    status = device.find(module, name, function) or device.launch(
        Call(
            kernel=name,
            function=function,
            grid=(*case.grid, 1, 1)[:3],
            argument_count=len(values),
            region_count=len(regions),
            arguments=(c_void_p * len(values))(*map(ctypes.addressof, values)),
            regions=(Region * len(regions))(*regions),
        )
    )
    device.unload(module)
    return messages.pop() if status else None


agreed = 0
for case in CASES:
    message = run(case)
    if case.expected is None:
        assert message and re.search("the simulator (lacks|cannot read)", message), (
            case.name,
            message,
        )
        continue
    assert message is None, message
    output, *inputs = case.arguments
    tolerance = 8 * np.finfo(output.dtype).eps if output.dtype.kind == "f" else 0
    expected = case.expected(*inputs)
    np.testing.assert_allclose(output, expected, tolerance, tolerance, err_msg=case.name)
    agreed += 1
ctypes.CDLL(None).fflush(None)
print(agreed, "kernels agree with NumPy")
