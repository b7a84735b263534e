"""The comparison's results as the tables that docs/benchmarks.md carries."""

from benchmarks import recall
from benchmarks.comparison import Results
from benchmarks.load import CLIENTS
from benchmarks.locomo import mean_recall
from benchmarks.report import table

type _Row = tuple[str, str, str, str, bool]

_RECALL_TARGETS = {"turns": ("raw turns", 0.80), "observations": ("observations as external facts", 0.66)}


def scorecard(results: Results) -> list[str]:
    rows = [*_recall_rows(results), *_speed_rows(results), *_capacity_rows(results)]
    outcomes = {
        f"{form.capitalize()}{side}": found
        for form, pair in results.recall.items()
        for side, found in zip(("", ", stock"), pair, strict=True)
    }
    lengths = " and ".join(
        f"{length:.0f} characters on {form}" for form, length in results.fact_length.items()
    )
    return [
        *table(
            ["Measure", "Stock Graphiti", "memory-sidecar", "Target", "Met"],
            ([*cells, "yes" if met else "**no**"] for *cells, met in rows),
        ),
        "",
        *recall.breakdown(outcomes),
        "",
        f"The returned facts have a mean length of {lengths}.",
        "",
        *table(["Under load", "Stock Graphiti", "memory-sidecar"], _load_rows(results)),
    ]


def _recall_rows(results: Results) -> list[_Row]:
    rows = []
    for form, (label, target) in _RECALL_TARGETS.items():
        ours, stock = map(mean_recall, results.recall[form])
        rows.append(
            (
                f"LoCoMo evidence recall@10, {label}",
                f"{stock:.3f}",
                f"{ours:.3f}",
                f"{target:.2f}",
                ours >= target,
            )
        )
    return rows


def _speed_rows(results: Results) -> list[_Row]:
    _, medium, large = results.scale.sizes
    rows = []
    for size, factor in ((medium, 10), (large, 100)):
        ours, stock = results.timings[size]
        faster = stock.p50 / ours.p50
        shown = f"{ours.p50:.1f} ms, {faster:.1f} times faster"
        rows.append(
            (
                f"Search p50 at {size:,} facts",
                f"{stock.p50:,.0f} ms",
                shown,
                f"{factor} times faster",
                faster >= factor,
            )
        )
    growth = [
        big.p50 / small.p50
        for big, small in zip(results.timings[large], results.timings[medium], strict=True)
    ]
    tails = [timing.p95 / timing.p50 for timing in results.timings[large]]
    for label, (own, theirs), limit in (
        (f"p50 at {large:,} against {medium:,} facts", growth, 2),
        (f"p95 against p50, at {large:,}", tails, 3),
    ):
        rows.append((label, f"{theirs:.1f} times", f"{own:.1f} times", f"at most {limit}", own <= limit))
    found = results.vector_recall
    rows.append(
        (
            f"Vector top 10 against an exact scan, at {large:,}",
            "it scans",
            f"{found:.3f}",
            "0.98",
            found >= 0.98,
        )
    )
    return rows


def _capacity_rows(results: Results) -> list[_Row]:
    large = results.scale.sizes[-1]
    rates, megabytes = results.ingest[large], results.megabytes_per_group
    share, kept = rates.overall / rates.embedder, rates.last_tenth / rates.first_tenth
    return [
        (
            f"Verbatim bulk ingest of {large:,} facts, against the embedder's batch rate",
            "",
            f"{rates.overall:.0f} against {rates.embedder:.0f} a second, {share:.0%}",
            "at least 25%",
            share >= 0.25,
        ),
        (
            "Its last tenth against its first",
            "",
            f"{rates.last_tenth:.0f} against {rates.first_tenth:.0f} a second, {kept:.0%}",
            "at least 50%",
            kept >= 0.5,
        ),
        (
            f"Database memory for each of {results.scale.small_groups:,} groups of 20 facts",
            f"{results.stock_megabytes_per_group:.2f} MB when empty",
            f"{megabytes:.2f} MB",
            "at most 1.4 MB",
            megabytes <= 1.4,
        ),
    ]


def _load_rows(results: Results) -> list[list[str]]:
    medium, (ours, stock) = results.scale.sizes[1], results.throughput
    alone, beside = results.timings[medium][0], results.beside_bulk_load
    run = f"{CLIENTS} clients for {results.scale.load_seconds:.0f} s on {medium:,} facts"
    rows = [
        [f"Searches a second, {run}", f"{stock.per_second:.1f}", f"{ours.per_second:.1f}"],
        ["Errors", str(stock.errors), str(ours.errors)],
        [
            "MB of service and database, after each sixth",
            "",
            ", ".join(f"{mb:.0f}" for mb in results.megabytes_under_load),
        ],
    ]
    for label, timing in (("alone", alone), ("while another group bulk-loads", beside)):
        if timing is not None:
            rows.append(
                [f"A quiet group's p50 and p95, {label}", "", f"{timing.p50:.1f} and {timing.p95:.1f} ms"]
            )
    return rows
