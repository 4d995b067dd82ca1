"""Plots of recall against speed."""

from pathlib import Path

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compare import frontier
from report import grouped, label
from results import Result

RECALL_TICKS = (0.1, 0.5, 0.8, 0.9, 0.95, 0.99, 0.999)
TOP_RECALL = 0.9995  # the axis stretches towards 1 without end, so higher recall is drawn here
PALETTE = colormaps["tab20"]


def draw(rows: list[Result], folder: Path) -> None:
    """Writes SUITE-DATASET.svg for each comparison, with a panel for each k."""
    compared = [r for r in rows if r.qps and r.suite != "targets"]
    for (suite, dataset), results in grouped(compared, lambda r: (r.suite, r.dataset)).items():
        panels = grouped(results, lambda r: r.k)
        names = sorted(grouped(results, label))
        figure = Figure(figsize=(3 + 5.5 * len(panels), 5), layout="constrained")
        for i, (k, at_k) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(1, len(panels), i, title=f"{suite} on {dataset}, k = {k}")
            _panel(axes, at_k, names)
            axes.set_xlabel(f"recall@{k}")
        lines = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
        figure.legend(handles=list(lines.values()), loc="outside right upper", fontsize="small")
        figure.savefig(folder / f"{suite}-{dataset}.svg", metadata={"Date": None})


def _panel(axes: Axes, results: list[Result], names: list[str]) -> None:
    for name, sweep in grouped(results, label).items():
        points = frontier(sweep)
        ours = name.startswith("searchd")
        axes.plot(
            [min(max(recall, 0.01), TOP_RECALL) for recall, _ in points],
            [qps for _, qps in points],
            "o-" if ours else "x--",
            color=PALETTE(names.index(name) % PALETTE.N),
            linewidth=2.5 if ours else 1.2,
            label=name,
        )
    axes.set(xscale="logit", yscale="log", ylabel="queries per second")
    limits = axes.get_xlim()
    axes.set_xticks(RECALL_TICKS, [str(tick) for tick in RECALL_TICKS])
    axes.set_xticks([], minor=True)
    axes.set_xlim(limits)
    axes.grid(alpha=0.3)
