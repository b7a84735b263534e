"""The lexicon lists "works" and "reports" only one way, so their neighbours settle their tags."""

from app.text.lexicon import AUXILIARIES, BE, DO, verb_base
from app.text.listings import words
from app.text.tokens import EDGE_TOKEN, Token, token_at, with_next

_SUBJECTS = words("i we you they he she it who which")
_MODIFIERS = words("DT PRP$ POS JJ JJS")
_FINITE = words("VBZ VBP VBD MD")
_CLAUSE_BREAKS = words("SUB WP , : ; (")
_OBJECT_OPENERS = words("DT PRP$ NNP IN TO CD PRP")
_TAKE_INFINITIVE = words("plan want hope need decide intend try expect agree refuse like have use")


def retag_in_context(tokens: list[Token]) -> None:
    previous = EDGE_TOKEN
    has_verb = False
    for index, (token, following) in enumerate(with_next(tokens)):
        token.tag = _small_word_tag(token, previous, following) or _open_word_tag(
            token, previous, following, has_verb
        )
        is_verb = _is_second_verb if has_verb else _is_verb_of_joined_names
        if token.tag in ("NN", "JJ") and is_verb(tokens, index):
            token.tag = "VBP"
        if token.tag == "TO" and following.tag == "NN" and _is_infinitive(following, previous):
            following.tag = "VB"
        has_verb = token.tag in _FINITE or (has_verb and token.tag not in _CLAUSE_BREAKS)
        if token.tag not in ("RB", "RBR", "NOT") and token.lower != "no":
            previous = token


def _is_verb_of_joined_names(tokens: list[Token], index: int) -> bool:
    """Return True at "work" in "Ana and Ben Ito work at Acme"."""
    token = tokens[index]
    before = [earlier.tag for earlier in tokens[max(0, index - 3) : index]]
    return (
        (before[-2:] == ["CC", "NNP"] or before == ["CC", "NNP", "NNP"])
        and token_at(tokens, index + 1).tag in _OBJECT_OPENERS
        and verb_base(token.lower) == token.lower
    )


def _is_second_verb(tokens: list[Token], index: int) -> bool:
    """Return True at "work" in "I live in Oslo and work at Acme". A name is seldom listed with a noun."""
    token, following = tokens[index], token_at(tokens, index + 1)
    return (
        token_at(tokens, index - 1).lower in ("and", "but")
        and token_at(tokens, index - 2).tag == "NNP"
        and following.tag in _OBJECT_OPENERS
        and following.lower != "of"
        and verb_base(token.lower) == token.lower
        and any(earlier.lower in ("i", "we", "they", "you") for earlier in tokens[:index])
    )


def _small_word_tag(token: Token, previous: Token, following: Token) -> str | None:
    word = token.lower
    if word == "'s" and (previous.tag in ("PRP", "WP", "SUB", "EDGE") or previous.lower == "let"):
        return "VBZ"
    if word == "'" and previous.lower.endswith("s") and following.tag in ("NN", "NNS", "JJ"):
        return "POS"
    if word in ("instead", "rather") and following.lower in ("of", "than"):
        return "IN"
    if word == "her" and not following.tag.startswith(("NN", "JJ")):
        return "PRP"
    return None


def _open_word_tag(token: Token, previous: Token, following: Token, has_verb: bool) -> str:
    if token.tag in ("NN", "NNS", "JJ") or token.lower == "like":
        return _verb_tag(token.lower) if _acts_as_verb(token, previous, following, has_verb) else token.tag
    if token.tag.startswith("VB") and token.lower not in AUXILIARIES:
        return _verb_in_context(token, previous, following)
    return token.tag


def _is_infinitive(token: Token, governing: Token) -> bool:
    return verb_base(governing.lower) in _TAKE_INFINITIVE and verb_base(token.lower) == token.lower


def _verb_tag(word: str) -> str:
    if verb_base(word) == word:
        return "VBP"
    return "VBZ" if word.endswith("s") else "VBG" if word.endswith("ing") else "VBN"


def _acts_as_verb(token: Token, previous: Token, following: Token, has_verb: bool) -> bool:
    base = verb_base(token.lower)
    if base is None or previous.tag in _MODIFIERS:
        return False
    if previous.tag == "MD" or (previous.lower in DO and following.tag != "EDGE" and previous.lower != "did"):
        return base == token.lower
    if previous.lower in _SUBJECTS:
        return not (has_verb and previous.lower in ("it", "you"))
    if previous.lower in BE or previous.lower in ("stopped", "started"):
        return token.lower.endswith(("ing", "ed")) and following.tag in _OBJECT_OPENERS
    if previous.tag == "TO" or previous.lower == "did":
        return base == token.lower and following.tag in ("DT", "PRP$", "PRP", "NNP")
    if token.tag == "JJ" and not token.lower.endswith("ed"):
        return False
    if following.lower == "of" or following.tag in (*_FINITE, "EDGE", "SYM", ",", "CC", ":"):
        return False
    is_inflected = token.lower.endswith(("s", "ed")) and base != token.lower
    if previous.tag in ("CC", ",", ")", "WP"):
        return is_inflected and following.tag in _OBJECT_OPENERS and previous.lower != "whose"
    if has_verb or token.lower == "like":
        return False
    if is_inflected:
        return previous.tag in ("NNP", "NN", "CD", '"')
    if previous.tag == "NNP":
        return following.tag in _OBJECT_OPENERS - {"IN", "CD", "NNP"}
    return previous.tag == "NNS" and following.tag in _OBJECT_OPENERS


def _verb_in_context(token: Token, previous: Token, following: Token) -> str:
    if previous.tag in _MODIFIERS and previous.lower not in ("this", "all", "both", "these", "those"):
        if token.tag in ("VBN", "VBD"):
            return "JJ" if following.tag.startswith(("NN", "JJ")) else token.tag
        return "NNS" if token.tag == "VBZ" else "NN"
    if token.tag in ("VBN", "VBD") and previous.lower in BE and following.tag == "NNS":
        return "JJ"  # "are approved vendors"
    if token.tag == "VBG" and following.tag in ("EDGE", "SYM", ",", "CC") and previous.lower not in BE:
        return "NN"  # "I love hiking", "cloud hosting"
    if previous.tag == "IN" and token.tag in ("VB", "VBP"):
        return "NN"
    return token.tag
