"""These rules give labels to common kinds of entity, by a name's spelling or the noun that describes it."""

import regex

from app.extraction.names.codes import is_service_name
from app.extraction.names.places import is_known_place
from app.extraction.names.wordlists import (
    ORGANIZATION_NOUNS,
    ORGANIZATION_WORDS,
    PERSON_NOUNS,
    PLACE_ENDINGS,
    PLACE_NOUNS,
    PLACE_WORDS,
    SERVICE_NOUNS,
    TECHNOLOGIES,
    WORK_NOUNS,
)
from app.text.given_names import given_name_in
from app.text.lexicon import listed_tag
from app.text.listings import words
from app.text.spellings import spelling_key, spelling_of

PERSON, ORGANIZATION, TEAM, PLACE = "Person", "Organization", "Team", "Place"

_NOUNS = {
    PERSON: PERSON_NOUNS,
    ORGANIZATION: ORGANIZATION_NOUNS,
    TEAM: words("team squad equipo"),
    PLACE: PLACE_NOUNS | words("room flat apartment suite building office warehouse location"),
    "Service": SERVICE_NOUNS | words("dienst servicio"),
    "Technology": words("database language framework library tool"),
    "Product": words("product app plan tier edition brand software"),
    "Project": words("project"),
    "Work": WORK_NOUNS,
    "Incident": words("incident outage incidente"),
    "Ticket": words("ticket issue bug case"),
    "Invoice": words("invoice rechnung factura"),
    "Order": words("order bestellung pedido"),
    "Account": words("account konto cuenta"),
    "Document": words("document contract policy report"),
}
_LABEL_OF_NOUN = {noun: label for label, nouns in _NOUNS.items() for noun in nouns}
_LABEL_OF_PREFIX = {"inc": "Incident", "inv": "Invoice", "po": "Order", "ord": "Order", "pr": "Ticket"}
_LABEL_OF_PREFIX |= {"tkt": "Ticket", "adr": "Document", "rfc": "Document"}
_NUMBERED = regex.compile(r"(?P<kind>\p{L}+)(?: no\.| number)?[ -]?#?\d[\w-]*")
_EMAIL = regex.compile(r"[^\s@]+@[^\s@]+\.\w+")
_WEBSITE = regex.compile(r"(?:https?://|www\.)\S+|[\w.-]+\.(?:com|org|net|io)")
_STREET_ADDRESS = regex.compile(r"\d{1,3}\p{Ll}? \p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+")
_INITIALS = regex.compile(r"(?:\p{Lu}\w+ )?\p{Lu}\.(?: ?\p{Lu}\.)* \p{Lu}\p{Ll}[\w'’-]+")


def label_of_noun(noun: str) -> str | None:
    """Return the label for what a common noun describes: Organization for "vendor"."""
    return _LABEL_OF_NOUN.get(noun.lower().rpartition(" ")[2])


def label_by_spelling(name: str) -> str | None:
    """Return the label that a name shows by itself, as "Acme Ltd", "INC-2041" and "Dr Okoro" do."""
    if _EMAIL.fullmatch(name):
        return "Email"
    if _WEBSITE.fullmatch(name):
        return "Website"
    if numbered := _NUMBERED.fullmatch(name):
        kind = numbered["kind"].lower()
        if label := _LABEL_OF_PREFIX.get(kind) or _LABEL_OF_NOUN.get(kind):
            return None if label == PERSON else label
    if name.lower() in TECHNOLOGIES:
        return "Technology"
    if is_service_name(name) or name.endswith("dienst"):
        return "Service"
    parts = name.lower().replace(".", "").replace(",", "").split()
    return _label_by_words(name, parts) if len(parts) > 1 else None


def _label_by_words(name: str, parts: list[str]) -> str | None:
    first, last = parts[0], parts[-1]
    if "team" in (first, last):
        return TEAM
    # "Payment service" is software, but "good service", "customer service" and "social worker" are not.
    is_ordinary = (
        last == "worker"
        or first == "customer"
        or (name.islower() and listed_tag(first) not in (None, "NN", "NNS"))
    )
    if last in SERVICE_NOUNS and not is_ordinary:
        return "Service"
    if name.islower():
        return None
    if "&" in parts:
        return ORGANIZATION
    if last in ORGANIZATION_WORDS or ("of" in parts and parts[parts.index("of") - 1] in ORGANIZATION_WORDS):
        return ORGANIZATION
    if spelling_of(name).titles and last not in PLACE_ENDINGS:
        return PERSON
    if is_known_place(name) or (last in PLACE_ENDINGS and not given_name_in(name)):
        return PLACE
    return "Project" if first == "project" else None


def likely_label(name: str) -> str | None:
    """Guess the label of a name about which neither its spelling nor its text is clear."""
    parts = name.split()
    if _STREET_ADDRESS.fullmatch(name):
        return PLACE
    if not parts or len(parts) > 4 or not all(part[0].isupper() for part in (parts[0], parts[-1])):
        return None
    if is_known_place(name) and not given_name_in(name):
        return PLACE
    if parts[-1].isupper() or any(char.isdigit() for char in name):
        return None
    if len(parts) > 1 and parts[0].lower() in PLACE_WORDS - PLACE_ENDINGS - {"new"}:
        return PLACE
    if len(parts) == 2 and is_coined(parts[0]) and _names_a_trade(parts[1].lower()):
        return ORGANIZATION
    # Two capitalised words that are no ordinary words are mostly a person's name.
    is_unusual = len(parts) == 2 and all(
        part.istitle() and listed_tag(part.lower()) in (None, "NNP") and part.lower() not in TECHNOLOGIES
        for part in parts
    )
    return PERSON if given_name_in(name) or is_unusual or _INITIALS.fullmatch(name) else None


def is_coined(word: str) -> bool:
    """Return whether a capitalised word is neither an ordinary word nor a well-known name."""
    is_listed = listed_tag(word) or listed_tag(word.lower()) or given_name_in(word) or is_known_place(word)
    return word.istitle() and word.isalpha() and not is_listed


def _names_a_trade(word: str) -> bool:
    """Return True for the second word of "Norvik Plumbing" and "Norvik Valves"."""
    is_plural = word.endswith("s") and listed_tag(spelling_key(word)[:-1]) in ("NN", "VBG")
    is_surname = listed_tag(word.title()) == "NNP" and listed_tag(word) is None
    return (is_plural or word.endswith(("ing", "ics", "ery"))) and not is_surname
