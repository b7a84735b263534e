"""This module reads a fact as an utterance: who says it, whether they assert it, and its claims."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from app.domain.model.records import Role
from app.domain.model.tracked_fact import TrackedFact
from app.extraction.blocks.wording import RECORD_STATE, fields_of, is_quotation, split_label
from app.extraction.changes import cues
from app.extraction.changes.claims import Claim, keys_of
from app.extraction.changes.clauses import claims_of
from app.extraction.changes.phrases import Kind, Phrase, Voice, phrases_of
from app.extraction.changes.tagging import Word, words_of

# Longer texts are passages that hold many statements, and no one change replaces them.
_MAX_CHARS = 600
_MAX_PLAIN_CLAIMS, _MAX_PLAIN_WORDS = 3, 26
_SENDER = regex.compile(r"(?P<name>[^(,]+?)(?: \((?P<of>[^)]*)\))?(?:, re .*)?")
_TOPIC = regex.compile(
    r"(?:[^(,]+, )?re (?P<name>.+)"
)  # In a mail, "re" follows a bracket and gives its subject.
_GLOSS = regex.compile(r"(?:(?P<word>\w+) )?\[(?P<name>[^]]*)\]")
_ATTACHMENT = regex.compile(r"\s*[\[<][^]>]*[]>]\s*")  # Such as a picture's description, which nobody said.
# Quotation marks round a title hold no sentence. Those round three words or more may.
_QUOTED = regex.compile(r"""^\s*>|["“«]\S+ \S+ [^"”»]*(?:["”»]|$)|[:,] ['‘]\S+ \S+ """)
_NOBODY = Voice(frozenset(), frozenset())


@dataclass(frozen=True)
class Utterance:
    """What one text says. `context` holds the keys of its label, such as a document's title."""

    words: tuple[Word, ...]
    claims: tuple[Claim, ...]
    context: frozenset[str]
    speaker: frozenset[str]
    company: frozenset[str]  # That of a mail's sender.
    user_id: str | None
    is_chat: bool
    is_reported: bool  # It is a quotation or an assistant's turn.

    @cached_property
    def forms(self) -> frozenset[str]:
        """Return its words other than names, in lower case."""
        return frozenset(word.lower for word in self.words if not word.is_name or word.lower in cues.NOW)

    @cached_property
    def announces_change(self) -> bool:
        """Tell whether any of its wording sets the present against the past.

        In a rambling sentence, such wording is too likely to be about something else.
        """
        done = (claim for claim in self.claims if not claim.planned)
        by_verb = any(claim.changes or claim.drops or claim.ceased for claim in done)
        opens_so = any(word.is_new or word.stem in cues.NOTICES for word in self.words[:1])
        by_label = opens_so or not self.context.isdisjoint(cues.NOTICES)
        return not self.rambles and (by_verb or by_label or not self.forms.isdisjoint(cues.NOW))

    @cached_property
    def gives_cause(self) -> bool:
        """Tell whether it tells what led to the present: "Got an extension, so …", "After the edits …"."""
        fronted = (phrase for claim in self.claims for phrase in claim.fronted)
        by_phrase = any(phrase.is_new or phrase.lead in ("after", "following", "since") for phrase in fronted)
        by_clause = any(claim.past and not claim.negated for claim in self.claims[:-1])
        return not self.rambles and (by_clause or by_phrase)

    @cached_property
    def is_definite(self) -> bool:
        """Tell whether it is short or gives a name or a figure. Other remarks have no value to go stale."""
        return self.is_short or self.is_particular

    @cached_property
    def is_particular(self) -> bool:
        """Tell whether it gives a name or a figure as a value."""
        values = (phrase for claim in self.claims for phrase in claim.objects)
        return any(p.kind is not Kind.WORD and not p.is_near_day and p.lead != "," for p in values)

    @cached_property
    def is_pleasantry(self) -> bool:
        """Tell whether a turn only cheers, promises or comments: "Keep going", "I'll try", "Sounds good"."""
        if not (self.is_chat and self.words and self.claims) or self.is_particular:
            return False
        first, *rest = self.words
        if first.lower in cues.URGES and not (first.lower == "keep" and rest and rest[0].tag[:2] == "NN"):
            return True
        claim = self.claims[0]
        if not claim.subject:
            return claim.verb in cues.SEEMS
        subject = claim.subject[0].words[0]
        is_about_nothing = subject.tag == "VBG" or subject.lower in cues.POINTERS
        return is_about_nothing or (claim.future and subject.lower in ("i", "we"))

    @cached_property
    def is_remark(self) -> bool:
        """Tell whether it is addressed to the listener or gives an opinion, and so states no value."""
        return self.is_chat and not self.forms.isdisjoint(cues.SMALL_TALK)

    @property
    def is_short(self) -> bool:
        is_simple = len(self.claims) == 1 and len(self.claims[0].objects) <= 3
        return is_simple and len(self.words) <= _MAX_PLAIN_WORDS // 2

    @property
    def rambles(self) -> bool:
        return len(self.claims) > _MAX_PLAIN_CLAIMS or len(self.words) > _MAX_PLAIN_WORDS

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(key for claim in self.claims for key in claim.keys)

    def mentions(self, key: str) -> bool:
        """Tell whether it has the word, or one of the same root: "captaincy" for "captain"."""
        return key in self._terms or (
            len(key) > 3
            and key.isalpha()
            and any(len(term) > 3 and (term.startswith(key) or key.startswith(term)) for term in self._terms)
        )

    @cached_property
    def _terms(self) -> frozenset[str]:
        return self.keys | self.context | {claim.verb for claim in self.claims} - {"be", "have"}

    @cached_property
    def is_own_word(self) -> bool:
        """Tell whether the author asserts it, as opposed to quoting, reporting or supposing it."""
        first, second = (*(word.lower for word in self.words[:2]), "", "")[:2]
        is_inverted = first in ("should", "were") or (
            first == "had" and second in ("i", "we", "it", "they", "the")
        )
        opens_condition = is_inverted or first in ("once", "when")
        doubts = cues.DOUBTS if self.forms.isdisjoint(cues.CORRECTS) else cues.DOUBTS - cues.MISTAKES
        return not (self.is_reported or opens_condition) and self.forms.isdisjoint(doubts)

    @property
    def is_about_speaker(self) -> bool:
        return bool(self.speaker) and self.speaker <= self.keys

    def has_other_id_than(self, other: "Utterance") -> bool:
        """Tell whether their headings name different cases, as two incidents' reports do."""
        ours, theirs = ({key for key in side.context if any(map(str.isdigit, key))} for side in (self, other))
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    def is_set_apart_from(self, other: "Utterance") -> bool:
        """Tell whether "the total" or "the timeout" would mean different things in the two.

        That is so in the mails of two companies, and under the headings of two documents.
        """
        pairs = ((self.company, other.company), (self.context - cues.NOTICES, other.context - cues.NOTICES))
        return any(not (ours <= theirs or theirs <= ours) for ours, theirs in pairs)

    def has_author_of(self, other: "Utterance") -> bool:
        """Tell whether one person said both. Two users who share a name differ by `user_id`."""
        is_anonymous = self.speaker <= {"user", "i"}
        one_is_unknown = None in (self.user_id, other.user_id) and not is_anonymous
        return self.speaker == other.speaker and (self.user_id == other.user_id or one_is_unknown)


def utterance_of(fact: TrackedFact) -> Utterance:
    """Read a fact from its text and its weightiest evidence, so that stored facts need nothing more."""
    own = [item for item in fact.evidence if item.source is fact.source]
    said = next((item for item in own if item.role is not Role.ASSISTANT), own[0])
    if fact.state == RECORD_STATE:
        fields = (f"{fact.subject.name}'s {name} is {value}" for name, value in fields_of(fact.text).items())
        return read("; ".join(fields), role=said.role)
    return read(fact.text, said.speaker, said.role, said.user_id)


@lru_cache(maxsize=4_096)
def read(
    text: str, speaker: str | None = None, role: Role | None = None, user_id: str | None = None
) -> Utterance:
    label, body = _label_and_body(text if len(text) <= _MAX_CHARS else "", speaker)
    if _ATTACHMENT.fullmatch(body):
        body = ""
    sentence = words_of(_without_brackets(body), in_chat=speaker is not None)
    topic = _TOPIC.fullmatch(label)
    sender = _SENDER.fullmatch(label)
    speaks = any(
        word.tag.startswith("PRP") and word.lower in ("i", "my", "we", "our", "me") for word in sentence
    )
    if sender and (speaks or speaker is not None or Role.named_by(sender["name"])):
        speaker, label = sender["name"], ""
    company = sender["of"] if sender and sender["of"] != user_id else None
    singular = name_keys(speaker or "") or frozenset({"i"})
    voice = Voice(
        singular,
        name_keys(company or "") or (singular if speaker else frozenset()),
        name_keys(topic["name"] if topic else ""),
    )
    author = Phrase((Word("I", "i", "i", "PRP"),), singular, Kind.WORD) if speaker else None
    is_assistant = Role.ASSISTANT in (role, Role.named_by(speaker))
    return Utterance(
        words=(*words_of(label, in_chat=False), *sentence),
        claims=tuple(claims_of(sentence, voice, author)),
        context=name_keys(label),
        speaker=singular,
        company=name_keys(company or ""),
        user_id=user_id,
        is_chat=speaker is not None,
        is_reported=is_assistant or is_quotation(text) or _quotes_a_sentence(body),
    )


def _label_and_body(text: str, speaker: str | None) -> tuple[str, str]:
    """Split off the label, unless the colon stands for a verb, as in "Door code: 1188"."""
    label, body = split_label(text)
    is_speaker = (speaker is not None and label.startswith(speaker)) or Role.named_by(
        label.partition(" (")[0]
    )
    if not label or is_speaker:
        return label, body
    has_verb = [
        any(word.tag.startswith(("VB", "MD")) for word in words_of(part, False)) for part in (label, body)
    ]
    return (label, body) if has_verb[1] else ("", text)


def _without_brackets(body: str) -> str:
    """Let the name that extraction put in brackets stand alone: "Mum [Edith] moved" is "Edith moved"."""

    def plain(gloss: regex.Match[str]) -> str:
        word = gloss["word"]
        return f"{word} {gloss['name']}" if word and word.lower() not in cues.RELATIVES else gloss["name"]

    return _GLOSS.sub(plain, body) if "[" in body else body


def _quotes_a_sentence(body: str) -> bool:
    quoted = (match[0] for match in _QUOTED.finditer(body))
    return any(
        part.lstrip().startswith(">")
        or any(word.tag.startswith(("VB", "MD")) for word in words_of(part, True))
        for part in quoted
    )


@lru_cache(maxsize=4_096)
def name_keys(name: str) -> frozenset[str]:
    """Return the keys by which a name is compared."""
    return keys_of(phrases_of(words_of(name, in_chat=False), _NOBODY)) if name else frozenset()
