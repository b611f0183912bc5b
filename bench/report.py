"""Writes the results as JSON, as Markdown tables and as a chart."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .results import OURS, PEERS, Row

COLUMNS = list(dict.fromkeys(PEERS.values()))
COLOURS = {OURS: "#0b6bcb", "PyTorch": "#ee8a5c", "Triton": "#8d99a6", "cuTile": "#8fbf4d"}
TITLES = {"round": "Round shapes", "ragged": "Ragged and packed", "sweep": "Untuned shapes"}
LONG_MICROSECONDS = 100


@dataclass
class Report:
    machine: dict[str, str]
    rows: list[Row]
    launch: dict[str, float] = field(default_factory=dict)

    def table(self, name: str) -> list[Row]:
        return [row for row in self.rows if row.table == name and row.tools]


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.1f}"


def ratio(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}x"


def markdown_table(header: list[str], rows: list[list[str]]) -> list[str]:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return [f"| {' | '.join(cells)} |" for cells in (header, rule, *rows)] + [""]


def summary(rows: list[Row]) -> list[str]:
    lines = []
    for peer in [*COLUMNS, None]:
        if speedups := {row.name: s for row in rows if (s := row.speedup(peer))}:
            mean = statistics.geometric_mean(speedups.values())
            worst = min(speedups, key=speedups.__getitem__)
            lines.append(
                f"- Against {peer or 'the best peer'}, on {len(speedups)} of {len(rows)} rows: "
                f"geometric mean {ratio(mean)}, worst {ratio(speedups[worst])} ({worst})."
            )
    return [*lines, ""]


def step_table(rows: list[Row]) -> list[str]:
    """How much slower each tool gets from n to n + 1."""
    by_name, lines = {row.name: row for row in rows}, []
    for row in rows:
        if (first := by_name.get(row.follows or "")) and (
            first.time(OURS) or 0
        ) > LONG_MICROSECONDS:
            pairs = [(row.time(column), first.time(column)) for column in (*COLUMNS, OURS)]
            lines.append([first.name, *(ratio(a / b if a and b else None) for a, b in pairs)])
    return markdown_table(["Time at n + 1, over time at n", *COLUMNS, OURS], lines) if lines else []


def markdown(report: Report) -> str:
    about = ", ".join(report.machine.values())
    lines = [f"{about}. Microseconds, median, L2 flushed, results checked.", ""]
    for name, title in TITLES.items():
        if rows := report.table(name):
            columns = [column for column in COLUMNS if any(row.time(column) for row in rows)]
            cells = [
                [
                    row.name,
                    *(number(row.time(column)) for column in columns),
                    number(row.time(OURS)) or "failed",
                    ratio(row.speedup()),
                ]
                for row in rows
            ]
            lines += markdown_table([title, *columns, OURS, "Against the best"], cells)
            lines += summary(rows) + step_table(rows)
    if report.launch:
        cells = [[label, f"{time:.2f}"] for label, time in report.launch.items()]
        lines += markdown_table(["One launch", "Host time"], cells)
    return "\n".join(lines)


def write_chart(report: Report, path: Path) -> None:
    """Each tool's speed as a share of the fastest, on the round and ragged tables."""
    tables = {name: rows for name in ("round", "ragged") if (rows := report.table(name))}
    if not tables:
        return
    from matplotlib import figure, rcParams  # Slow to import, so only when there is a chart.

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": OURS, "font.size": 9})
    chart = figure.Figure(figsize=(5.5 * len(tables), 5), layout="constrained")
    panels = chart.subplots(1, len(tables), squeeze=False)[0]
    for axes, (name, rows) in zip(panels, tables.items(), strict=True):
        fastest = [min(filter(None, map(row.time, COLOURS)), default=0) for row in rows]
        for slot, (column, colour) in enumerate(COLOURS.items()):
            times = [row.time(column) for row in rows]
            shares = [best / t if t else 0 for best, t in zip(fastest, times, strict=True)]
            places = [index + 0.2 * slot - 0.3 for index in range(len(rows))]
            bars = axes.barh(places, shares, 0.19, color=colour, label=column)
            labels = [f"{number(t)} µs" if t else "" for t in times]
            axes.bar_label(bars, labels, size=6, padding=2)
        axes.set_yticks(range(len(rows)), ["\n".join(row.name.split(" ", 1)) for row in rows])
        axes.set(title=TITLES[name], xlabel="speed, as a share of the fastest", xlim=(0, 1.12))
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    chart.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    chart.savefig(path, metadata={"Date": None})


def write_tables(report: Report, folder: Path) -> None:
    (folder / "results.json").write_text(json.dumps(asdict(report), indent=1) + "\n")
    (folder / "results.md").write_text(markdown(report))
