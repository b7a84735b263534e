"""`make bench`: memory-sidecar beside stock Graphiti. It takes about half an hour on two cores."""

import asyncio
from pathlib import Path

from benchmarks import ingestion, latency
from benchmarks.command import options, running_service
from benchmarks.comparison import Scale, compare, progress
from benchmarks.scorecard import scorecard

_QUICK = Scale(sizes=(200, 1_000, 3_000), small_groups=20, load_seconds=3)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--plot", type=Path, default=Path("docs/images/latency.png"))
    parser.add_argument("--quick", action="store_true", help="small sizes, only to see that it runs")
    arguments = parser.parse_args()
    scale = _QUICK if arguments.quick else Scale()
    with running_service(arguments.keep) as service:
        results = asyncio.run(compare(service, arguments.data, scale))
    progress(f"{scale.small_groups:,} small groups")
    with running_service(None) as service:
        results.megabytes_per_group = ingestion.megabytes_per_small_group(service, scale.small_groups)
        results.stock_megabytes_per_group = asyncio.run(ingestion.megabytes_per_empty_stock_group(service))
    print("\n".join(scorecard(results)))
    if not arguments.quick:
        latency.plot(results.timings, arguments.plot)


main()
