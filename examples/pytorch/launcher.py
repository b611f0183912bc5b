"""Calls a kernel of a `ctilec -o x.so` library on any tensors that speak DLPack."""

import ctypes
from typing import Any

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def launch(library: ctypes.CDLL, kernel: str, stream: int, *tensors: Any) -> None:
    capsules = [tensor.__dlpack__() for tensor in tensors]  # They own the DLTensors.
    pointers = [stream, *(capsule_pointer(capsule, b"dltensor") for capsule in capsules)]
    if library[f"{kernel}_launch_dl"](*map(ctypes.c_void_p, pointers)):
        library.ctile_last_error.restype = ctypes.c_char_p
        raise RuntimeError(library.ctile_last_error().decode())
