"""The lines that an answer may draw on: facts, or the passages behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answers import selection
from app.answers.chains import ChainSearch
from app.answers.group_reader import GroupReader
from app.answers.quoting import episode_line, fact_line
from app.domain.model.records import Episode, Evidence, Fact
from app.domain.model.sessions import Citation, QueryType
from app.domain.rules.ordering import approved_facts_first, approved_first
from app.retrieval.matches import Claim, Hit
from app.store.records import episodes, facts
from app.text.excerpts import shortened
from app.text.sentences import sentence_spans

_MAX_PASSAGES = 8
_MAX_FACT_CHARS = 1_500
_PASSAGE_MARGIN_CHARS = 250
_NEIGHBOURING_FACTS = 25


@dataclass(frozen=True, slots=True)
class Ground:
    citation: Citation
    line: str
    fact: Fact  # For a passage, the fact that led to it.
    sources: tuple[str, ...]  # Deleting any of these must erase an answer that saw the line.
    among_best: bool  # Whether an answer without a model quotes it.
    is_standing: bool = False  # A rule that is there only because it is pinned or bound.


async def gather(search: ChainSearch, query_type: QueryType, searched: Sequence[Hit]) -> list[Ground]:
    """Return the grounds among and around the hits of a search: approved first, and then best first."""
    chains = await (search.all(searched) if query_type is QueryType.GRAPH else search.singles(searched))
    best = selection.best_uuids(search.question, chains)
    disputed = {uuid for hit in searched if hit.fact.uuid in best for uuid in hit.fact.conflicting_fact_uuids}
    guaranteed = {hit.fact.uuid for hit in searched if hit.match.claim is Claim.GUARANTEED}
    standing, best = guaranteed - best, best | guaranteed | disputed
    found = [*selection.shown_facts(chains, best), *(hit.fact for hit in searched if hit.fact.uuid in best)]
    kept = approved_facts_first({fact.uuid: fact for fact in found}.values())
    if query_type is QueryType.RAG:
        grounds = await _passages(search.reader, kept, best)
    else:
        grounds = [_fact_ground(search.reader, fact, fact.uuid in best) for fact in kept]
    return [replace(ground, is_standing=ground.fact.uuid in standing) for ground in grounds]


def _fact_ground(reader: GroupReader, fact: Fact, among_best: bool) -> Ground:
    shown = replace(fact, fact=shortened(fact.fact, _MAX_FACT_CHARS))
    return Ground(Citation("fact", fact.uuid), fact_line(shown, reader.now), fact, (fact.uuid,), among_best)


async def _passages(reader: GroupReader, found: Sequence[Fact], best: set[str]) -> list[Ground]:
    """The text around each fact in the episode that backs it best."""
    wanted = [fact for rank, fact in enumerate(found) if rank < _MAX_PASSAGES or fact.uuid in best]
    tracked = await reader.load(facts.tracked_by_uuid, [fact.uuid for fact in wanted])
    backing = {f.uuid: max(f.vouched_evidence, key=lambda item: _merit(reader, item)) for f in tracked}
    loaded = await reader.load(episodes.by_uuid, [item.episode_uuid for item in backing.values()])
    by_uuid = {episode.uuid: episode for episode in loaded}
    grounds = []
    shown: list[tuple[str, int, int]] = []
    for fact in sorted(wanted, key=lambda fact: fact.uuid not in best):
        evidence = backing.get(fact.uuid)
        if evidence is None or (episode := by_uuid.get(evidence.episode_uuid)) is None:
            continue
        if any(uuid == episode.uuid and a <= evidence.start and evidence.end <= b for uuid, a, b in shown):
            continue
        start, end = _around(episode.content, evidence)
        shown.append((episode.uuid, start, end))
        line = episode_line(episode, episode.content[start:end])
        sources = (episode.uuid, fact.uuid, *_neighbours(episode, fact))
        grounds.append(Ground(Citation("episode", episode.uuid), line, fact, sources, fact.uuid in best))
    return approved_first(grounds, lambda ground: ground.fact)


def _merit(reader: GroupReader, evidence: Evidence) -> tuple[object, ...]:
    return reader.wanted.admits_tags(evidence.tags), evidence.source.rank, evidence.reference_time


def _around(content: str, evidence: Evidence) -> tuple[int, int]:
    """The supporting passage, with the whole sentences that lie close to it."""
    start, end = evidence.start, min(evidence.end, evidence.start + _MAX_FACT_CHARS)
    low, high = start - _PASSAGE_MARGIN_CHARS, end + _PASSAGE_MARGIN_CHARS
    offset = max(0, low - _PASSAGE_MARGIN_CHARS)
    spans = [
        (offset + a, offset + b) for a, b in sentence_spans(content[offset : high + _PASSAGE_MARGIN_CHARS])
    ]
    near = [(a, b) for a, b in spans if low <= a and b <= high]
    return min([start, *(a for a, _ in near)]), max([end, *(b for _, b in near)])


def _neighbours(episode: Episode, fact: Fact) -> tuple[str, ...]:
    """The facts whose words the passage may hold too."""
    position = episode.fact_uuids.index(fact.uuid) if fact.uuid in episode.fact_uuids else 0
    return episode.fact_uuids[max(0, position - _NEIGHBOURING_FACTS) : position + _NEIGHBOURING_FACTS]
