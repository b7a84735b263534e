"""The five graph tools."""

from app.explore.analysis import SubgraphAnalyzer
from app.explore.batch_search import BatchSearch
from app.explore.evidence import EvidenceReader
from app.explore.expansion import Expander
from app.explore.profiles import Profiler
from app.explore.structure import Ranker
from app.explore.walker import Walker
from app.wiring.core import Core


def install(core: Core) -> None:
    groups, profiler, walker = core.groups, Profiler(), Walker()
    core.services.add(
        BatchSearch(groups, core.retriever, profiler),
        Expander(groups, core.cursors, walker),
        Ranker(groups, profiler),
        SubgraphAnalyzer(groups, walker, profiler),
        EvidenceReader(groups),
    )
