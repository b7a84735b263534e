"""The parts that every feature builds on."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

from app.api.services import Services
from app.curation.conflicts import Conflicts
from app.curation.curator import Curator
from app.curation.eraser import Eraser
from app.curation.rivals import Rivals
from app.domain.model.jobs import EPISODE_JOB
from app.explore.listing import RecordReader
from app.extraction.builtin.extractor import BuiltinExtractor
from app.extraction.extractor import Extractor
from app.extraction.llm.extractor import llm_extractor
from app.ingest.episode_jobs import EpisodeJobs
from app.ingest.intake import Intake
from app.ingest.job_status import JobTracker
from app.ingest.runner import JobHandler
from app.portability.migrations import Migrations
from app.providers.embedder import Embedder
from app.providers.llm.model import LanguageModel
from app.providers.observed_embedder import ObservedEmbedder
from app.retrieval.retriever import Retriever
from app.search.index import SearchIndex
from app.search.tables import Tables
from app.settings.loading import Settings
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import Cursors
from app.store.keyspace.wakeups import Delivery
from app.store.redis.connection import Connection
from app.store.write.commit import Committer
from app.telemetry.metrics import Metrics
from app.wiring.models import open_embedder, open_model
from app.wiring.store import open_store

# A small group is migrated within the request that first meets it.
_MIGRATION_PATIENCE_SECONDS = 5.0


@dataclass(frozen=True, kw_only=True)
class Core:
    settings: Settings
    services: Services
    stack: AsyncExitStack  # Closed at shutdown.
    connection: Connection
    groups: Groups
    cursors: Cursors
    delivery: Delivery
    committer: Committer
    index: SearchIndex
    retriever: Retriever
    embedder: Embedder
    model: LanguageModel | None
    job_handlers: dict[str, JobHandler]


async def open_core(
    settings: Settings, services: Services, stack: AsyncExitStack, *, may_attach: bool
) -> Core:
    model = open_model(settings, services[Metrics])
    if model is not None:
        stack.push_async_callback(model.close)
    connection = await open_store(settings, stack, may_attach=may_attach)
    embedder = ObservedEmbedder(await open_embedder(settings), services[Metrics])
    stack.push_async_callback(embedder.close)
    migrations = Migrations(connection, _MIGRATION_PATIENCE_SECONDS)
    stack.push_async_callback(migrations.close)
    groups = Groups(connection, migrations.require)
    tables = Tables(settings.index_max_bytes, settings.index_idle_seconds, services[Metrics])
    index = SearchIndex(tables)
    services.add(migrations, tables)
    core = Core(
        settings=settings,
        services=services,
        stack=stack,
        connection=connection,
        groups=groups,
        cursors=Cursors(connection),
        delivery=Delivery(connection),
        committer=Committer(groups, embedder),
        index=index,
        retriever=Retriever(groups, index, embedder),
        embedder=embedder,
        model=model,
        job_handlers={},
    )
    _install_reading_and_writing(core)
    return core


def _install_reading_and_writing(core: Core) -> None:
    groups, committer = core.groups, core.committer
    extractor: Extractor = BuiltinExtractor()
    if core.model is not None:
        extractor = llm_extractor(core.settings.llm_mode, core.model, core.embedder, extractor)
    core.job_handlers[EPISODE_JOB] = episode_jobs = EpisodeJobs(
        committer, extractor, core.embedder, core.retriever
    )
    core.services.add(
        groups,
        core.retriever,
        episode_jobs,
        RecordReader(groups, core.cursors),
        Intake(groups, committer, core.delivery, core.embedder, core.settings.max_pending_jobs),
        JobTracker(groups, committer, core.delivery, core.cursors),
        Curator(committer, Rivals(core.index, core.embedder, core.retriever.calibration)),
        Conflicts(groups, committer, core.cursors),
        Eraser(groups, committer),
    )
