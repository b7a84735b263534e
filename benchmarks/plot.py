"""Search latency against group size, as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.comparison import OURS, STOCK
from benchmarks.latency import Timing


def plot(timings: dict[int, dict[str, Timing]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), dpi=130, layout="constrained")
    axes = figure.add_subplot(
        xscale="log", yscale="log", xlabel="Facts in the group", ylabel="Search p50 (ms)"
    )
    for side, name, colour in ((OURS, "over HTTP", "#1f6feb"), (STOCK, "in process", "#bc4c00")):
        medians = [by_side[side].p50 for by_side in timings.values()]
        axes.plot(list(timings), medians, "o-", color=colour, label=f"{side}, {name}")
        for size, median in zip(timings, medians, strict=True):
            axes.annotate(
                f"{median:,.1f}", (size, median), xytext=(0, 7), textcoords="offset points", ha="center"
            )
    axes.set_xticks(list(timings), [f"{size:,}" for size in timings])
    axes.margins(0.08, 0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path)
