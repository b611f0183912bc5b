"""-o x.so is the only file that ctypes needs, and two of them share a process."""

# RUN: %enter
# RUN: %fill --arch sim -DVALUE=3 -o "it's \$one; a.so"
# RUN: %fill --arch sim -DVALUE=4 -o two.so
# RUN: env CC=cc %fill --arch sim -o first.so && env CC=cc %fill --arch sim -o again.so
# RUN: cmp first.so again.so
# RUN: env CTILE_DEVICE=sim %python %s "./it's \$one; a.so" ./two.so

# RUN: %exits 3 env CC='absent-cc -O2' %fill --arch sim -o none.so 2>&1 | FileCheck %s
# CHECK: the C compiler 'absent-cc' could not be started (No such file or directory)
# RUN: find . %t/tmp -mindepth 1 | count 4

import ctypes
import sys

libraries = [ctypes.CDLL(path, ctypes.RTLD_GLOBAL) for path in sys.argv[1:]]
for library, value in zip(libraries, (3, 4), strict=True):
    y = (ctypes.c_int32 * 41)()
    assert library.fill_launch(None, y, ctypes.c_int64(40)) == 0
    assert list(y) == [value] * 40 + [0]
    library.ctile_last_error.restype = ctypes.c_char_p
    assert library.fill_launch(None, None, ctypes.c_int64(40)) != 0
    assert library.ctile_last_error().startswith(b"fill: y")
