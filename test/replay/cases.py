"""A recorded value test, as plain data."""

from dataclasses import dataclass, field

# How a case's tensors are placed in memory, and the launch form that takes them.
#   dense       row-major and aligned, through _launch
#   misaligned  the same, one element past an aligned address
#   dlpack      row-major and aligned, through _launch_dl, with a byte offset and null strides
#   padded      every row starts on a 16-byte boundary
#   spaced      rows start 8 bytes past one, and lie an odd multiple of 8 bytes apart
#   transposed  the last two axes swap places in memory, and lines are padded
#   scattered   misaligned, with gaps on every axis; inputs run backwards along the first
LAYOUTS = ("dense", "misaligned", "dlpack", "padded", "spaced", "transposed", "scattered")


@dataclass(frozen=True)
class Place:
    """A layout of one tensor's own, in elements: `offset` is counted from an aligned address."""

    strides: tuple[int, ...] | None = None
    offset: int = 0


@dataclass(eq=False)
class Tensor:
    """A tensor argument. Its contents are row-major bytes; a packed tensor's are its u32 words."""

    name: str
    type: str
    shape: tuple[int, ...]
    before: bytes | None  # None leaves it full of sentinels
    after: list[bytes] = field(default_factory=list)  # each element must match one of these
    relative: float = 0
    absolute: float = 0
    any_order: bool = False
    place: Place | None = None


@dataclass
class Scalar:
    type: str
    value: int | float


@dataclass
class Case:
    """One launch. A Tensor that stands twice in `arguments` is the same memory."""

    where: str
    kernel: str
    arguments: list[Tensor | Scalar]
    extents: list[int]
    packed_extents: list[int]  # those that _launch_dl cannot read from the tensors
    layouts: tuple[str, ...]
    device: str | None = None  # runs on this device alone
    error: str | None = None  # the launch or the synchronisation must fail with this text
    prints: str | None = None
    variant: str | None = None  # the one that the stub must pick


@dataclass
class Program:
    """A C program that includes the stub's header and must exit with status 0."""

    where: str
    source: str
    device: str | None = None


@dataclass
class Suite:
    """A tile source and all that runs on it."""

    where: str
    name: str
    source: str
    flags: tuple[str, ...]
    configurations: tuple[str, ...]
    cases: list[Case] = field(default_factory=list)
    programs: list[Program] = field(default_factory=list)
