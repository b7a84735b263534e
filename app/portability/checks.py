"""What can be told of an imported record by itself: its faults, and the authority and users it claims."""

from collections.abc import Iterable, Iterator

from app.domain.export_format import (
    CommunityEntry,
    EntityEntry,
    Entry,
    EpisodeEntry,
    FactEntry,
    Header,
    JobEntry,
    OntologyEntry,
    TagEntry,
)
from app.domain.model.authority import Source, authority_of
from app.domain.model.jobs import EPISODE_JOB, JobStatus
from app.domain.model.ontology import Ontology
from app.domain.model.policy import MAX_FACTS, MAX_RETENTION_DAYS
from app.domain.model.records import ExternalRef
from app.store.graph.schema import FIRST_SEQ
from app.text.names import tag_name

_MAX_ID_CHARS = 512
# Lists and exports step through every number below a group's counters.
_MAX_SEQ = 10**8
_MAX_POSITION = 2**53
_MAX_ATTEMPTS = 10**9


def header_faults(header: Header) -> Iterator[str]:
    for name in ("next_job_seq", "next_entity_seq", "next_fact_seq"):
        if not FIRST_SEQ <= getattr(header, name) <= _MAX_SEQ:
            yield f"`{name}` is not between {FIRST_SEQ} and {_MAX_SEQ}"
    policy = header.policy
    if not 0 <= (policy.max_facts or 0) <= MAX_FACTS:
        yield "the policy's `max_facts` is out of range"
    if policy.retention_days is not None and not 0 < policy.retention_days <= MAX_RETENTION_DAYS:
        yield "the policy's `retention_days` is out of range"


def faults(entry: Entry) -> Iterator[str]:
    if not isinstance(entry, OntologyEntry):
        yield from _uuid_faults(entry.record.uuid)
    match entry:
        case TagEntry():
            yield from _tag_faults((entry.record.name,))
        case CommunityEntry(record=community):
            if len(set(community.member_uuids)) < len(community.member_uuids):
                yield "`member_uuids` must be distinct"
        case EpisodeEntry():
            yield from _tag_faults(entry.record.tags)
            yield from _position_faults("next_place", entry.next_place)
        case JobEntry():
            yield from _job_faults(entry)
        case EntityEntry():
            yield from _tag_faults(entry.record.tags)
        case FactEntry():
            yield from _fact_faults(entry)
        case OntologyEntry():
            yield from _ontology_faults(entry.record.ontology)


def _ontology_faults(ontology: Ontology) -> Iterator[str]:
    positions = [position for concept in ontology.concepts for position in concept.classes]
    positions += [endpoint for link in ontology.links for endpoint in (link.subject, link.object)]
    if not all(0 <= position < len(ontology.concepts) for position in positions):
        yield "the ontology refers to a concept that it lacks"


def _uuid_faults(value: str) -> Iterator[str]:
    """An index ignores padding and misses the empty string."""
    if not 0 < len(value) <= _MAX_ID_CHARS or value != value.strip() or not value.isprintable():
        yield f"`uuid` is not 1 to {_MAX_ID_CHARS} printable characters without padding"


def _tag_faults(tags: tuple[str, ...]) -> Iterator[str]:
    if len(set(tags)) < len(tags) or any(not tag or tag_name(tag) != tag for tag in tags):
        yield "`tags` must be distinct, trimmed and in lower case"


def _position_faults(name: str, position: int | None) -> Iterator[str]:
    if not 0 <= (position or 0) < _MAX_POSITION:
        yield f"`{name}` is out of range"


def _confidence_faults(confidence: float) -> Iterator[str]:
    if not 0 <= confidence <= 1:
        yield "`confidence` is not between 0 and 1"


def _ref_faults(refs: Iterable[ExternalRef]) -> Iterator[str]:
    if not all(ref.system and ref.id for ref in refs):
        yield "an external ref needs its `system` and `id`"


def _job_faults(entry: JobEntry) -> Iterator[str]:
    job = entry.record
    if (entry.order is None) is not (job.status is JobStatus.DONE):
        yield "a job has an `order` until it is done, and none after"
    if (job.kind == EPISODE_JOB) is (job.episode_uuid is None):
        yield "a job has an `episode_uuid` if, and only if, its kind is `episode`"
    if not 0 <= job.attempts <= _MAX_ATTEMPTS:
        yield "`attempts` is out of range"
    for fact in entry.order.external_facts if entry.order else ():
        if any(text is not None and not text.strip() for text in (fact.content, fact.subject, fact.object)):
            yield "an external fact has a blank `content`, `subject` or `object`"
        yield from _confidence_faults(fact.confidence)
        yield from _ref_faults(fact.external_refs)


def _fact_faults(entry: FactEntry) -> Iterator[str]:
    fact = entry.record
    if not fact.relation.strip():
        yield "`relation` is blank"
    if not fact.evidence or not fact.history:
        yield "a fact needs `evidence` and `history`"
    for evidence in fact.evidence:
        yield from _confidence_faults(evidence.confidence)
        yield from _tag_faults(evidence.tags)
    if fact.uuid in fact.rival_uuids or len(set(fact.rival_uuids)) < len(fact.disputes):
        yield "`disputes` must name other facts, each once"
    yield from _ref_faults(fact.external_refs)
    yield from _position_faults("place", fact.place)


def asserted_rank(entry: Entry) -> int:
    """The highest authority that the record claims now, claimed once, or will claim when its job runs."""
    match entry:
        case EpisodeEntry():
            return entry.record.source.rank
        case JobEntry(order=order) if order is not None:
            stated = (fact.source for fact in order.external_facts if fact.source)
            return max(source.rank for source in (entry.record.highest_source, *stated))
        case FactEntry(record=fact):
            return max(fact.source.rank, authority_of(fact.source, fact.was_ever_approved))
        case OntologyEntry() if entry.record.ontology.links:
            return Source.APPLICATION.rank
    return Source.OBSERVATION.rank


def named_users(entry: Entry) -> set[str | None]:
    match entry:
        case EpisodeEntry():
            return {entry.record.user_id}
        case JobEntry(order=order) if order is not None:
            return {order.actor.user_id}
        case FactEntry():
            return {version.user_id for version in entry.record.history}
    return set()
