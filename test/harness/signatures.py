"""Reads each kernel's signature from the comments of a generated header."""

import re
from typing import NamedTuple

PARAMETER = re.compile(
    r"(?P<const>const )?(?P<type>\w+) (?P<name>\w+)"
    r"(?:\[(?P<axes>[^\]]*)\])?(?: packed\((?P<packed>\d+)\))?"
)


class Parameter(NamedTuple):
    name: str
    type: str
    is_const: bool
    axes: list[str]  # empty for a scalar
    packed_axis: int | None


def parse_parameter(match: re.Match[str]) -> Parameter:
    axes = re.split(r", (?![^(]*\))", match["axes"]) if match["axes"] else []
    return Parameter(
        match["name"],
        match["type"],
        bool(match["const"]),
        [axis.removeprefix("i64 ") for axis in axes],
        int(match["packed"]) if match["packed"] else None,
    )


def read_signatures(header: str) -> dict[str, tuple[list[Parameter], list[str]]]:
    """For each export, its parameters and the names of its extents."""
    signatures = {}
    for name, arguments in re.findall(r"ctile_status (\w+)_launch\(([^)]*)\)", header):
        (text,) = re.findall(rf"^\W*{name}\((.*)\)(?: \*/)?$", header, re.MULTILINE)
        parameters = [parse_parameter(match) for match in PARAMETER.finditer(text)]
        signatures[name] = parameters, re.findall(r"/\* (\w+) \*/", arguments)[len(parameters) :]
    return signatures
