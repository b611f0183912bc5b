"""Checks examples/gpt2 against transformers, and times both as they decode at batch 1."""

import argparse
import copy
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from .exports import ROOT

EXAMPLE = ROOT / "examples/gpt2"
REPEATS = 3
TOLERANCE = 1e-3  # of a logit


def build_example(build: Path, folder: Path, flags: str) -> Path:
    stub, program = folder / "layers.c", folder / "gpt2"
    ctilec, source = build / "bin/ctilec", EXAMPLE / "layers.tile"
    subprocess.run([ctilec, source, "-o", stub, *shlex.split(flags)], check=True)
    sources = [EXAMPLE / "gpt2.c", EXAMPLE / "model.c", stub, build / "lib/libctile.a"]
    includes = [f"-I{folder}", f"-I{build}/include"]
    subprocess.run(["cc", "-O2", *includes, *sources, "-lcjson", "-o", program], check=True)
    return program


def seeded_model(folder: Path) -> None:
    """GPT-2's shapes. Every parameter is random, so that a wrong bias or gain shows."""
    torch.manual_seed(0)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(initializer_range=0.05))
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter += 0.05 * torch.randn_like(parameter)
    model.save_pretrained(folder)


def run_ours(
    program: Path, weights: Path, prompt: list[int], count: int
) -> tuple[list[int], np.ndarray, float]:
    """The new tokens, the last logits, and microseconds a token."""
    logits = program.with_name("logits")
    command = [program, "-n", count, "-l", logits, weights, *prompt]
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    timing = re.search(r"([\d.]+) us a token", done.stderr)
    if done.returncode or not timing:
        sys.exit(done.stderr)
    return [*map(int, done.stdout.split())], np.fromfile(logits, np.float32), float(timing[1])


def agrees(model: Any, prompt: list[int], tokens: list[int], logits: np.ndarray) -> bool:
    """Given our text so far, transformers must pick each of our tokens, or one that ties it."""
    text = torch.tensor([prompt + tokens[:-1]], device=model.device)
    expected = model(text).logits[0, len(prompt) - 1 :].cpu().numpy()
    shortfall = expected.max(1) - expected[np.arange(len(tokens)), tokens]
    error = abs(expected[-1] - logits).max()
    print(f"{(shortfall == 0).sum()} of {len(tokens)} tokens agree; logits differ by {error:.1e}")
    return bool(error < TOLERANCE and shortfall.max() < TOLERANCE)


def time_peer(model: Any, forward: Any, cache: Any, prompt: list[int], count: int) -> float:
    """A bare loop that never waits for the device, which is faster than `generate`."""

    def step(call: Callable[..., Any], tokens: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        output = call(tokens, position_ids=places, past_key_values=cache, use_cache=True)
        return output.logits[:, -1:].argmax(-1)

    places = torch.arange(len(prompt) + count, device=model.device)[None]
    steps = [places[:, i : i + 1].clone() for i in range(len(prompt), len(prompt) + count - 1)]
    token = step(model, torch.tensor([prompt], device=model.device), places[:, : len(prompt)])
    token.item()
    start = time.perf_counter()
    for place in steps:
        token = step(forward, token, place)
    token.item()
    return 1e6 * (time.perf_counter() - start) / len(steps)


def time_peers(model: Any, prompt: list[int], count: int) -> dict[str, float]:
    eager = [
        time_peer(model, model, transformers.DynamicCache(config=model.config), prompt, count)
        for _ in range(REPEATS)
    ]
    static = transformers.StaticCache(config=model.config, max_cache_len=len(prompt) + count)
    forward = torch.compile(model.forward, mode="reduce-overhead", fullgraph=True)
    compiled = []
    for _ in range(1 + REPEATS):
        compiled.append(time_peer(model, forward, static, prompt, count))
        static.reset()
    return {"eager": statistics.median(eager), "torch.compile": statistics.median(compiled[1:])}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 -m bench.gpt2", description=__doc__)
    add = parser.add_argument
    add("--model", type=Path, help="a folder of weights (default: seeded ones of GPT-2's shapes)")
    add("--prompt", type=int, nargs="+", default=[*range(1000, 1016)], metavar="TOKEN")
    add("--count", type=int, default=256, help="of new tokens; at least 2")
    add("--peers", default="float32", help="their types, such as float32,float16; '' for none")
    add("--try", dest="experiments", action="append", default=[], help="also with ctilec's FLAGS")
    add("--build", type=Path, default=ROOT / "build")
    return parser.parse_args()


@torch.no_grad()
def compare(options: argparse.Namespace, folder: Path) -> bool:
    weights, prompt, count = options.model or folder, options.prompt, options.count
    if not options.model:
        seeded_model(folder)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model: Any = transformers.GPT2LMHeadModel.from_pretrained(weights)
    model = model.eval().to(device)
    is_right, ours = True, []
    for flags in ("", *options.experiments):
        program = build_example(options.build, folder, flags)
        runs = [run_ours(program, weights, prompt, count) for _ in range(REPEATS)]
        ours.append(statistics.median(microseconds for *_, microseconds in runs))
        print(f"ctilec {flags:26} {ours[-1]:8.1f} us a token; ", end="")
        is_right &= agrees(model, prompt, *runs[0][:2])
    for kind in filter(None, options.peers.split(",")):
        peer = copy.deepcopy(model).to(getattr(torch, kind))
        for name, microseconds in time_peers(peer, prompt, count).items():
            label = f"{name}, {kind}"
            print(f"{label:33} {microseconds:8.1f} us a token, {microseconds / ours[0]:.2f}x ours")
    return is_right


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not compare(parse_options(), Path(scratch)))
