"""This module cuts a sentence into clauses, finds each one's main verb, and reads it as a claim."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any

from app.extraction.changes import cues
from app.extraction.changes.claims import Claim
from app.extraction.changes.phrases import PRONOUNS, Kind, Phrase, Voice, phrases_of
from app.extraction.changes.tagging import Word
from app.text.lexicon import AUXILIARIES, BE, DO, verb_base
from app.text.listings import words

_BREAKS = words(", ; : – — - ! . and but so because although though whereas while which who after since")
_UNMARKED_PAST = words("cut set reset put quit shut rose fell")
_ALL_CHANGES = cues.CHANGES | cues.CHANGES_AMOUNT | cues.SUCCEEDS | cues.DROPS
_TAKE_GERUND = cues.STOPS | cues.STARTS
_POINTERS = words("that this these those here there what which")
_PLACING = words("in on at for")
_ASKING = words("what which who whom whose when where why how")


def claims_of(sentence: Sequence[Word], voice: Voice, author: Phrase | None) -> list[Claim]:
    """Return the sentence's claims, without its questions. `author` is what a chat turn leaves unsaid."""
    claims: list[Claim] = []
    clauses = list(_clauses(sentence))
    if sentence and sentence[-1].text == "?":
        clauses = [clause for clause in clauses[:-1] if not _asks(clause)]
    for clause in clauses:
        claim = _claim(clause, voice)
        # "That's great" and "here is a photo" have a subject, though it names nothing.
        is_unsaid = not claim.subject and bool(clause) and clause[0].lower not in _POINTERS
        inherited = _left_unsaid(claim, claims, author) if is_unsaid else _antecedent(claim, claims)
        claims.append(replace(claim, inherited=inherited) if inherited else claim)
    return claims


def _asks(clause: Sequence[Word]) -> bool:
    return any(word.lower in _ASKING | AUXILIARIES or word.tag == "MD" for word in clause[:1])


def _left_unsaid(claim: Claim, before: Sequence[Claim], author: Phrase | None) -> tuple[Phrase, ...]:
    if before and not (author and claim.verb == "be" and claim.ceased):
        return (*before[-1].inherited, *before[-1].subject)
    is_exclamation = (
        claim.verb == "be" and not claim.ceased and not any(p.kind.is_amount for p in claim.objects)
    )
    return (author,) if author and not is_exclamation else ()


def _antecedent(claim: Claim, before: Sequence[Claim]) -> tuple[Phrase, ...]:
    if (
        claim.subject
        and claim.subject[0].owners
        and claim.objects
        and claim.objects[0].words[-1].lower in ("her", "him")
    ):
        # In "Edith's doctor took her off it", "her" cannot be the doctor.
        subject = claim.subject[0]
        possessor = tuple(takewhile(lambda word: word.tag != "POS", subject.words))
        return (replace(subject, words=possessor, keys=frozenset(word.stem for word in possessor)),)
    pronoun = claim.subject[0].words[0].lower if claim.subject else ""
    if not before or pronoun not in PRONOUNS:
        return ()
    previous = before[-1]
    if pronoun == "it" and any(phrase.words[0].tag == "PRP" for phrase in previous.theme):
        return previous.direct_object  # "We realigned the policy so it renews in April."
    is_ambiguous = pronoun not in ("it", "its") and any(p.kind is Kind.NAME for p in previous.objects)
    return () if is_ambiguous else previous.theme


def _clauses(sentence: Sequence[Word]) -> Iterator[list[Word]]:
    """Cut at each break that has a verb on both sides."""
    segments: list[list[Word]] = [[]]
    for word in sentence:
        if word.lower in _BREAKS and not word.is_name and any(w.lower not in _BREAKS for w in segments[-1]):
            segments.append([])
        segments[-1].append(word)
    if all(word.lower in _BREAKS for segment in segments[1:] for word in segment):
        yield list(sentence)
        return
    clause: list[Word] = []
    has_verb = False
    for segment in segments:
        body = [word for word in segment if word.lower not in _BREAKS]
        is_denial = any(word.lower in cues.CEASED for word in body)  # "…, so not pregnant anymore"
        is_clause = is_denial or _verb_start(body) is not None
        if is_clause and has_verb:
            yield clause
            clause, segment = [], body
        clause += segment
        has_verb = has_verb or is_clause
    yield clause


def _is_past(word: Word) -> bool:
    return (
        word.tag in ("VBD", "VBN")
        or (word.lower.endswith("ed") and word.lower[-3:] != "eed")
        or word.lower in _UNMARKED_PAST
    )


