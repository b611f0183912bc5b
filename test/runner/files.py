"""ctile-run reads what NumPy saves and saves what NumPy would, and bad files get a reason."""

# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %run
import io
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from numpy.lib import format as npy


def run(*words, status=0):
    done = subprocess.run([*sys.argv[1:], *words], capture_output=True, text=True, check=False)
    assert done.returncode == status, (words, done)
    return done.stderr


def saved(array, version=None):
    stream = io.BytesIO()
    npy.write_array(stream, array, version)
    return stream.getvalue()


def copies(type, contents, expected):
    Path("in put.npy").write_bytes(contents)
    run(f"copy_{type}", "x=in put.npy", "--out", "a/b")
    assert Path("a/b/y.npy").read_bytes() == saved(np.ascontiguousarray(expected)), (type, contents)


def refuses(contents, text, kernel="copy_f32"):
    Path("bad.npy").write_bytes(contents)
    message = run(kernel, "x=bad.npy", status=1)
    assert text in message and "'bad.npy'" in message, message


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


whole = np.arange(-11, 19).reshape(2, 3, 5) * 23
real = whole / 7

for code in ("?", "i1", "u1", "<i2", ">u2", ">i4", "<u4", ">i8", "<u8", ">f2", "<f4", ">f8"):
    for order in "CF":
        x = (real if "f" in code else whole).astype(code, order=order)
        copies("f64", saved(x), x.astype("f8"))
for version in ((2, 0), (3, 0)):
    copies("i64", saved(whole, version), whole)
copies("f32", saved(np.zeros((3, 0, 2), order="F")), np.zeros((3, 0, 2), "f4"))
loose = '{"shape": (1L,1, 2,),\n "fortran_order":False,"descr":"=u2"}'
copies("u16", with_header(loose, b"\1\0\2\0"), np.array([[[1, 2]]], "u2"))

# Conversions are those of an assignment.
copies("i8", saved(whole), whole.astype("i1"))
copies("u64", saved(whole.astype("i2")), whole.astype("u8"))
copies("bool", saved(whole * 256), whole != 0)
copies("f16", saved(real), real.astype("f2"))
copies("bf16", saved(real), real.astype(ml_dtypes.bfloat16).astype("f4"))
copies("f8e4m3", saved(real), real.astype(ml_dtypes.float8_e4m3fn).astype("f4"))
refuses(saved(real), "floats become integers only by a cast", "copy_i8")

np.save("words.npy", np.array([0, 0xF0000007], "u4"))
assert "taking C=16" in run("unpack", "x=words.npy", "--out", ".")
assert np.load("y.npy") == [-1]
run("unpack", "x=words.npy", "C=9", "--out", ".")
assert np.load("y.npy") == [7]
assert "x has 2 words on axis 0, but C = 8" in run("unpack", "x=words.npy", "C=8", status=1)
refuses(saved(np.zeros(8, "u1")), "save its u32 words", "unpack")

np.save("a.npy", np.zeros(3))
assert "b has n = 2, but a has n = 3" in run("add", "a=a.npy", "b=words.npy", status=1)
assert "but the command line has n = 4" in run("add", "a=a.npy", "b=1", "n=4", status=1)

# No result replaces an input, and a failed run replaces nothing.
Path("c.npy").symlink_to("a.npy")
assert "which is an input" in run("add", "a=a.npy", "b=1", "--out", ".", status=1)
assert Path("a.npy").read_bytes() == saved(np.zeros(3))
Path("odd.npy").mkdir()
run("halves", "n=2", "x=1", "step=1", "--out", ".", status=1)
assert not Path("low.npy").exists()

good = saved(real)
entries = "{'descr': '<f4', 'fortran_order': False, 'shape': %s}"
refuses(b"", "not a .npy file")
refuses(b"PK\3\4 and so on", "zip archive")
refuses(good[:6] + b"\4\0" + good[8:], "its version is 4.0")
refuses(good[:9], "ends inside its header")
refuses(good[:40], "ends inside its header")
refuses(good[:-1], "239 bytes of data out of 240")
refuses(b"\x93NUMPY\2\0\xff\xff\xff\xff", "header is longer than")
refuses(with_header(entries % "(1000000, 1000000, 1000)"), "cut short")
refuses(with_header(entries % "(0, 4000000000, 4000000000)"), "shape is too large")
for shape in ("(-1,)", "(1)", "(1 1)", "(1,,)", "(99999999999999999999,)", "(" + "1," * 65 + ")"):
    refuses(with_header(entries % shape), "header is damaged")
for text in ("{'descr': '<f4'}", "{'descr", entries % "(), 'more': True", entries % "()" + "\0x"):
    refuses(with_header(text), "header is damaged")
refuses(saved(real.astype(complex)), "its type '<c16' is not")
refuses(saved(real.astype(object)), "its type '|O' is not")
refuses(saved(real.astype(ml_dtypes.bfloat16)), "save bf16 and fp8 values as float32")
refuses(saved(np.zeros(1, [("a", "f4")])), "holds records")
refuses(saved(real[0]), "has rank 2, but x must have rank 3")
