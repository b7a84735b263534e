"""A short form is a part of a name by which later text may mean the whole."""

from app.extraction.names.labels import ORGANIZATION, PERSON, TEAM, is_coined
from app.text.lexicon import listed_tag
from app.text.spellings import spelling_of


def short_forms(name: str, label: str | None, *, is_thing: bool = False) -> tuple[str, ...]:
    """Return "Dana", "Ortiz" and "D. Ortiz" for Dana Ortiz, "Acme" for Acme Ltd and "Red" for Team Red."""
    spelling, parts = spelling_of(name), name.split()
    if len(parts) < 2:
        return ()
    if spelling.legal_suffix or label == ORGANIZATION:
        bare = [" ".join(parts[:-1]).rstrip(", &")] if spelling.legal_suffix else []
        return tuple(dict.fromkeys([*bare, *filter(is_coined, parts[:1])]))
    if label == TEAM:
        return (parts[1], f"{parts[1]} team") if len(parts) == 2 and parts[0] == "Team" else ()
    parts = parts[len(spelling.titles) :]
    if not 0 < len(parts) < 5 or not all(part[0].isupper() for part in (parts[0], parts[-1])):
        return ()
    if label != PERSON and (label or is_thing or not _may_be_person(parts)):
        return ()
    first, last = parts[0], parts[-1]
    forms = (first, last, f"{first[0]}. {last}") if len(parts) > 1 and "." not in first else (last,)
    return tuple(form for form in forms if not form.endswith("."))


def _may_be_person(parts: list[str]) -> bool:
    """Return False for "Google Cloud", which is no Mr Cloud: an ordinary word needs other evidence."""
    first, last = parts[0], parts[-1]
    if len(parts) > 3 or not all(part[0].isupper() for part in parts) or not last.istitle():
        return False
    is_ordinary = listed_tag(first.lower()) is not None and listed_tag(first) != "NNP"
    return not is_ordinary and listed_tag(last.lower()) in (None, "NNP")
