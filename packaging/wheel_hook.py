"""The wheel's build hook: `make install` into a folder that pip unpacks over its own prefix."""

import os
import subprocess
import sysconfig
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Where the Makefile looks for headers, and the build requirement that holds each.
TOOLCHAIN = {
    "cuda": ("nvidia-cuda-runtime", "nvidia/cu13"),
    "dlpack": ("apache-tvm-ffi", "tvm_ffi/3rdparty/dlpack/include"),
}


class MakeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        for link, (package, path) in TOOLCHAIN.items():
            (folder / link).symlink_to(str(distribution(package).locate_file(path)))
        prefix = folder / "prefix"
        settings = {
            "BUILD": folder / "build",
            "TOOLCHAIN": folder,
            "PREFIX": prefix,
            "DESTDIR": "",
            "CFLAGS": os.environ.get("CFLAGS", "-O2"),
            "RELOCATABLE": "yes",
            "COPY_TILEIRAS": "no",  # the wheel depends on NVIDIA's own
        }
        assignments = [f"{name}={value}" for name, value in settings.items()]
        command = ["make", "--silent", f"--jobs={os.cpu_count() or 1}", "install", *assignments]
        subprocess.run(command, cwd=self.root, check=True)

        # Nothing is on the loader's path in a virtual environment, so programs link statically.
        files = [p for p in prefix.rglob("*") if p.is_file() and not p.match("libctile.so*")]
        build_data["shared_data"] = {str(p): str(p.relative_to(prefix)) for p in files}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
