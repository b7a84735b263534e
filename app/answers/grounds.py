"""What an answer of each type may draw on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from app.answers.chains import Chain, ChainSearch
from app.answers.question import Question, Reading, content_terms
from app.answers.quoting import episode_line, fact_line, shortened
from app.domain.ordering import approved_facts_first, approved_first
from app.domain.records import Episode, Evidence, Fact
from app.domain.turns import Citation, QueryType
from app.extraction.sentences import sentence_spans
from app.store import episodes, facts

_MAX_GROUNDS = 20
_MAX_PASSAGES = 8
_MAX_QUOTED_CHAINS = 5
_MAX_QUOTED_RULES = 5
# How far below the best a match may score and still be quoted.
_QUOTED_MARGIN = 0.07
# The same for what a model is shown. Small models are led astray by facts that are merely nearby.
_SHOWN_MARGIN = 0.2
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


async def gather(search: ChainSearch, query_type: QueryType) -> list[Ground]:
    """Approved first, then best first."""
    chains = await (search.all() if query_type is QueryType.GRAPH else search.singles())
    found = approved_facts_first(_facts_of(chains))
    # The best are never crowded out by rules, nor the rules by them.
    quoted = [
        *_best(chains),
        *_beyond_the_question(search.question, chains),
        *_sequel(search.question, chains),
    ]
    best = {fact.uuid for fact in _facts_of(quoted)}
    best.update(fact.uuid for fact in _matching_rules(chains)[:_MAX_QUOTED_RULES])
    close = (chain for chain in chains if chain.gained and chain.score >= chains[0].score - _SHOWN_MARGIN)
    spare = {fact.uuid for fact in _facts_of(close)[:_MAX_GROUNDS]}
    kept = [fact for fact in found if fact.uuid in best or fact.uuid in spare]
    if query_type is QueryType.RAG:
        return await _passages(search.reading, kept, best)
    return [_fact_ground(search.reading, fact, fact.uuid in best) for fact in kept]


def _facts_of(chains: Iterable[Chain]) -> list[Fact]:
    return list({fact.uuid: fact for chain in chains for fact in chain.facts}.values())


def _matching_rules(chains: Sequence[Chain]) -> list[Fact]:
    """A rule that a chain merely passed by is no match."""
    return [chain.facts[0] for chain in chains if len(chain.facts) == 1 and chain.facts[0].approved]


def _best(chains: Sequence[Chain]) -> list[Chain]:
    """The top chain, and its near equals: a question may have several answers."""
    chosen: list[Chain] = []
    for chain in chains:
        if len(chosen) == _MAX_QUOTED_CHAINS or chain.score < chains[0].score - _QUOTED_MARGIN:
            break
        alike = chain.covered >= chains[0].covered and len(chain.facts) <= len(chains[0].facts)
        if alike:
            chosen.append(chain)
    return chosen


def _beyond_the_question(question: Question, chains: Sequence[Chain]) -> list[Chain]:
    """The best match of a follow-up is often the last answer, and any may merely repeat the question."""
    if not chains or (
        question.about is None and not content_terms(chains[0].facts[0].fact) <= question.terms
    ):
        return []
    asked = chains[0].covered - question.name_terms
    singles = (chain for chain in chains[1:] if len(chain.facts) == 1)
    subject = chains[0].facts[0].source_entity
    return [c for c in singles if asked and asked <= c.covered and c.facts[0].source_entity == subject][:2]


def _sequel(question: Question, chains: Sequence[Chain]) -> list[Chain]:
    """If the best chain leaves part of the question open, what memory says of the entity where it ends."""
    if not chains or len(chains[0].facts) == 1 or chains[0].covered == question.terms:
        return []
    best = chains[0].facts
    longer = (chain for chain in chains if chain.facts[:-1] == best)
    return [chain for chain in longer if chain.facts[-1].source_entity == best[-1].target_entity][:1]


def _fact_ground(reading: Reading, fact: Fact, among_best: bool) -> Ground:
    shown = replace(fact, fact=shortened(fact.fact, _MAX_FACT_CHARS))
    return Ground(Citation("fact", fact.uuid), fact_line(shown, reading.now), fact, (fact.uuid,), among_best)


async def _passages(reading: Reading, found: Sequence[Fact], best: set[str]) -> list[Ground]:
    """The text around each fact in the episode that backs it best."""
    wanted = [fact for rank, fact in enumerate(found) if rank < _MAX_PASSAGES or fact.uuid in best]
    tracked = await facts.tracked_by_uuid(reading.graph, (fact.uuid for fact in wanted))
    backing = {fact.uuid: max(fact.evidence, key=lambda item: _merit(reading, item)) for fact in tracked}
    loaded = await episodes.by_uuid(reading.graph, (item.episode_uuid for item in backing.values()))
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


def _merit(reading: Reading, evidence: Evidence) -> tuple[object, ...]:
    return reading.wanted.admits_tags(evidence.tags), evidence.source.rank, evidence.reference_time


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
