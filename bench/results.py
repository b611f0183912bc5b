"""What passes between the benchmark's processes, and goes into its report."""

from dataclasses import dataclass, field
from pathlib import Path

from .cases import Case

OURS = "ctilec"
PEERS = {"eager": "PyTorch", "compile": "PyTorch", "triton": "Triton", "cutile": "cuTile"}


@dataclass(frozen=True)
class Task:
    case: Case
    tool: str  # a key of PEERS, or OURS followed by any experiment
    library: Path | None = None


@dataclass
class Measurement:
    microseconds: float | None = None  # None if nothing ran and gave the right result
    choice: str = ""  # the best candidate, or the variant that ran
    candidates: dict[str, float] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)


@dataclass
class Row:
    table: str
    name: str
    follows: str | None
    tools: dict[str, Measurement] = field(default_factory=dict)

    def time(self, column: str) -> float | None:
        """A column is a tool, or a value of PEERS, which takes the better of its tools."""
        times = [m.microseconds for t, m in self.tools.items() if column in (t, PEERS.get(t))]
        return min(filter(None, times), default=None)

    def best_peer(self) -> float | None:
        return min(filter(None, map(self.time, PEERS)), default=None)

    def speedup(self, peer: str | None = None, tool: str = OURS) -> float | None:
        theirs, ours = self.time(peer) if peer else self.best_peer(), self.time(tool)
        return theirs / ours if theirs and ours else None
