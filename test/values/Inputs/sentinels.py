"""Damages each byte of a launch's memory in turn."""

from replay.cases import LAYOUTS, Tensor
from replay.memory import Block

values = bytes(range(12))
output, source = Tensor("y", "i16", (2, 3), None, [values]), Tensor("x", "i16", (3, 2), values)
for layout in LAYOUTS:
    block = Block([output, source], layout)
    right = bytearray(block.data)
    block.placed[output].write(right, values)
    assert block.check(bytearray(right)) is None
    for placed in block.placed.values():
        for at in range(2 * placed.origin - 80, 2 * placed.origin + 80):
            damaged = bytearray(right)
            damaged[at] ^= 1
            assert block.check(damaged), (layout, at)
