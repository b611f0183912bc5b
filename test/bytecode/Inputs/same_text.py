"""Checks that ctile-dis and tileirdisasm print each file alike, but for names and spacing."""

import difflib
import re
import struct
import subprocess
import sys

STRING = r'"(?:[^"\\]|\\.)*"'
VALUE = r"%[-\w.$]+(?:[#:]\d+)?"
FLOAT = r"\d\.\d*(?:[eE][-+]?\d+)?"
TOKEN = re.compile(rf"{STRING}|{VALUE}|0x[0-9A-F]+|\d*{FLOAT}|\w+|\S")


def defined_values(tokens):
    """The positions of the values that a line defines."""
    results = tokens.index("=") if tokens[0].startswith("%") else 0
    is_header = tokens[0] in ("entry", "(")
    for i, token in enumerate(tokens[:-1]):
        follows = tokens[i + 1]
        if token[0] == "%" and (i < results or is_header or follows in ("=", "in")):
            yield i


def rounded(number, line):
    """The two tools may pick different digits for one value of a narrow type."""
    if "f64" in line:
        return repr(number)
    return struct.pack("f", number).hex() if "f32" in line else f"{number:.3e}"


def normalise(text):
    """Renames values in order of definition, and spells each float one way."""
    lines, names, count = [], {}, 0
    for line in text.splitlines():
        if not line.strip() or line.startswith("//"):
            continue
        tokens = TOKEN.findall(line)
        definitions = set(defined_values(tokens))
        for i, token in enumerate(tokens):
            if i in definitions:
                name, _, many = token.partition(":")
                members = [f"{name}#{n}" for n in range(int(many))] if many else [name]
                names.update((member, f"%{count + n}") for n, member in enumerate(members))
                count += len(members)
                tokens[i] = " , ".join(names[member] for member in members)
            elif token[0] == "%":
                tokens[i] = names[token]
            elif re.fullmatch(rf"\d*{FLOAT}", token):
                tokens[i] = rounded(float(token), line)
        lines.append(" ".join(tokens))
    return lines


def differences(path):
    theirs, ours = (
        normalise(subprocess.check_output([tool, path], text=True))
        for tool in ("tileirdisasm", "ctile-dis")
    )
    assert ours
    return list(difflib.unified_diff(theirs, ours, path, "ctile-dis", n=0, lineterm=""))


if __name__ == "__main__":
    report = [line for path in sys.argv[1:] for line in differences(path)]
    sys.exit("\n".join(report) or 0)
