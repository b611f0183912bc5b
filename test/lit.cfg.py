"""The suite's settings: where the tools are, substitutions, and features that tests may require."""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
root = tests.parent
build = Path(lit_config.params.get("build", root / "build")).absolute()
toolchain = Path(lit_config.params.get("toolchain", root / ".toolchain")).absolute()
sanitizers = lit_config.params.get("cflags", "")


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


config.name = "ctilec"
config.test_format = lit.formats.ShTest()
config.suffixes = [".tile", ".test", ".c", ".cpp", ".py"]
config.excludes = ["Inputs", "harness", "lit.cfg.py", "replay", "run.py"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

folders = [build / "bin", toolchain / "bin", toolchain / "cuda/bin", "/usr/lib/llvm-22/bin"]
path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
device = os.environ.get("CTILE_DEVICE") or ("gpu" if has_gpu() else "sim")
config.environment.update(
    PATH=path,
    PYTHONPATH=os.pathsep.join(filter(None, [str(tests), os.environ.get("PYTHONPATH")])),
    PYTHONPYCACHEPREFIX=str(build / "pycache"),
    CTILE_BUILD=str(build),
    CTILE_CACHE=str(build / "test/cache"),
    CTILE_CFLAGS=sanitizers,
    CTILE_DEVICE=device,
    # No test takes a sanitizer's report for one of the tools' own failures.
    ASAN_OPTIONS="abort_on_error=1",
    UBSAN_OPTIONS="abort_on_error=1:halt_on_error=1:print_stacktrace=1",
)
if "CTILE_ARCH" in os.environ:
    config.environment["CTILE_ARCH"] = os.environ["CTILE_ARCH"]

config.available_features.add(device)
config.available_features.update(
    tool for tool in ("tileiras", "c++", "cmake", "ninja", "nvcc") if shutil.which(tool, path=path)
)
if subprocess.getstatusoutput("cc -E -include cjson/cJSON.h -x c /dev/null")[0] == 0:
    config.available_features.add("cjson")
if sanitizers:
    config.available_features.add("sanitizers")
    config.environment["CC"] = f"cc {sanitizers}"  # for ctilec -o x.so

host_flags = f"-Wall -Wextra -Werror {sanitizers} -I{build}/include"
python = sys.executable
if "address" in sanitizers:
    # Python can only load a sanitized library if the sanitizer's own comes first.
    asan = subprocess.getoutput("cc -print-file-name=libasan.so")
    python = f"env LD_PRELOAD={asan} ASAN_OPTIONS=abort_on_error=1:detect_leaks=0 {python}"
config.substitutions += [
    ("%values", f"{python} -m harness --build {build} --output %t"),
    ("%cc", f"cc {host_flags}"),
    ("%cxx", f"c++ {host_flags}"),
    ("%libctile", f"-L{build}/lib -lctile -lm"),
    ("%arch", "--arch sim" if device == "sim" else ""),
    ("%exits", f"sh {tests}/Inputs/exits.sh"),
    ("%python", python),
    ("%unit", f"{build}/unit/%{{s:stem}}"),
    ("%build", str(build)),
    ("%root", str(root)),
    ("%toolchain", str(toolchain)),
]
