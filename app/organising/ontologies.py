"""Uploading, reading and deleting a group's ontology."""

from dataclasses import dataclass, replace

from app.domain.model.authority import Source
from app.domain.model.clock import utc_now
from app.domain.model.errors import InvalidRequest, NotFound
from app.domain.model.jobs import JobReport, JobStatus
from app.domain.model.ontology import ONTOLOGY_JOB, Ontology, StoredOntology
from app.domain.model.records import Episode, new_uuid
from app.domain.model.scope import Scope
from app.domain.model.vectors import EmbedderIdentity
from app.ingest.intake import Intake
from app.ingest.job_status import JobTracker
from app.organising.child_process import ChildProcesses
from app.organising.ontology_index import spell_out
from app.organising.ontology_jobs import OntologyJobs
from app.store.graph.groups import Groups
from app.store.records.episodes import episodes_step
from app.store.redis import aof_rewrite
from app.store.write import ontologies
from app.store.write.commit import Committer, Plan

MAX_ONTOLOGY_BYTES = 10 * 2**20
_PARSING_SECONDS = 120
# Up to this size the request does the work itself, and does not queue behind the group's episodes.
_SMALL_GROUP_ENTITIES = 1_000


@dataclass(frozen=True, slots=True)
class Application:
    """How far a change of ontology has come. A large group's work is a job."""

    done: bool
    job: JobReport | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Ontologies:
    groups: Groups
    committer: Committer
    embedder: EmbedderIdentity
    children: ChildProcesses
    work: OntologyJobs
    intake: Intake
    tracker: JobTracker

    async def get(self, scope: Scope) -> StoredOntology:
        graph = await self.groups.open(scope)
        stored = None if graph is None else await ontologies.load(graph)
        if stored is None or not stored.document:
            raise NotFound("This group has no ontology.")
        return stored

    async def put(self, scope: Scope, body: bytes, content_type: str) -> tuple[StoredOntology, Application]:
        ontology, document, media_type = await self._read(body, content_type)
        if ontology.links:
            scope.credential.actor.require_authority(
                Source.APPLICATION.rank, "Stating an ontology's relations"
            )
        (await self.groups.open_or_create(scope, self.embedder)).require_embedder(self.embedder)
        stored = StoredOntology(
            ontology=ontology, document=document, media_type=media_type, updated_at=utc_now()
        )
        application = await self._replace(scope, stored)
        return replace(stored, applied=application.done), application

    async def delete(self, scope: Scope) -> Application:
        """Deleting where there is none is no error."""
        graph = await self.groups.open(scope)
        if graph is None or not graph.state.ontology:
            return Application(done=True)
        nothing = StoredOntology(ontology=Ontology(), document="", media_type="", updated_at=utc_now())
        return await self._replace(scope, nothing)

    async def _read(self, body: bytes, content_type: str) -> tuple[Ontology, str, str]:
        if not body.strip():
            raise InvalidRequest("The body is empty. Send the ontology file itself as the body.")
        if content_type.startswith("multipart/"):
            raise InvalidRequest("Send the ontology file itself as the body, and not as a form upload.")
        try:
            return await self.children.call(  # type: ignore[no-any-return]
                "app.organising.rdf.reading:read_sealed", body, content_type, seconds=_PARSING_SECONDS
            )
        except TimeoutError:
            raise InvalidRequest(
                f"The ontology was not read within {_PARSING_SECONDS} s. Send less."
            ) from None

    async def _replace(self, scope: Scope, stored: StoredOntology) -> Application:
        async def planner(plan: Plan) -> int:
            ontologies.save(plan, await _with_episodes(plan, stored))
            return plan.graph.state.entity_count

        async with aof_rewrite.noted(self.groups.connection):
            entity_count = await self.committer.change(scope, planner)
        if entity_count <= _SMALL_GROUP_ENTITIES:
            await self.work.apply(scope, scope.credential.actor)
            return Application(done=True)
        (report,) = await self.tracker.follow(
            scope, [await self.intake.enqueue(scope, ONTOLOGY_JOB)], wait=True
        )
        return Application(report.job.status is JobStatus.DONE, report)


async def _with_episodes(plan: Plan, stored: StoredOntology) -> StoredOntology:
    """Plans its evidence episodes and retires the old ones, unless those spell out the same links."""
    old = await ontologies.load(plan.graph)
    kept, retired = (old.episode_uuids, old.retired_episode_uuids) if old else ((), ())
    same = old is not None and _spelled(old) == _spelled(stored)
    if not same or len(await ontologies.episode_headers(plan.graph, kept)) < len(kept):
        episodes = _episodes(plan, stored.ontology)
        plan.steps.append(episodes_step(episodes))
        kept, retired = tuple(episode.uuid for episode in episodes), (*retired, *kept)
    highest = await ontologies.highest_authority(plan.graph, retired)
    plan.draft.actor.require_authority(highest, "Taking back the facts of the group's ontology")
    return replace(stored, episode_uuids=kept, retired_episode_uuids=retired)


def _spelled(stored: StoredOntology) -> object:
    """With the names, which decide the entities that a link's fact joins."""
    return stored.ontology.concepts, stored.ontology.links


def _episodes(plan: Plan, ontology: Ontology) -> list[Episode]:
    return [
        Episode(
            uuid=new_uuid(),
            group_id=plan.draft.group_id,
            content=content,
            reference_time=plan.draft.now,
            created_at=plan.draft.now,
            name=ontology.title or "Ontology",
            source=Source.APPLICATION,
            source_description="The group's ontology",
            agent_id=plan.draft.actor.agent_id,
            user_id=plan.draft.actor.user_id,
        )
        for content in spell_out(ontology.links)[0]
    ]