def _verb_start(clause: Sequence[Word]) -> int | None:
    """Return where the main verb's group begins. An auxiliary is surer than the tagger's other verbs."""
    weak = None
    for index, word in enumerate(clause):
        if word.tag == "NNP" and index and word.lower not in AUXILIARIES:
            continue
        before = clause[index - 1] if index else None
        if before and not _may_follow(word, before):
            continue
        if (word.lower in AUXILIARIES and word.tag != "POS" and word.lower != "being") or word.tag == "MD":
            return index
        is_change = word.stem in _ALL_CHANGES and not word.is_name and (_is_past(word) or word.tag == "VBZ")
        if is_change or (word.tag.startswith("VB") and word.tag != "VBG"):
            # An earlier guess was a noun if it is bare, or if this verb follows at once: "disk alerts go".
            follows_plural = weak == index - 1 and clause[weak].tag == "VBZ" and word.tag in ("VB", "VBP")
            is_surer = is_change or word.tag == "VBD"
            if weak is None or follows_plural or (is_surer and clause[weak].tag == "VB"):
                weak = index
            takes_object = any(after.tag in ("DT", "WP") for after in clause[index + 1 : index + 2])
            if takes_object or (before and before.tag == "PRP"):
                return weak
        elif not index and word.stem in ("up_to", "down_to"):
            return 0
    return weak


def _may_follow(verb: Word, before: Word) -> bool:
    """Tell whether a main verb can stand after the word: not in "the run", "her will" or "to change"."""
    if before.tag == "CD":
        return verb.tag in ("VBZ", "VBD", "VBN", "MD") or verb.lower in AUXILIARIES
    return verb.lower in AUXILIARIES or before.tag not in ("DT", "PRP$", "POS", "TO", "IN")


def _guessed_verb(clause: Sequence[Word]) -> int | None:
    """Find the verb of a clause in which the tagger saw none: "Sione captains the team", "timeout: 5s"."""
    first = int(bool(clause) and clause[0].lower == "please")
    is_verb = len(clause) > first + 2 and verb_base(clause[first].lower) == clause[first].lower
    if is_verb and (first or clause[1].tag in ("TO", "PRP", "DT", "PRP$", "JJ")):
        return first  # An instruction.
    if marks := [index for index, word in enumerate(clause[:-1]) if word.text in (":", "=")]:
        return marks[-1]
    for index, word in enumerate(clause[1:-1], 1):
        is_inflected = word.tag == "NNS" and (clause[index - 1].is_name or verb_base(word.lower) is not None)
        if is_inflected and clause[index + 1].tag in ("DT", "IN", "TO", "CD", "NNP", "PRP$", "NN", "JJ"):
            return index
    return None


def _claim(clause: Sequence[Word], voice: Voice) -> Claim:
    start = _verb_start(clause)
    if start is None or (start == 0 and any(word.text in (":", "=") for word in clause)):
        guess = _guessed_verb(clause)
        start = start if guess is None else guess
    forms = frozenset([word.lower for word in clause if not word.is_name])
    if start is None:
        ceased = "no_longer" in forms or ("not" in forms and not forms.isdisjoint(cues.CEASED))
        clause = [word for word in clause if word.tag != "NOT"] if ceased else clause
        objects = tuple(phrases_of(clause, voice))
        return Claim(
            objects=objects, forms=forms, negated=ceased, ceased=ceased, planned=_is_plan(clause, ())
        )
    end = _verb_end(clause, start)
    opening = _end_of_opening(clause[:start])
    rest = [word for word in clause[end:] if word.text not in ".!"]
    return Claim(
        fronted=tuple(phrases_of(clause[:opening], voice)),
        subject=tuple(phrases_of(clause[opening:start], voice)),
        objects=tuple(phrases_of(rest, voice)),
        forms=forms,
        particle=_particle(rest),
        planned=_is_plan(clause, clause[start:end]),
        **_verb_fields(clause[start:end], forms),
    )


def _particle(rest: Sequence[Word]) -> str:
    """Return a preposition that leads nothing: "turned it off", "turned on in staging"."""
    bare = (word for word, after in pairwise(rest) if after.tag == "NEAR" or after.lower in _PLACING)
    return next((word.lower for word in (*rest[-1:], *bare) if word.tag == "IN"), "")


def _end_of_opening(before_verb: Sequence[Word]) -> int:
    """Return where the subject begins after an opening phrase: "Update: …", "At renewal the excess …"."""
    opener = before_verb[0].tag if before_verb else ""
    is_interjection = any(word.text == "," for word in before_verb[1:3]) and opener not in (
        "NNP",
        "PRP$",
        "DT",
    )
    marks = (",", ":") if is_interjection or opener in ("IN", "TO", "UH", "RB", "NEAR") else (":",)
    if ends := [index + 1 for index, word in enumerate(before_verb[:-1]) if word.text in marks]:
        return ends[-1]
    for index, (before, word) in enumerate(pairwise(before_verb if opener in ("IN", "TO") else ()), 1):
        is_whole = before.tag in ("NN", "NNS", "NNP", "VBZ", "NEAR", "DATE", "CD")
        begins = word.tag in ("DT", "PRP", "PRP$") or (word.tag != before.tag and before.tag == "NEAR")
        if is_whole and (begins or (word.is_name and not before.is_name)):
            return index
    return 0


