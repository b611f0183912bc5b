"""Exports instances of the library's kernels."""

from types import SimpleNamespace

from harness import Module


def library(*files, **exports):
    source = "".join(f'#include "{file}.tile"\n' for file in files)
    source += "".join(f"export {name}_test = {text};\n" for name, text in exports.items())
    layouts = ["dense", "misaligned", "padded", "transposed"]
    module = Module(source, configurations=["-O3", "-O0"], layouts=layouts)
    return SimpleNamespace(**{name: module[f"{name}_test"] for name in exports})
