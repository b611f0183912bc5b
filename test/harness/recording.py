"""Turns a test script's calls into suites and cases."""

import functools
import inspect
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from replay.builds import CONFIGURATIONS, BuildError, Tools
from replay.cases import LAYOUTS, Case, Place, Program, Scalar, Suite, Tensor

from .arrays import convert, is_float, pack
from .signatures import Parameter, read_signatures

ROOT = Path(__file__).resolve().parents[2]
TOLERANCES = {"f64": 1e-12, "f32": 1e-5, "tf32": 2e-3, "f16": 2e-3, "bf16": 1.6e-2}

tools = Tools(ROOT / "build", [ROOT / "kernels"], "sim")
suites: list[Suite] = []
wrong_refusals: list[str] = []


@dataclass(eq=False)
class Argument:
    before: ArrayLike | None = None
    after: list[np.ndarray] = field(default_factory=list)
    is_close: bool = False
    relative: float | None = None
    absolute: float | None = None
    any_order: bool = False
    place: Place | None = None


def exact(
    *choices: ArrayLike, before: ArrayLike | None = None, any_order: bool = False
) -> Argument:
    """An output in which each element has the bits that it has in one of the choices."""
    return Argument(before, [np.asarray(choice) for choice in choices], any_order=any_order)


def close(
    values: ArrayLike,
    relative: float | None = None,
    absolute: float | None = None,
    before: ArrayLike | None = None,
) -> Argument:
    """An output within `absolute + relative * |value|` of the values.

    By default `relative` suits the type, and `absolute` is that fraction of the mean magnitude.
    """
    return Argument(before, [np.asarray(values)], True, relative, absolute)


def placed(
    tensor: ArrayLike | Argument, strides: Sequence[int] | None = None, offset: int = 0
) -> Argument:
    """The tensor with these strides, `offset` past an aligned address; both count elements."""
    argument = tensor if isinstance(tensor, Argument) else Argument(tensor)
    argument.place = Place(tuple(strides) if strides else None, offset)
    return argument


def caller() -> str:
    """The test's line, and the line that called it if that is in a function."""
    frame, lines, path = inspect.currentframe(), [], Path()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__") == "__test__":
            path = Path(frame.f_code.co_filename).resolve()
            lines.append(str(frame.f_lineno))
    name = path.relative_to(ROOT) if path.is_relative_to(ROOT) else path
    return f"{name}:{':'.join(reversed(lines))}"


def compile_header(source: str, name: str, flags: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.tile")
        path.write_text(source)
        tools.ctilec(path, *flags, "-O0", "-o", path.with_suffix(".c"))
        return path.with_suffix(".h").read_text()


def accepted(source: str) -> None:
    """Expects the source to compile: for one that tests by static_assert."""
    compile_header(source, "accepted", ())


def refused(source: str, *texts: str) -> None:
    """Expects the source to get a diagnostic that holds each of the texts."""
    try:
        accepted(source)
        message = "accepted"
    except BuildError as error:
        message = str(error)
    # The quoted source lines must not stand in for the message.
    said = "\n".join(line for line in message.splitlines() if ": " in line and " | " not in line)
    if "ctilec exits 1: " not in said or not all(text in said for text in texts):
        wrong_refusals.append(f"FAIL {caller()}: expected an error with {texts}\n  {message}")


def record_tensor(parameter: Parameter, argument: Argument) -> tuple[Tensor, tuple[int, ...]]:
    """The tensor as it is stored, and its shape in values."""
    shape = np.asarray(argument.after[0] if argument.after else argument.before).shape
    assert parameter.is_const or argument.after, f"say what {parameter.name} must hold afterwards"

    def stored(values: ArrayLike) -> np.ndarray:
        if parameter.packed_axis is None:
            return convert(parameter.type, np.broadcast_to(values, shape))
        bits, spare = int(parameter.type[1:]), 0 if argument.after else -1
        return pack(np.broadcast_to(values, shape), bits, parameter.packed_axis, spare)

    type = parameter.type if parameter.packed_axis is None else "u32"
    before = None if argument.before is None else stored(argument.before).tobytes()
    after = [stored(choice).tobytes() for choice in argument.after]
    tensor = Tensor(parameter.name, type, stored(0).shape, before, after)
    tensor.any_order, tensor.place = argument.any_order, argument.place
    if argument.is_close and is_float(type):
        sizes = np.abs(argument.after[0].astype(float))
        sizes = sizes[np.isfinite(sizes)]
        tensor.relative = TOLERANCES[type] if argument.relative is None else argument.relative
        usual = tensor.relative * float(sizes.mean()) if sizes.size else 0
        tensor.absolute = usual if argument.absolute is None else argument.absolute
    return tensor, shape


class Module:
    """A tile source. Each exported kernel is an attribute, and calling it records a case."""

    def __init__(
        self,
        source: str,
        flags: Sequence[str] = (),
        configurations: Sequence[str] = CONFIGURATIONS,
        layouts: Sequence[str] = LAYOUTS,
        name: str = "module",
    ) -> None:
        self._signatures = read_signatures(compile_header(source, name, flags))
        self._suite = Suite(caller(), name, source, tuple(flags), tuple(configurations))
        self._layouts = layouts
        suites.append(self._suite)

    def __getitem__(self, kernel: str) -> Callable[..., None]:
        return functools.partial(self._record, kernel)

    __getattr__ = __getitem__

    def program(self, source: str, device: str | None = None) -> None:
        """Adds a C program, which includes NAME.h and must exit with status 0."""
        self._suite.programs.append(Program(caller(), source, device))

    def _record(
        self, kernel: str, *given: Any, layouts: Sequence[str] = (), **expected: str | None
    ) -> None:
        parameters, extent_names = self._signatures[kernel]
        arguments: list[Tensor | Scalar] = []
        recorded: dict[Argument, tuple[Tensor, tuple[int, ...]]] = {}
        extents: dict[str, int] = {}
        unpacked = set()
        for parameter, value in zip(parameters, given, strict=True):
            if not parameter.axes:
                number = float(value) if is_float(parameter.type) else int(value)
                arguments.append(Scalar(parameter.type, number))
                continue
            argument = value if isinstance(value, Argument) else Argument(value)
            if argument not in recorded:
                recorded[argument] = record_tensor(parameter, argument)
            tensor, shape = recorded[argument]
            arguments.append(tensor)
            for axis, (text, extent) in enumerate(zip(parameter.axes, shape, strict=False)):
                extents.setdefault(text, extent)
                if axis != parameter.packed_axis:
                    unpacked.add(text)
        every = [extents[name] for name in extent_names]
        packed = [extents[name] for name in extent_names if name not in unpacked]
        layouts = tuple(layouts or self._layouts)
        self._suite.cases.append(
            Case(caller(), kernel, arguments, every, packed, layouts, **expected)
        )
