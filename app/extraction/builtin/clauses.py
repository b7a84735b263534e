"""This module reads a sentence's phrases from left to right, and links each subject to its objects."""

from dataclasses import dataclass, field, replace

from app.extraction.builtin.cursor import JOINERS, Cursor
from app.extraction.builtin.links import Link
from app.extraction.builtin.mentions import join_mentions
from app.extraction.builtin.phrases import EDGE, THINGS, Kind, Phrase, head_of
from app.extraction.builtin.verbs import COPULA, Verb
from app.extraction.builtin.wordlists import KIND_NOUNS, SITING_VERBS, VAGUE_NOUNS
from app.extraction.names.labels import PERSON, likely_label
from app.extraction.names.wordlists import PERSON_NOUNS
from app.text.dates import NamedTime

_CLAUSE_OPENERS = (*JOINERS, Kind.BREAK, Kind.RELATIVE, Kind.OPEN, Kind.EDGE)
_PLACE_PREPOSITIONS = ("in", "at", "from", "to", "near")
_SUBJECT_PRONOUNS = ("i", "we", "he", "she", "they")
_MAX_SUBJECTS = 6


@dataclass(slots=True)
class _Clause:
    number: int
    subjects: list[Phrase] = field(default_factory=list)
    verb: Verb | None = None
    # The place of a "where" clause, to which a bare role belongs: "Lyon, where Ana is mayor".
    place: Phrase | None = None
    between: list[str] = field(default_factory=list)  # Words since the verb or the last object.
    last_link: Link | None = None
    has_direct_object: bool = False


@dataclass(slots=True)
class ParsedSentence:
    """A sentence's phrases, and what its clauses say about them."""

    links: list[Link]
    phrases: list[Phrase]
    subjects: list[Phrase]  # Of every clause, in order.
    # By clause: each time that it names, with the preposition before it.
    times: dict[int, list[tuple[str, NamedTime]]]


def read_clauses(phrases: list[Phrase]) -> ParsedSentence:
    return _Reader(phrases).read()


