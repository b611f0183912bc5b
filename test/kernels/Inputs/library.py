"""Exports instances of the library's kernels."""

from harness import Module


def library(*files, **exports):
    source = "".join(f'#include "{file}.tile"\n' for file in files)
    source += "".join(f"export {name} = {text};\n" for name, text in exports.items())
    layouts = ["dense", "misaligned", "padded", "transposed"]
    return Module(source, configurations=["-O3", "-O0"], layouts=layouts)
