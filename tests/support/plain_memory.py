"""What the contract says memory holds, as plainly as it can be put. It shares no code with the product."""

from collections import Counter
from dataclasses import dataclass, field

SOURCES = ["observation", "user", "application", "approved_rule"]
NEVER = 9999


@dataclass(eq=False)
class PlainFact:
    text: str
    subject: str
    relation: str
    object: str
    year: int
    exclusive: bool
    approved: bool = False
    reviewed: bool = False
    evidence: dict = field(default_factory=dict)  # Sources by episode.
    ended_by: dict = field(default_factory=dict)  # Years by fact.
    uuid: str = ""

    @property
    def source(self):
        return max(self.evidence.values(), key=SOURCES.index)

    def takes_evidence_of(self, rank):
        """A higher authority does not raise a fact that a lower one has ended."""
        return rank <= self.authority or all(other.authority >= rank for other in self.ended_by)

    @property
    def authority(self):
        return 3 if self.approved else SOURCES.index(self.source) % 3

    @property
    def end(self):
        return min(self.ended_by.values(), default=NEVER)

    @property
    def statement(self):
        return self.text, self.subject, self.relation, self.object, self.year


class PlainMemory:
    def __init__(self):
        self.facts = []
        self.aliases = {}

    def write(self, stated, episode, source):
        stated.subject, stated.object = (
            self.aliases.get(name, name) for name in (stated.subject, stated.object)
        )
        rank = SOURCES.index(source)
        same = (known for known in reversed(self.facts) if known.statement == stated.statement)
        fact = next((known for known in same if known.takes_evidence_of(rank)), stated)
        lower = fact is not stated and rank < fact.authority
        fact.evidence[episode] = source
        if fact is stated:
            self.facts.append(fact)
        if not lower:
            fact.approved |= source == "approved_rule"
            self._settle(fact)
        return fact

    def merge(self, name, into):
        self.aliases = {
            alias: into if target == name else target for alias, target in self.aliases.items()
        } | {name: into}
        moved = [fact for fact in self.facts if name in (fact.subject, fact.object)]
        for fact in moved:
            fact.subject, fact.object = (into if end == name else end for end in (fact.subject, fact.object))
        for fact in moved:
            self._settle(fact)

    def delete_episode(self, episode, reopen):
        supported = [fact for fact in self.facts if episode in fact.evidence]
        unsupported = [fact for fact in supported if len(fact.evidence) == 1]
        for fact in set(supported).difference(unsupported):
            was_rule = fact.evidence.pop(episode) == "approved_rule"
            if was_rule and not fact.reviewed and "approved_rule" not in fact.evidence.values():
                fact.approved = False
        self.delete_facts(unsupported, reopen)

    def delete_facts(self, doomed, reopen):
        self.facts = [fact for fact in self.facts if fact not in doomed]
        self.aliases = {alias: name for alias, name in self.aliases.items() if name in self.names()}
        for fact in self.facts if reopen else ():
            if any(other in fact.ended_by for other in doomed):
                fact.ended_by = {other: year for other, year in fact.ended_by.items() if other not in doomed}
                self._end_at_next(fact)

    def names(self):
        return sorted({name for fact in self.facts for name in (fact.subject, fact.object)})

    def profile(self, name):
        touching = [fact for fact in self.facts if name in (fact.subject, fact.object)]
        return {
            "relation_count": len(touching),
            "distinct_neighbors": len(
                {end for fact in touching for end in (fact.subject, fact.object)} - {name}
            ),
            "distinct_episode_count": len({episode for fact in touching for episode in fact.evidence}),
            "relation_type_count": len({fact.relation for fact in touching}),
            "relation_histogram": dict(Counter(fact.relation for fact in touching)),
        }

    def _settle(self, fact):
        self._end_at_next(fact)
        for other in self._timeline(fact):
            self._try_to_end(other, fact)

    def _end_at_next(self, fact):
        for other in sorted(self._timeline(fact), key=lambda other: other.year):
            self._try_to_end(fact, other)

    def _timeline(self, fact):
        line = (fact.subject, fact.relation)
        return [o for o in self.facts if o is not fact and o.exclusive and (o.subject, o.relation) == line]

    def _try_to_end(self, fact, other):
        follows = other.year > fact.year and other.authority >= fact.authority
        overrules = (
            other.year == fact.year and other.authority > fact.authority and other.object != fact.object
        )
        if (follows or overrules) and other.year < fact.end:
            fact.ended_by[other] = other.year