class _Reader:
    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases, links = join_mentions(phrases)
        self.parsed = ParsedSentence(links, self.phrases, [], {})
        self.clause = _Clause(0)
        self.main: list[Phrase] = []  # The subjects to which reading returns after a relative clause.
        self.main_has_verb = False
        self.last = EDGE  # The thing that "which" would mean.
        self.fronted: list[Link] = []  # From "Founded in Oslo, …", waiting for a subject.
        self.apposition: Link | None = None
        self.cursor = Cursor(self.phrases)

    def read(self) -> ParsedSentence:
        for index, phrase in enumerate(self.phrases):
            self.cursor.index = index
            if phrase.verb:
                self._verb(phrase.verb)
            elif phrase.time:
                self._time(phrase, phrase.time)
            elif phrase.kind in THINGS:
                self._thing(phrase)
            elif phrase.kind in (Kind.PREPOSITION, Kind.ADJECTIVE):
                self.clause.between.append(phrase.lower)
            elif phrase.kind in _CLAUSE_OPENERS:
                self.clause.between = []
        return self.parsed

    def _open(self, subjects: list[Phrase], verb: Verb | None = None) -> None:
        self.clause = _Clause(self.clause.number + (self.clause.verb is not None), subjects, verb)

    def _verb(self, verb: Verb) -> None:
        before, clause = self.cursor.near(-1), self.clause
        if verb.bare and verb.past and self.cursor.near(1).lower == "by":
            verb = replace(verb, passive=True)
        if verb.perfect and any(phrase.lower == "since" for phrase in self.phrases):
            verb = replace(verb, past=False)  # "Has lived there since" still holds.
        if before.kind is Kind.BREAK and clause.verb:
            self._open([], verb)
        elif before.kind is Kind.RELATIVE and self.last is not EDGE:
            self._open([self._antecedent(before)], verb)
        elif clause.verb is None:
            clause.verb, clause.between = verb, []
            is_fronted_participle = verb.bare and (before.kind not in THINGS or self._only_describes(verb))
            self.main_has_verb |= clause.subjects is self.main and not is_fronted_participle
        elif verb.bare and self._describes_last(before):
            self._open([self._antecedent(before)], verb)
        elif before.kind is Kind.AND and (self.main_has_verb or self.cursor.near(-2).kind is not Kind.COMMA):
            is_back = self.cursor.near(-2).kind is Kind.COMMA or (clause.verb.bare and not verb.bare)
            self._open(self.main if is_back else clause.subjects, verb)
        else:
            self._open(self.main, verb)
            self.main_has_verb |= not verb.bare

    def _only_describes(self, verb: Verb) -> bool:
        """Return True at "based" in "Acme based in Austin, Texas sells valves"."""
        return (verb.passive or verb.base in SITING_VERBS) and self.cursor.has_verb_ahead()

    def _describes_last(self, before: Phrase) -> bool:
        """Return whether a participle is about the thing just before it, and not the sentence's own verb."""
        if not self.main_has_verb and not self.cursor.has_verb_ahead():
            return False
        if before.kind is Kind.COMMA:
            link = self.clause.last_link
            is_object = link is not None and link.preposition not in ("in", "at", "on", "from", "by")
            return self.main_has_verb and is_object and self.cursor.near(-2).kind is Kind.NAME
        return before.kind in (*THINGS, Kind.OPEN)

    def _antecedent(self, before: Phrase) -> Phrase:
        """In "Acme is a vendor that …" the clause is about Acme."""
        link = self.clause.last_link
        if link and link.equates:
            noun = link.object
            is_kind = not noun.role and (
                noun.determiner in ("a", "an") or (noun.kind is Kind.NOUN and noun.determiner)
            )
            if is_kind or (before.lower == "who" and noun.role.lower() in PERSON_NOUNS):
                return link.subject
            # Nor is "who" the company in "Ana is the head of Acme who …".
            if (
                before.lower == "who"
                and noun.role
                and link.subject.kind is Kind.NAME
                and likely_label(noun.text) != PERSON
            ):
                return link.subject
        return replace(self.last, role="")

    def _time(self, phrase: Phrase, time: NamedTime) -> None:
        preposition = self.clause.between[-1] if self.clause.between else ""
        self.parsed.times.setdefault(self.clause.number, []).append((preposition, time))
        if time.absolute and (self.clause.verb or self.clause.subjects or preposition):
            self._object(phrase)
        self.clause.between = []

    def _thing(self, phrase: Phrase) -> None:
        clause, before = self.clause, self.cursor.near(-1)
        if phrase.lower == "whose" and self.last is not EDGE:
            self._open([replace(self._antecedent(before), role=phrase.role)])
            return
        if self._is_subject(phrase):
            self._subject(phrase)
        elif clause.verb is None and clause.subjects and not clause.between:
            self._beside_subject(phrase)
            return
        elif self.cursor.is_apposition() and not self._list_goes_on():
            self.apposition = self._link(replace(self.last, role=""), COPULA, [], phrase)
            self.clause.last_link = self.apposition
            return
        else:
            self._object(phrase)
        is_gloss = before.kind is Kind.OPEN and self.cursor.near(1).kind is Kind.CLOSE  # "the cache (Redis)"
        if phrase.kind is not Kind.QUANTITY and not is_gloss:
            self.last = phrase

    def _is_subject(self, phrase: Phrase) -> bool:
        clause, before = self.clause, self.cursor.near(-1)
        if phrase.kind is Kind.PRONOUN and not phrase.role and phrase.lower in _SUBJECT_PRONOUNS:
            return not (before.kind is Kind.AND and clause.verb is None and clause.subjects)
        if before.kind is Kind.PREPOSITION:
            return False
        if not self.main:
            if self.fronted and self.cursor.is_wider_place():
                return False
            return clause.verb is None or before.kind is not Kind.VERB or self.cursor.own_verb_follows()
        if clause.verb is None:
            return before.kind in (Kind.RELATIVE, Kind.BREAK) and self.cursor.own_verb_follows()
        if (before.kind is Kind.COMMA and not self.main_has_verb) or (before.verb and before.verb.is_copula):
            return False
        if before.kind in _CLAUSE_OPENERS:
            return self.cursor.own_verb_follows()
        return self.main_has_verb and self.cursor.own_verb_follows(adjacent=True)

    def _subject(self, phrase: Phrase) -> None:
        before, place = self.cursor.near(-1), self.last
        is_subordinate = before.kind in (Kind.RELATIVE, Kind.OPEN) and bool(self.main)
        if self.clause.place and before.kind is Kind.AND:
            is_subordinate, place = True, self.clause.place
        if not self.main:
            self.clause.verb = None
        self._open([phrase])
        self.parsed.subjects.append(phrase)
        if is_subordinate:
            self.clause.place = replace(place, role="")
            return
        self.main, self.main_has_verb = self.clause.subjects, False
        for link in self.fronted:
            link.subject = phrase
        self.parsed.links += self.fronted
        self.fronted = []

    def _beside_subject(self, phrase: Phrase) -> None:
        """Take in a further subject, or something that describes the first."""
        before, subjects = self.cursor.near(-1), self.clause.subjects
        previous = self.clause.last_link
        if previous and previous.preposition and before.kind is Kind.COMMA and phrase.kind is Kind.NAME:
            self._add(replace(previous, object=phrase, widens=True))  # "Ana of Austin, Texas"
        elif before.kind is Kind.AND or (before.kind is Kind.COMMA and self._list_goes_on()):
            if len(subjects) < _MAX_SUBJECTS:
                subjects.append(phrase)
                self.parsed.subjects.append(phrase)
        elif phrase.kind is Kind.NOUN or phrase.role:
            self._link(subjects[-1], COPULA, [], phrase)
        elif (
            subjects[-1].kind is Kind.NAME
            and not subjects[-1].described_as
            and self.cursor.near(1).kind is not Kind.VERB
        ):
            self.parsed.links.append(Link(subject=self.last, words=["relates", "to"], object=phrase))
        elif (
            before.kind is Kind.COMMA and _is_plain_name(subjects[-1]) and likely_label(phrase.text) != PERSON
        ):
            self._link(subjects[-1], COPULA, ["in"], phrase)  # "Austin, Texas has …"
        else:
            subjects[-1] = self.last = phrase
            self.parsed.subjects.append(phrase)

    def _list_goes_on(self) -> bool:
        return self.cursor.list_goes_on(of_subjects=self.clause.verb is None)

    def _object(self, phrase: Phrase) -> None:
        clause, before = self.clause, self.cursor.near(-1)
        between, clause.between = clause.between[-3:], []
        previous = clause.last_link
        if self.cursor.is_contrasted(after_negation=clause.verb is not None and clause.verb.negated):
            return
        if previous and not between and before.kind in (*JOINERS, Kind.OPEN):
            self._next_in_list(previous, phrase)
        elif noun := self._noun_for_relation(phrase, between):
            clause.between, clause.has_direct_object = [noun], True
        elif previous is not None and previous is self.apposition and between and phrase.kind is Kind.NAME:
            self._link(previous.subject, COPULA, between, phrase)  # "Globex, a supplier in Oslo"
        elif previous and _locates(previous, between, phrase):
            self._link(replace(previous.object, role=""), COPULA, between, phrase)
        elif not (previous and _is_detail(previous, between, phrase)):
            for subject in clause.subjects or [EDGE]:
                clause.last_link = self._link(subject, clause.verb or COPULA, between, phrase)
            clause.has_direct_object |= not between and phrase.kind is not Kind.TIME

    def _noun_for_relation(self, phrase: Phrase, between: list[str]) -> str:
        """The words "opened an office in Oslo" link to Oslo, by OPENED_OFFICE_IN."""
        verb = self.clause.verb
        if verb is None or between or verb.base == "use" or self.cursor.near(1).kind is not Kind.PREPOSITION:
            return ""
        if phrase.kind is Kind.PRONOUN:
            noun = head_of(phrase.role)
        else:
            noun = phrase.head if phrase.kind is Kind.NOUN and not phrase.role else ""
        return noun if self.cursor.near(2).kind in (Kind.NAME, Kind.QUANTITY) or noun in VAGUE_NOUNS else ""

    def _next_in_list(self, previous: Link, phrase: Phrase) -> None:
        is_place = (
            previous.preposition in _PLACE_PREPOSITIONS and previous.object.kind is phrase.kind is Kind.NAME
        )
        if is_place and self.cursor.near(-1).kind is Kind.COMMA and not self._list_goes_on():
            self._add(replace(previous, object=phrase, widens=True))
        elif (
            previous.object.kind is phrase.kind
            or phrase.kind is Kind.NAME
            or self.cursor.near(-1).kind is Kind.AND
        ):
            for subject in self.clause.subjects:
                self._add(replace(previous, subject=subject, object=phrase))

    def _link(self, subject: Phrase, verb: Verb, between: list[str], target: Phrase) -> Link:
        clause = self.clause
        if clause.place and verb.is_copula and not between:
            subject, target = _role_at(clause.place, subject), _role_at(clause.place, target)
        link = Link(
            subject=subject,
            words=[*verb.relation_words(), *between],
            object=target,
            verb=verb,
            preposition=between[-1] if between else "",
            indirect=clause.has_direct_object,
            clause=clause.number,
        )
        self._add(link)
        return link

    def _add(self, link: Link) -> None:
        (self.fronted if link.subject is EDGE else self.parsed.links).append(link)


