"""Which of the chains' facts an answer quotes, and which more a model is shown."""

from collections.abc import Iterable, Sequence

from app.answers.chains import Chain
from app.answers.question import Question, content_terms
from app.domain.model.records import Fact
from app.domain.rules.ordering import approved_facts_first

_MAX_SHOWN_FACTS = 20
_MAX_QUOTED_CHAINS = 5
# How far below the best a match may score and still be quoted.
_QUOTED_MARGIN = 0.07
# The same for what a model is shown. Small models are led astray by facts that are merely nearby.
_SHOWN_MARGIN = 0.2


def best_uuids(question: Question, chains: Sequence[Chain]) -> set[str]:
    """The best matches are never crowded out by rules, nor the rules by them."""
    quoted = [*_best(chains), *_beyond_the_question(question, chains), *_sequel(question, chains)]
    return {fact.uuid for fact in (*_facts_of(quoted), *_matching_rules(chains))}


def shown_facts(chains: Sequence[Chain], best: set[str]) -> list[Fact]:
    """The best and those that come close: approved first, then best first."""
    close = (chain for chain in chains if chain.gained and chain.score >= chains[0].score - _SHOWN_MARGIN)
    shown = best | {fact.uuid for fact in _facts_of(close)[:_MAX_SHOWN_FACTS]}
    return approved_facts_first(fact for fact in _facts_of(chains) if fact.uuid in shown)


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
    if not chains:
        return []
    top = chains[0].facts[0]
    repeats_the_question = content_terms(top.fact) <= question.terms
    if question.about is None and not repeats_the_question:
        return []
    asked = chains[0].covered - question.name_terms
    singles = (chain for chain in chains[1:] if len(chain.facts) == 1)
    of_the_same_subject = (chain for chain in singles if chain.facts[0].source_entity == top.source_entity)
    return [chain for chain in of_the_same_subject if asked and asked <= chain.covered][:2]


def _sequel(question: Question, chains: Sequence[Chain]) -> list[Chain]:
    """If the best chain leaves part of the question open, what memory says of the entity where it ends."""
    if not chains or len(chains[0].facts) == 1 or chains[0].covered == question.terms:
        return []
    best = chains[0].facts
    longer = (chain for chain in chains if chain.facts[:-1] == best)
    return [chain for chain in longer if chain.facts[-1].source_entity == best[-1].target_entity][:1]
