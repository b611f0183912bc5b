"""What a worker process does: compile or time one tool's candidates for one case."""

import importlib
from collections.abc import Callable
from typing import Any

import torch

from . import ours, tensors, timing
from .peers import pytorch
from .results import OURS, Measurement, Task

Call = Callable[[], torch.Tensor | None]
SEARCH_REPEATS, FINAL_REPEATS = 7, 31


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip()[-400:]}"


def make_tensors(task: Task) -> tuple[torch.Tensor, list[torch.Tensor]]:
    torch.manual_seed(0)
    case = task.case
    inputs = [tensors.make(spec) for spec in case.inputs]
    dtype = torch.int32 if (case.kernel, case.type) == ("matmul", "i8") else inputs[0].dtype
    return torch.empty(case.output, dtype=dtype, device=tensors.DEVICE), inputs


def peer_candidates(task: Task, out: torch.Tensor, inputs: list[torch.Tensor]) -> dict[str, Call]:
    if task.tool == "eager":
        return dict(pytorch.eager(task.case.kernel, out, inputs))
    if task.tool == "compile":
        return dict(pytorch.compiled(task.case, out, inputs))
    module = importlib.import_module(f".peers.{task.tool}_kernels", __package__)
    return dict(getattr(module, task.case.kernel, lambda *_: ())(out, *inputs))


def warm_up(task: Task) -> Measurement:
    """Runs each candidate once, which leaves it compiled in this process."""
    result = Measurement()
    for label, call in peer_candidates(task, *make_tensors(task)).items():
        try:
            call()
        except Exception as error:
            result.errors[label] = describe(error)
    return result


def measure(task: Task) -> Measurement:
    """A peer gets its best candidate's time; ctilec, that of its slower launch form."""
    out, inputs = make_tensors(task)
    want = pytorch.REFERENCES[task.case.kernel](out.shape, *inputs)
    result = Measurement()
    if task.library:
        calls: dict[str, Any]
        calls, last_variant = ours.launchers(task.library, task.case, out, inputs)
    else:
        calls = peer_candidates(task, out, inputs)
    for label, call in calls.items():
        try:
            tensors.poison(out)
            returned = call()
            tensors.check(returned if isinstance(returned, torch.Tensor) else out, want)
            result.candidates[label] = timing.microseconds(call, SEARCH_REPEATS)
        except Exception as error:
            result.errors[label] = describe(error)
    is_ours = task.tool.startswith(OURS)
    if result.candidates and not (is_ours and result.errors):
        # The choice is timed again, so that a search gains nothing from noise.
        choice = (max if is_ours else min)(result.candidates, key=result.candidates.__getitem__)
        result.microseconds = timing.microseconds(calls[choice], FINAL_REPEATS)
        result.choice = last_variant() if is_ours else choice
    return result


def perform(step: str, task: Task) -> tuple[Measurement, bool]:
    """Also says whether this process can go on, which it cannot after a fault on the device."""
    try:
        result = {"warm_up": warm_up, "measure": measure}[step](task)
    except Exception as error:
        result = Measurement(errors={step: describe(error)})
    try:
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
    except RuntimeError:
        return result, False
    return result, True


def machine() -> dict[str, str]:
    return {"gpu": torch.cuda.get_device_name(), "torch": str(torch.__version__)}