def _is_plain_name(phrase: Phrase) -> bool:
    return phrase.kind is Kind.NAME and not (phrase.role or phrase.described_as)


def _locates(previous: Link, between: list[str], phrase: Phrase) -> bool:
    """Return True at Norway in "in Oslo in Norway": it places the name before it, not the subject."""
    is_placing = between == ["of"] or (between == ["in"] and previous.preposition in ("in", "at", "on"))
    return is_placing and previous.object.kind is phrase.kind is Kind.NAME


def _is_detail(previous: Link, between: list[str], phrase: Phrase) -> bool:
    """A common noun that trails an object, as in "uses Redis for caching", is not worth a link."""
    is_noun = phrase.kind is Kind.NOUN and not phrase.role
    if not between:
        return is_noun and previous.object.kind is Kind.QUANTITY
    if previous.object.kind is Kind.TIME:
        return False
    if between[0] == "as" and not previous.preposition:
        return is_noun or bool(phrase.role)
    return is_noun and phrase.head not in KIND_NOUNS


def _role_at(place: Phrase, phrase: Phrase) -> Phrase:
    is_role = phrase.determiner == "the" or phrase.head in PERSON_NOUNS
    if phrase.kind is Kind.NOUN and is_role and not phrase.role:
        return replace(place, role=phrase.text)
    return phrase
