"""This commit observer keeps entities' names and written summaries from outliving what they came from."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence

from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import erasure, name_erasure, summaries
from app.domain.rules.name_erasure import UNNAMED, NameSupport, bracketed, episode_words, words_in
from app.store.records import entity_facts, episodes, facts
from app.store.write.commit import Plan

_FACTS_PER_PAGE = 200


class EntityUpkeep:
    async def before_commit(self, plan: Plan) -> None:
        withdrawn, stale = await asyncio.to_thread(
            lambda: (erasure.withdrawn_facts(plan.draft), summaries.outdated_entities(plan.draft))
        )
        bereft = await plan.compute(lambda _: {uuid for fact in withdrawn for uuid in fact.endpoint_uuids})
        await plan.load_entities(stale | bereft)
        await plan.compute(lambda draft: summaries.clear_written(draft, stale))
        if withdrawn and (supports := await asyncio.to_thread(_doubted_names, plan, withdrawn)):
            await _NameEraser(plan).erase(supports, {s for fact in withdrawn for s in fact.session_ids})

    async def after_commit(self, plan: Plan) -> None:
        pass


def _doubted_names(plan: Plan, withdrawn: Iterable[TrackedFact]) -> list[NameSupport]:
    """Return the entities that withdrawn text names, and that other text can have meant without naming."""
    draft = plan.draft
    removed = {uuid: episode_words(episode) for uuid, episode in draft.removed_episodes.items()}
    sources: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)
    for fact in withdrawn:
        said = {fact.text: words_in(fact.text), **{u: removed[u] for u in fact.episode_uuids if u in removed}}
        for uuid in fact.endpoint_uuids:
            sources[uuid] |= said
    supports = []
    for uuid, texts in sources.items():
        entity = draft.entities.current.get(uuid)
        if entity and not entity.ontology_valid and (entity.short_forms or "Person" in entity.labels):
            own = words_in(entity.name, *entity.short_forms)
            supports.append(NameSupport(entity, {word for words in texts.values() for word in own & words}))
    return [support for support in supports if support.lost_words]


class _NameEraser:
    def __init__(self, plan: Plan) -> None:
        self._graph, self._draft = plan.graph, plan.draft
        self._episode_words: dict[str, set[str]] = {}

    async def erase(self, supports: list[NameSupport], session_ids: set[str]) -> None:
        draft = self._draft
        await self._read_remaining_facts({support.entity.uuid: support for support in supports})
        supports = [support for support in supports if support.lost_words]
        for support in supports:
            name_erasure.drop_lost_spellings(draft, support)
        renamed = [s.entity.uuid for s in supports if s.remaining_name() != s.entity.name]
        draft.load_facts(await facts.tracked_touching(self._graph, renamed))
        name_erasure.rename_endpoints(draft, (draft.entities.current[uuid] for uuid in renamed))
        names = {lost: s.remaining_name() or UNNAMED for s in supports for lost in s.lost_spellings}
        if names and session_ids:
            await self._replace_borrowed(names, session_ids)

    async def _read_remaining_facts(self, supports: dict[str, NameSupport]) -> None:
        """Read until each name is found, which for a hub is nearly always on its first page."""
        drafted = self._draft.facts
        await self._read(list(drafted.current.values()), supports)
        doubted = [uuid for uuid, support in supports.items() if support.lost_words]
        counts = await entity_facts.counts(self._graph, doubted)
        small = (uuid for uuid, count in counts.items() if count <= _FACTS_PER_PAGE)
        stored = await facts.tracked_touching(self._graph, small)
        await self._read([fact for fact in stored if not drafted.knows(fact.uuid)], supports)
        for hub in (uuid for uuid, count in counts.items() if count > _FACTS_PER_PAGE):
            async for page in entity_facts.pages(self._graph, hub, _FACTS_PER_PAGE):
                await self._read([fact for fact in page if not drafted.knows(fact.uuid)], supports)
                if not supports[hub].lost_words:
                    break

    async def _read(self, found: Sequence[TrackedFact], supports: dict[str, NameSupport]) -> None:
        pairs = [(fact, supports[uuid]) for fact in found for uuid in fact.endpoint_uuids if uuid in supports]
        for fact, support in pairs:
            support.read_text(fact)
        pairs = [(fact, support) for fact, support in pairs if support.lost_words]
        await self._load_episodes(fact for fact, _ in pairs)
        for fact, support in pairs:
            support.read_episodes(fact, self._words_behind(fact))

    async def _replace_borrowed(self, names: dict[str, str], session_ids: set[str]) -> None:
        draft = self._draft
        found = await entity_facts.quoting(
            self._graph, session_ids, (text for name in names for text in bracketed(name))
        )
        draft.load_facts(found)
        remaining = [draft.fact(fact.uuid) for fact in found if fact.uuid in draft.facts.current]
        await self._load_episodes(remaining)
        for fact in remaining:
            name_erasure.replace_borrowed_names(
                draft, fact.uuid, set().union(*self._words_behind(fact)), names
            )

    async def _load_episodes(self, found: Iterable[TrackedFact]) -> None:
        wanted = {uuid for fact in found for uuid in fact.episode_uuids} - self._episode_words.keys()
        for episode in await episodes.by_uuid(self._graph, wanted):
            self._episode_words[episode.uuid] = episode_words(episode)

    def _words_behind(self, fact: TrackedFact) -> list[set[str]]:
        return [self._episode_words[uuid] for uuid in fact.episode_uuids if uuid in self._episode_words]
