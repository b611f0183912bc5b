"""Kernels that cuTile Python exports give NumPy's results on the simulator."""

# RUN: %cc -shared -fPIC %S/Inputs/run_bytecode.c %build/lib/libctile-sim.so -o %t.so
# RUN: %python %s %t.so %S/../bytecode/Inputs | FileCheck %s
# CHECK: block 0: [{{([0-9.]+, ){3}[0-9.]+}}]
# CHECK: {{[2-9][0-9]}} kernels agree with NumPy

import ctypes
import re
import sys
from ctypes import c_float, c_int32, c_void_p

import numpy as np

sys.path.append(sys.argv[2])
from cutile_kernels import CASES, export

library = ctypes.CDLL(sys.argv[1])
library.run.restype = ctypes.c_char_p


def run(case):
    values = []
    for argument in case.arguments:
        if not isinstance(argument, np.ndarray):
            values.append((c_int32 if isinstance(argument, int) else c_float)(argument))
            continue
        view, size = argument.ctypes, argument.itemsize
        library.add_tensor(view, size, argument.ndim, view.shape, view.strides)
        numbers = (*argument.shape, *(stride // size for stride in argument.strides))
        values += [c_void_p(view.data), *map(c_int32, numbers)]
    code, grid = export(case), (c_int32 * 3)(*(*case.grid, 1, 1)[:3])
    arguments = (c_void_p * len(values))(*map(ctypes.addressof, values))
    return library.run(code, len(code), case.name.encode(), grid, arguments, len(values))


agreed = 0
for case in CASES:
    message = run(case)
    if case.expected is None:
        assert message and re.search(b"the simulator (lacks|cannot read)", message), (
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
print(agreed, "kernels agree with NumPy")
