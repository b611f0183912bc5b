"""Launches a case through its generated stub, on the device that CTILE_DEVICE names."""

import contextlib
import ctypes as c
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .cases import Case, Scalar, Tensor
from .elements import ELEMENTS
from .memory import Block, Placed

SCALARS: dict[str, Any] = {
    "bool": c.c_bool,
    "f64": c.c_double,
    **{f"i{bits}": getattr(c, f"c_int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": getattr(c, f"c_uint{bits}") for bits in (8, 16, 32, 64)},
}
DLPACK_CPU, DLPACK_CUDA = 1, 2


class DeviceError(Exception):
    pass


class DLTensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


@contextlib.contextmanager
def captured_output(into: list[str]) -> Iterator[None]:
    with tempfile.TemporaryFile("w+") as file:
        saved = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            yield
        finally:
            c.CDLL(None).fflush(None)
            os.dup2(saved, 1)
            os.close(saved)
        file.seek(0)
        into.append(file.read())


class Device:
    def __init__(self, build: Path, name: str) -> None:
        os.environ["CTILE_DEVICE"] = self.name = name
        if name == "sim":
            c.CDLL(str(build / "lib/libctile-sim.so"))
        self.runtime = c.CDLL(str(build / "lib/libctile.so.0"), c.RTLD_GLOBAL)
        self.runtime.ctile_last_error.restype = c.c_char_p
        self.runtime.ctile_last_variant.restype = c.c_char_p
        self.memory, self.capacity = c.c_void_p(), 0

    def error(self, status: int) -> str | None:
        return self.runtime.ctile_last_error().decode(errors="replace") if status else None

    def must(self, status: int) -> None:
        if status:
            raise DeviceError(self.error(status))

    def last_variant(self) -> str:
        return self.runtime.ctile_last_variant().decode()

    def is_poisoned(self) -> bool:
        return self.name == "gpu" and self.runtime.ctile_sync(None) != 0

    def upload(self, data: bytearray) -> None:
        if len(data) >= self.capacity:
            self.must(self.runtime.ctile_free(self.memory))
            self.capacity = max(2 * len(data), 1 << 20)
            self.must(self.runtime.ctile_alloc(c.byref(self.memory), c.c_size_t(self.capacity)))
        source = (c.c_char * len(data)).from_buffer(data)
        self.must(self.runtime.ctile_upload(self.memory, source, c.c_size_t(len(data))))

    def download(self, size: int) -> bytearray:
        data = bytearray(size)
        target = (c.c_char * size).from_buffer(data)
        self.must(self.runtime.ctile_download(target, self.memory, c.c_size_t(size)))
        return data

    def address(self, placed: Placed) -> int:
        return (self.memory.value or 0) + placed.origin * placed.size

    def describe(self, placed: Placed, layout: str) -> Any:
        tensor, plain = placed.tensor, layout == "dlpack" and not placed.tensor.place
        vector = c.c_int64 * len(tensor.shape)
        offset = 48 * plain
        description = DLTensor(
            data=self.address(placed) - offset,
            device_type=DLPACK_CUDA if self.name == "gpu" else DLPACK_CPU,
            ndim=len(tensor.shape),
            code=ELEMENTS[tensor.type].dlpack_code,
            bits=8 * placed.size,
            lanes=1,
            shape=vector(*tensor.shape),
            strides=None if plain else vector(*placed.strides),
            byte_offset=offset,
        )
        return c.pointer(description)

    def launch(self, stub: c.CDLL, case: Case, block: Block, layout: str) -> str | None:
        """Runs the kernel to its end, and returns the error's message if it fails."""
        is_strided = any(tensor.place and tensor.place.strides for tensor in block.placed)
        is_dense = layout in ("dense", "misaligned") and not is_strided
        arguments: list[Any] = []
        for argument in case.arguments:
            if isinstance(argument, Scalar):
                arguments.append(SCALARS.get(argument.type, c.c_float)(argument.value))
            elif is_dense:
                arguments.append(c.c_void_p(self.address(block.placed[argument])))
            else:
                arguments.append(self.describe(block.placed[argument], layout))
        arguments += map(c.c_int64, case.extents if is_dense else case.packed_extents)
        function = getattr(stub, case.kernel + ("_launch" if is_dense else "_launch_dl"))
        return self.error(function(None, *arguments) or self.runtime.ctile_sync(None))

    def run(self, stub: c.CDLL, case: Case, layout: str) -> str | None:
        """Describes how the case fails, if it does."""
        block = Block([a for a in case.arguments if isinstance(a, Tensor)], layout)
        self.upload(block.data)
        printed: list[str] = []
        with contextlib.nullcontext() if case.prints is None else captured_output(printed):
            error = self.launch(stub, case, block, layout)
        if case.error is not None:
            is_right = error is not None and case.error in error
            return None if is_right else f"expected the error {case.error!r}, got {error!r}"
        if error is not None:
            return error
        if case.variant not in (None, self.last_variant()):
            return f"ran the variant {self.last_variant()}, not {case.variant}"
        if case.prints is not None and printed != [case.prints]:
            return f"printed {printed[0]!r}, not {case.prints!r}"
        return block.check(self.download(len(block.data)))