def _verb_end(clause: Sequence[Word], start: int) -> int:
    main, end = clause[start], start + 1
    for index in range(start + 1, len(clause)):
        word, before = clause[index], clause[index - 1]
        is_helper = main.lower in AUXILIARIES or main.tag == "MD" or main.lower in ("got", "gets")
        is_verb = (word.tag.startswith("VB") or (_is_past(word) and word.tag != "JJ")) and not word.is_name
        takes_bare_verb = main.tag == "MD" or (main.lower in DO and before.tag == "NOT")
        follows = (
            (is_helper and (is_verb or (takes_bare_verb and word.tag == "NN")))
            or (main.lower in BE and word.stem in ("up_to", "down_to"))
            or (main.stem in _TAKE_GERUND and word.lower.endswith("ing"))
            or (before.tag == "TO" and main.lower in ("used", "had"))
        )
        if follows:
            main, end = word, index + 1
        elif word.tag in ("NOT", "RB") and is_helper:
            end = index + 1 if word.tag == "NOT" else end
        elif not (word.tag == "TO" and main.lower in ("used", "had")):
            break
    return end


def _verb_fields(group: Sequence[Word], forms: frozenset[str]) -> dict[str, Any]:
    """Return the fields of a claim that its group of verbs decides."""
    verbs = [word for word in group if word.tag not in ("NOT", "RB", "TO")] or list(group)
    main, helpers = verbs[-1], {word.lower for word in verbs[:-1]}
    is_participle = main.lower not in AUXILIARIES and (_is_past(main) or main.tag in ("VB", "VBP"))
    passive = is_participle and not helpers.isdisjoint(BE | {"got", "gets"})
    perfect = not helpers.isdisjoint(("has", "have", "'ve"))
    has_got = perfect and main.lower == "got"
    lasts = perfect and (main.lower == "been" or main.lower.endswith("ing") or "since" in forms)
    stopped = any(word.stem in cues.STOPS or word.lower == "used" for word in verbs[:-1])
    denied = any(word.tag == "NOT" for word in group) or "never" in forms
    is_past = (
        not helpers.isdisjoint(("was", "were", "did", "had", "got"))
        or perfect
        or (_is_past(main) and not passive)
    ) and not (has_got or lasts)
    ceased = (stopped and not denied) or "no_longer" in forms or (denied and bool(forms & cues.CEASED))
    is_be = main.lower in BE or main.text in (":", "=")
    return {
        "verb": "be" if is_be else "have" if has_got or verb_base(main.lower) == "have" else main.stem,
        "negated": ceased or (denied and not stopped),
        "ceased": ceased,
        "past": is_past and not ceased,
        "perfect": perfect,
        "passive": passive,
        "progressive": main.lower.endswith("ing") and not helpers.isdisjoint(BE),
        "modal": next((word.lower for word in verbs if word.lower in ("may", "must", "should")), ""),
        "future": not helpers.isdisjoint(("will", "'ll", "wo")) and forms.isdisjoint(cues.HENCEFORTH),
    }


def _is_plan(clause: Sequence[Word], group: Sequence[Word]) -> bool:
    """Tell whether the clause only intends, asks for or weighs something."""
    forms = [word.lower for word in clause]
    is_polite = " ".join(word.lower for word in group) in ("should be", "'d prefer", "would prefer")
    if is_polite and not (cues.NOW - {"now", "instead"}).isdisjoint(forms):
        return False  # "Sorry, that should be 5."
    hedges = [word for word in clause if word.lower in cues.NOT_QUITE]
    if any(not word.is_name and word.tag != "DATE" for word in hedges):
        return True
    if clause and clause[0].lower in ("no", "neither") and clause[1:] and clause[1].tag != ",":
        return True
    in_group = set(map(id, group))
    rest = [word for word in clause if id(word) not in in_group]
    if "please" in forms and not {"change", "move", "update"}.isdisjoint(forms):
        return True
    is_passive = len(group) > 1 and _is_past(group[-1]) and any(word.lower in BE for word in group)
    if group and group[-1].stem in cues.PLANS and not is_passive:  # "Is planned for May" gives a date.
        has_infinitive = any(before.tag == "TO" and verb_base(word.lower) for before, word in pairwise(rest))
        return has_infinitive or _is_past(group[-1]) or group[-1].stem not in ("offer", "want")
    if (
        group
        and group[0].lower in ("can", "must")
        and group[-1].stem in _ALL_CHANGES - cues.STOPS
        and len(group) > 1
    ):
        return True
    if group and group[-1].stem in _ALL_CHANGES and group[-1].lower.endswith("ing") and len(group) > 1:
        return group[-2].lower in BE  # "is moving to"
    infinitives = [word for before, word in pairwise(rest) if before.tag == "TO"]
    return any(word.stem in _ALL_CHANGES and not word.is_name for word in infinitives)
