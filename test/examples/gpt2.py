# REQUIRES: cjson
# DEFINE: %{example} = %root/examples/gpt2
# RUN: rm -rf %t && mkdir %t && ctilec %arch %{example}/layers.tile -o %t/layers.c
# RUN: %cc -I%t %{example}/gpt2.c %{example}/model.c %t/layers.c %libctile -lcjson -o %t/gpt2
# RUN: %python %s %t
"""The GPT-2 example against NumPy, on a small seeded model, and on files that it must refuse."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[1])
LAYERS, HEADS, WIDTH, HIDDEN, VOCABULARY, POSITIONS = 2, 2, 128, 20, 101, 16
PROMPT, COUNT = [100, 0], 3
CONFIG = {"n_layer": LAYERS, "n_head": HEADS, "n_embd": WIDTH, "n_inner": HIDDEN}
CONFIG |= {"vocab_size": VOCABULARY, "n_positions": POSITIONS, "model_type": "gpt2"}

shapes = {"wte.weight": (VOCABULARY, WIDTH), "wpe.weight": (POSITIONS, WIDTH)}
parts = {"ln_1": (WIDTH,), "attn.c_attn": (WIDTH, 3 * WIDTH), "attn.c_proj": (WIDTH, WIDTH)}
parts |= {"ln_2": (WIDTH,), "mlp.c_fc": (WIDTH, HIDDEN), "mlp.c_proj": (HIDDEN, WIDTH)}
affines = {f"h.{i}.{part}": shape for i in range(LAYERS) for part, shape in parts.items()}
for name, shape in (affines | {"ln_f": (WIDTH,)}).items():
    shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
generator = np.random.default_rng(0)
weights = {name: generator.normal(0, 0.3, shape).astype("<f4") for name, shape in shapes.items()}
weights["wpe.weight"] *= 30  # or one token would repeat


def save(config=CONFIG, prefix="", cut=None):
    index, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in weights.items():
        offsets = [len(data), len(data) + array.nbytes]
        index[prefix + name] = {"dtype": "F32", "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    header = json.dumps(index).encode()
    whole = len(header).to_bytes(8, "little") + header + data
    (folder / "model.safetensors").write_bytes(whole[:cut])
    (folder / "config.json").write_text(json.dumps(config))


def norm(name, x):
    centred = x - x.mean(1, keepdims=True)
    scaled = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5)
    return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def linear(name, x):
    return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def last_logits(tokens):
    n = len(tokens)
    x = weights["wte.weight"][tokens].astype(float) + weights["wpe.weight"][:n]
    for layer in (f"h.{i}" for i in range(LAYERS)):
        qkv = linear(f"{layer}.attn.c_attn", norm(f"{layer}.ln_1", x))
        q, k, v = qkv.reshape(n, 3, HEADS, -1).transpose(1, 2, 0, 3)
        shares = np.tril(np.exp(q @ k.mT / 8))
        mixed = shares / shares.sum(2, keepdims=True) @ v
        x += linear(f"{layer}.attn.c_proj", mixed.transpose(1, 0, 2).reshape(n, WIDTH))
        h = linear(f"{layer}.mlp.c_fc", norm(f"{layer}.ln_2", x))
        h *= 0.5 + 0.5 * np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3))
        x += linear(f"{layer}.mlp.c_proj", h)
    return weights["wte.weight"] @ norm("ln_f", x)[-1]


def run(count, *prompt):
    command = [folder / "gpt2", "-n", count, "-l", folder / "logits", folder, *prompt]
    return subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)


text = PROMPT.copy()
for _ in range(COUNT):
    logits = last_logits(text)
    text.append(int(logits.argmax()))
assert len(set(text[len(PROMPT) :])) > 1

for prefix in "", "transformer.":
    save(prefix=prefix)
    done = run(COUNT, *PROMPT)
    assert [*map(int, done.stdout.split())] == text[len(PROMPT) :], done
    np.testing.assert_allclose(np.fromfile(folder / "logits", "<f4"), logits, atol=1e-3)

for files, arguments, status, message in [
    ({}, (1, VOCABULARY), 2, "a token must be from 0 to 100"),
    ({}, (POSITIONS, 0), 2, "COUNT must be from 1 to 15"),
    ({"cut": 100}, (1, 0), 1, "no valid header"),
    ({"cut": -1}, (1, 0), 1, "cut short: it lacks ln_f.bias"),
    ({"config": CONFIG | {"n_layer": 3}}, (1, 0), 1, "no F32 tensor named h.2."),
    ({"config": CONFIG | {"n_inner": 24}}, (1, 0), 1, "does not have the shape"),
    ({"config": CONFIG | {"activation_function": "relu"}}, (1, 0), 1, 'must be "gelu_new"'),
]:
    save(**files)
    done = run(*arguments)
    assert done.returncode == status and message in done.stderr, done
