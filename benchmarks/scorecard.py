"""This module writes the comparison's results as the tables that docs/benchmarks.md carries."""

from collections.abc import Callable, Mapping

from benchmarks.comparison import BASELINE, OURS, PLAIN, STOCK, Results
from benchmarks.load import CLIENTS
from benchmarks.report import table


def scorecard(results: Results) -> list[str]:
    plain = results.calls[PLAIN].p50
    calls = (
        [name, f"{timing.p50:.1f} ms", f"{timing.p50 / plain:.2f}"] for name, timing in results.calls.items()
    )
    return [
        *table(["Measure", OURS, STOCK, BASELINE], _beside_others(results)),
        "",
        *table(["Call", "Median", "Against a plain search"], calls),
        "",
        *table(["Measure", "Result"], _of_our_own(results)),
    ]


def _beside_others(results: Results) -> list[list[str]]:
    def row(label: str, values: Mapping[str, float], shown: Callable[[float], str]) -> list[str]:
        def cell(name: str) -> str:
            return (
                f"{shown(values[name])}, {values[name] / values[OURS]:.3g} times ours"
                if name in values
                else ""
            )

        return [label, shown(values[OURS]), cell(STOCK), cell(BASELINE)]

    largest = results.searches[results.scale.sizes[-1]]
    errors = sum(throughput.errors for throughput in results.throughput.values())
    return [
        *(
            row(
                f"Search median at {size:,} facts",
                {n: t.p50 for n, t in timings.items()},
                "{:,.1f} ms".format,
            )
            for size, timings in results.searches.items()
        ),
        row(
            "Its 95th percentile", {name: timing.p95 for name, timing in largest.items()}, "{:,.1f} ms".format
        ),
        row(
            f"Searches a second from {CLIENTS} clients, with {errors} errors",
            {name: throughput.per_second for name, throughput in results.throughput.items()},
            "{:.0f}".format,
        ),
        row("From a restart to the first right search", results.restart_seconds, "{:.1f} s".format),
        row("The store's memory", results.store_megabytes, "{:,.0f} MB".format),
    ]


def _of_our_own(results: Results) -> list[list[str]]:
    first, warm = results.evicted_and_warm_ms
    rows = [
        ["The index's memory for each fact, with the entities", f"{results.index_bytes_per_fact:.0f} bytes"],
        [
            "First search of an evicted group of 2,000 facts",
            f"{first:.0f} ms, {first / warm:.1f} times a warm one",
        ],
        *([f"The same top 10 {name}", f"{same} of {of}"] for name, (same, of) in results.same_lists.items()),
    ]
    if (rates := results.ingest) is not None:
        share = f"{rates.overall / rates.embedder:.0%} of the embedder's {rates.embedder:.0f}"
        rows.append(["Verbatim bulk ingest", f"{rates.overall:.0f} facts a second, {share}"])
        rows.append(["Its last tenth against its first", f"{rates.last_tenth / rates.first_tenth:.0%}"])
    return rows
