"""Compiles a suite under each of its configurations, into a stub that can be loaded."""

import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .cases import LAYOUTS, Case, Suite

LOWERINGS = ("pointers", "partition", "strided", "gather")
# "variants" stands for each variant that the source has, forced in turn.
CONFIGURATIONS = ("-O3", "-O0", *(f"--lowering {name}" for name in LOWERINGS), "variants")


class BuildError(Exception):
    pass


def run_tool(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise BuildError(f"{Path(command[0]).name} exits {done.returncode}: {done.stderr.strip()}")
    return done.stdout


@dataclass
class Tools:
    build: Path
    includes: list[Path]
    architecture: str | None  # None leaves it to ctilec
    # ".c" compiles variants apart, through the cache. ".cubin" starts tileiras only once.
    output: str = ".c"

    def ctilec(self, source: Path, *flags: str | Path) -> str:
        includes = [f"-I{folder}" for folder in self.includes]
        architecture = ["--arch", self.architecture] if self.architecture else []
        return run_tool(self.build / "bin/ctilec", source, *includes, *architecture, *flags)

    def cc(self, *flags: str | Path) -> None:
        extra = shlex.split(os.environ.get("CTILE_CFLAGS", ""))
        run_tool("gcc", "-pipe", f"-I{self.build}/include", *extra, *flags)


@dataclass
class Build:
    suite: Suite
    configuration: str
    folder: Path
    failure: str | None = None

    def file(self, suffix: str) -> Path:
        return self.folder / (self.suite.name + suffix)

    def program(self, index: int) -> Path:
        return self.folder / f"program-{index}"

    def layouts(self, case: Case) -> tuple[str, ...]:
        """The default build takes every layout; a forced one, those that tell it apart."""
        wanted: tuple[str, ...] = LAYOUTS
        if self.configuration == "-O0":
            wanted = ("dense", "scattered")
        elif self.configuration.startswith("--variant"):
            wanted = tuple(layout for layout in LAYOUTS if layout != "scattered")
        elif not self.configuration.startswith("-O3"):
            wanted = ("dense", "padded")
        return tuple(layout for layout in case.layouts if layout in wanted) or case.layouts[:1]


def expand(tools: Tools, suite: Suite, folder: Path) -> list[Build]:
    """Writes the suite's source, and lists its builds."""
    source = folder / f"{suite.name}.tile"
    folder.mkdir(parents=True, exist_ok=True)
    source.write_text(suite.source)
    configurations = [name for name in suite.configurations if name != "variants"]
    if "variants" in suite.configurations:
        try:
            text = tools.ctilec(source, *suite.flags, "--arch", "sim", "--explain")
        except BuildError as error:
            return [Build(suite, "-O3", folder, str(error))]
        names = set(re.findall(r"^ *variant (\w+):", text, re.MULTILINE))
        configurations += [f"--variant {name}" for name in sorted(names)]
    return [Build(suite, c, folder / re.sub(r"\W+", "-", c).strip("-")) for c in configurations]


def generate(tools: Tools, build: Build) -> None:
    if build.failure or build.file(".c").exists():
        return
    build.folder.mkdir(exist_ok=True)
    source = build.folder.parent / f"{build.suite.name}.tile"
    flags = (*build.suite.flags, *build.configuration.split())
    try:
        tools.ctilec(source, *flags, "-o", build.file(tools.output))
    except BuildError as error:
        build.failure = str(error)


def link(tools: Tools, build: Build) -> None:
    if build.failure:
        return
    stub = build.file(".c")
    try:
        if build.suite.cases:
            tools.cc("-shared", "-fPIC", "-nostdlib", stub, "-o", build.file(".so"))
        for index, program in enumerate(build.suite.programs):
            main = build.program(index).with_suffix(".c")
            main.write_text(program.source)
            tools.cc(main, stub, tools.build / "lib/libctile.a", "-lm", "-o", build.program(index))
    except BuildError as error:
        build.failure = str(error)


def generate_all(tools: Tools, suites: list[Suite], folder: Path, jobs: int) -> list[Build]:
    """A stub that is already there is kept. A build whose stub repeats another's is dropped."""
    with ThreadPoolExecutor(jobs) as pool:
        groups = pool.map(lambda i: expand(tools, suites[i], folder / str(i)), range(len(suites)))
        builds = [build for group in groups for build in group]
        # Default builds go first, and leave the others most of their variants in the cache.
        builds.sort(key=lambda build: (build.configuration != "-O3", build.configuration))
        list(pool.map(lambda build: generate(tools, build), builds))
    distinct: dict[tuple[int, str], Build] = {}
    for build in builds:
        distinct.setdefault((id(build.suite), build.failure or build.file(".c").read_text()), build)
    return list(distinct.values())


def link_all(tools: Tools, builds: list[Build], jobs: int) -> None:
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda build: link(tools, build), builds))
