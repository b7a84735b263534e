"""The five graph tools."""

from app.explore.analysis import Analyst
from app.explore.batch_search import BatchSearch
from app.explore.evidence import Archivist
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
        Analyst(groups, walker, profiler),
        Archivist(groups),
    )
