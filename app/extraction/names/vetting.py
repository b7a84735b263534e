"""Every proposal passes these checks on its names, whichever extractor made it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from app.domain.model.proposal import Proposal, ProposedEntity, ProposedFact
from app.domain.model.vocabulary import Vocabulary
from app.extraction.names.codes import is_service_name
from app.extraction.names.foreign import FUNCTION_WORDS
from app.extraction.names.labels import label_by_spelling, likely_label
from app.extraction.names.secrets import Secret, find_secrets, without_secrets
from app.extraction.names.short_forms import short_forms
from app.extraction.names.wordlists import NAME_PARTICLES, TIME_ZONES
from app.text.lexicon import FIXED_TAGS
from app.text.names import DEFAULT_RELATION, name_key

_CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d)?")
_WORD = re.compile(r"[^\W_]{3,}")
_VALUE_LABELS = ("Date", "Quantity")


def with_tidy_names(proposal: Proposal, vocabulary: Vocabulary) -> Proposal:
    """Trim and label the names that a model or a record gave, and let them join their variants."""

    @cache
    def tidy(entity: ProposedEntity) -> ProposedEntity:
        is_value = any(label in _VALUE_LABELS for label in entity.labels)
        if entity.may_vary or is_value or name_key(entity.name) in vocabulary.names:
            return entity
        name = _trimmed(entity.name)
        label = next(iter(entity.labels), None) or label_by_spelling(name) or likely_label(name)
        return replace(
            entity,
            name=name,
            labels=entity.labels or ((label,) if label else ()),
            short_forms=entity.short_forms or (short_forms(name, label) if label else ()),
            may_vary=True,
        )

    facts = (replace(fact, subject=tidy(fact.subject), object=tidy(fact.object)) for fact in proposal.facts)
    return replace(proposal, facts=tuple(facts))


def _trimmed(name: str) -> str:
    """Drop a time and function words before a name. "The Hague" and "de Gaulle" keep theirs."""
    parts = name.split()
    start = 0
    while start < len(parts) - 1 and _is_lead_in(parts, start):
        start += 1
    is_name_left = start > 0 and (parts[start][0].isupper() or is_service_name(parts[start]))
    return " ".join(parts[start:]) if is_name_left else name


def _is_lead_in(parts: list[str], index: int) -> bool:
    word = parts[index]
    if _CLOCK.fullmatch(word) or (index > 0 and word.lower() in TIME_ZONES):
        return True
    if index == 0 and word.istitle():  # "Für den …"
        return word.lower() in FUNCTION_WORDS and parts[1] in FUNCTION_WORDS
    is_article_or_preposition = FIXED_TAGS.get(word) == "IN" or word in ("the", "a", "an")
    return (word in FUNCTION_WORDS or is_article_or_preposition) and (index > 0 or word not in NAME_PARTICLES)


def without_secret_names(proposal: Proposal, content: str) -> Proposal:
    """Tie a fact about a password or key to its other endpoint alone. The fact's text stays as it is."""
    secrets = find_secrets(content)
    if not secrets:
        return proposal
    is_secret = _secret_test(content, secrets)
    clean = {fact.text for fact in proposal.facts if not any(map(is_secret, _names(fact)))}
    facts = []
    for fact in proposal.facts:
        if any(map(is_secret, _names(fact))):
            if fact.text in clean:
                continue
            kept = [endpoint for endpoint in (fact.subject, fact.object) if not is_secret(endpoint.name)]
            kept = kept or [ProposedEntity(secrets[0].kind)]
            relation = DEFAULT_RELATION if is_secret(fact.relation) else fact.relation
            fact = replace(fact, subject=kept[0], relation=relation, object=kept[-1])
        facts.append(fact)
    return replace(proposal, facts=tuple(facts))


def _names(fact: ProposedFact) -> tuple[str, str, str]:
    return fact.subject.name, fact.relation, fact.object.name


def _secret_test(content: str, secrets: Sequence[Secret]) -> Callable[[str], bool]:
    """Return a test for names that hold a secret, or any piece that the tokenizer may have cut from one."""
    values = {content[secret.start : secret.end].casefold() for secret in secrets}
    elsewhere = set(_WORD.findall(without_secrets(content).casefold()))
    pieces = {word for value in values for word in _WORD.findall(value)}
    # The password "Acme#2026" does not make Acme a secret, if the text also names it openly.
    hidden = (pieces - elsewhere) | {value for value in values if not value.isalpha()}

    def is_secret(name: str) -> bool:
        folded = name.casefold()
        return not hidden.isdisjoint((folded, *folded.split(), *_WORD.findall(folded)))

    return is_secret
