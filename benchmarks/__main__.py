"""`make bench`: memory-sidecar beside stock Graphiti. It takes about 40 minutes on two cores."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    communities,
    graph_tools,
    ingestion,
    links,
    ontologies,
    portability,
    questions,
    signals,
)
from benchmarks.command import LARGE, options, running_service
from benchmarks.comparison import Scale, compare, progress
from benchmarks.plot import plot
from benchmarks.scorecard import scorecard
from benchmarks.service import Service

_QUICK = Scale(sizes=(200, 1_000, 3_000), small_groups=20, load_seconds=3)
_OTHERS: dict[str, Callable[[Service, Path], list[str]]] = {
    "graph_tools": lambda service, _: graph_tools.run(service, LARGE),
    "communities": lambda service, _: communities.run(service, LARGE),
    "portability": lambda service, _: portability.run(service, LARGE),
    "links": links.run,
    "questions": questions.run,
    "signals": signals.run,
    "ontologies": ontologies.run,  # It changes the largest group, so name it last.
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--plot", type=Path, default=Path("docs/images/latency.png"))
    parser.add_argument("--quick", action="store_true", help="small sizes, only to see that it runs")
    parser.add_argument(
        "--also", nargs="*", choices=_OTHERS, default=[], help="run these on the same service"
    )
    arguments = parser.parse_args()
    scale = _QUICK if arguments.quick else Scale()
    progress(f"{scale.small_groups:,} small groups")
    with running_service(None) as service:
        ours = ingestion.megabytes_per_small_group(service, scale.small_groups)
        stock = asyncio.run(ingestion.megabytes_per_empty_stock_group(service))
    with running_service(arguments.keep) as service:
        results = asyncio.run(compare(service, arguments.data, scale))
        results.megabytes_per_group, results.stock_megabytes_per_group = ours, stock
        print("\n".join(scorecard(results)))
        if not arguments.quick:
            plot(results.timings, arguments.plot)
        for name in arguments.also:
            print(f"\n## {name}\n", *_OTHERS[name](service, arguments.data), sep="\n")


main()
