"""The workloads: what each kernel is given, and the round and ragged tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Input:
    """Floats are normal; integers are uniform from `low` up to `high`.

    The layout is dense, transposed (the last two axes), sliced (columns of a wider tensor, from
    the fourth on) or misaligned (one element past an aligned address).
    """

    type: str
    shape: tuple[int, ...]
    layout: str = "dense"
    low: int = -128
    high: int = 128


@dataclass(frozen=True)
class Case:
    table: str
    name: str
    kernel: str
    inputs: tuple[Input, ...]
    output: tuple[int, ...]
    follows: str | None = None  # the case that has n where this one has n + 1

    @property
    def type(self) -> str:
        return self.inputs[0].type


def case(table: str, kernel: str, type: str, *sizes: int, layout: str = "dense") -> Case:
    """`layout` applies to the kernel's main input; for a product, that is the right operand."""

    def tensor(*shape: int) -> Input:
        return Input(type, shape, layout)

    def integers(low: int, high: int, *shape: int) -> Input:
        return Input("i32", shape, low=low, high=high)

    def words(*shape: int) -> Input:
        return integers(-(2**31), 2**31, *shape)

    inputs: list[Input]
    match kernel, sizes:
        case "add", _:
            inputs, output = [tensor(*sizes), Input(type, sizes)], sizes
        case "gather", (count, width, rows):
            inputs, output = [tensor(rows, width), integers(0, rows, count)], (count, width)
        case "transpose", (rows, columns):
            inputs, output = [tensor(rows, columns)], (columns, rows)
        case "rms_norm", (_, width):
            inputs, output = [tensor(*sizes), Input(type, (width,))], sizes
        case "repack", (rows, columns):
            inputs, output = [words(rows // 8, columns)], (rows, columns // 8)
        case "matmul", (m, n, k):
            inputs, output = [Input(type, (m, k)), tensor(k, n)], (m, n)
        case "matmul_int4", (m, n, k):
            inputs, output = [tensor(m, k), words(n, k // 8), tensor(n, k // 128)], (m, n)
        case "attention", _:
            inputs, output = [tensor(*sizes)] * 3, sizes
        case "conv", (_, _, _, channels):
            inputs, output = [tensor(*sizes), tensor(channels, 3, 3, channels)], sizes
        case "resize", (planes, height, width, new_height, new_width):
            inputs, output = [tensor(planes, height, width)], (planes, new_height, new_width)
        case "paged_decode", (batch, longest):
            # 32 query heads on 8 heads of 128, in pages of 16 tokens.
            pages, output = longest // 16, (batch, 32, 128)
            cache = tensor(batch * pages, 16, 8, 128)
            page_table = integers(0, batch * pages, batch, pages)
            lengths = integers(longest // 2, longest + 1, batch)
            inputs = [tensor(*output), cache, cache, page_table, lengths]
        case _:
            inputs, output = [tensor(*sizes)], sizes
    name = f"{kernel} {type} {'x'.join(map(str, sizes))}" + f" {layout}" * (layout != "dense")
    return Case(table, name, kernel, tuple(inputs), output)


TABLES = [
    case("round", "add", "f32", 1 << 26),
    case("round", "copy_rows", "f32", 16384, 4096),
    case("round", "gather", "bf16", 1 << 17, 1024, 1 << 19),
    case("round", "softmax", "bf16", 32768, 4096),
    case("round", "rms_norm", "bf16", 32768, 4096),
    case("round", "stencil", "f32", 8192, 8192),
    case("round", "matmul", "bf16", 4096, 4096, 4096),
    case("round", "attention", "bf16", 4, 32, 4096, 128),
    case("round", "conv", "bf16", 256, 28, 28, 128),
    case("ragged", "add", "bf16", (1 << 27) + 3),
    case("ragged", "copy_rows", "bf16", 32768, 4099),
    case("ragged", "gather", "bf16", 1 << 18, 300, 400000),
    case("ragged", "repack", "u4", 16384, 16384),
    case("ragged", "softmax", "bf16", 4096, 50257),
    case("ragged", "matmul", "bf16", 4096, 50257, 768),
    case("ragged", "matmul", "bf16", 4096, 50257, 768, layout="transposed"),
    case("ragged", "matmul", "bf16", 4095, 4095, 4095),
]
