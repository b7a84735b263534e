"""`make bench` measures memory-sidecar beside stock Graphiti, and beside an earlier commit if asked."""

import asyncio
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import (
    changes,
    communities,
    graph_tools,
    ingestion,
    labelled_sets,
    links,
    ontologies,
    portability,
    questions,
    recall,
    signals,
)
from benchmarks.command import LARGE, options, running_service
from benchmarks.comparison import Comparison, Results, Scale, progress
from benchmarks.plot import plot
from benchmarks.scorecard import scorecard
from benchmarks.service import Service

_QUICK = Scale(sizes=(200, 1_000, 3_000), load_seconds=3)
# Our store overwrites freed memory, which stock Graphiti's must not pay for. These are glibc's defaults.
_USUAL_ALLOCATOR = "glibc.malloc.perturb=0:glibc.malloc.tcache_count=7"
_OTHERS: dict[str, Callable[[Service, Path], list[str]]] = {
    "recall": recall.run,
    "graph_tools": lambda service, _: graph_tools.run(service, LARGE),
    "communities": lambda service, _: communities.run(service, LARGE),
    "portability": lambda service, _: portability.run(service, LARGE),
    "small_groups": lambda service, _: ingestion.small_groups(service),
    "changes": changes.run,
    "labelled_sets": labelled_sets.run,
    "links": links.run,
    "questions": questions.run,
    "signals": signals.run,
    "ontologies": ontologies.run,  # It changes the largest group, so name it last.
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--baseline", metavar="COMMIT", help="also run this commit of the project")
    parser.add_argument("--plot", type=Path, default=Path("docs/images/latency.png"))
    parser.add_argument("--quick", action="store_true", help="small sizes, only to see that it runs")
    parser.add_argument(
        "--also", nargs="*", choices=_OTHERS, default=[], help="run these on the same service"
    )
    arguments = parser.parse_args()
    results = Results(_QUICK if arguments.quick else Scale())
    with TemporaryDirectory() as scratch, running_service(arguments.keep) as service:
        baseline = None
        if arguments.baseline is not None:
            source = subprocess.check_output(["git", "archive", arguments.baseline])
            subprocess.run(["tar", "-x", "-C", scratch], input=source, check=True)
            baseline = Service(service.data_dir.parent / "baseline", project=Path(scratch))
        stock = Service(service.data_dir.parent / "stock")
        stock.variables["GLIBC_TUNABLES"] = _USUAL_ALLOCATOR
        with stock:
            asyncio.run(Comparison(service, stock, baseline, results).run())
        print("\n".join(scorecard(results)), flush=True)
        if not arguments.quick:
            plot(results.searches, arguments.plot)
        for name in arguments.also:
            progress(name)
            print(f"\n## {name}\n", *_OTHERS[name](service, arguments.data), sep="\n", flush=True)


main()
