"""These rules tell what a query is after. The cues are English, but length counts in any language."""

import re
from collections.abc import Iterable

from app.text.proper_names import CALENDAR_WORDS
from app.text.terms import text_terms

# A query that has only these words and names asks for the rules themselves.
_RULE_WORDS = (
    "rule policy policies guideline guidance restriction requirement instruction procedure constraint"
)
_FILLER_WORDS = """know known tell list show give apply applicable govern follow exist regarding concerning
    everything anything information info memory remember special specific current approved place please"""
RULE_TERMS = frozenset(text_terms(_RULE_WORDS))
FILLER_TERMS = RULE_TERMS | frozenset(text_terms(_FILLER_WORDS))
_TIME_WORDS = """happen occur go going event news anything everything say discuss talk note record log tell
    summarise summarize recap show list today yesterday last past ago day week weekend month year morning
    afternoon evening night jan feb mar apr jun jul aug sep sept oct nov dec"""
_TIME_TERMS = frozenset(text_terms(" ".join([_TIME_WORDS, *CALENDAR_WORDS]))) | {"may"}

_SEEKS_GUIDANCE = re.compile(
    r"\b(?:(?:can|could|may|shall|am|(?:how|what) do) (?:i|we)\b(?! (?:have|know|find)\b)|should|must|ought"
    r"|allowed|permitted|ok(?:ay)?|needs?|needed|required?|ha(?:ve|s) to|supposed to|how to|what to do"
    r"|i'm|i am|we're|about to|wants? to)\b|(?:^|,)\W*(?:can|could|may)\b|^\W*\w{3,}ing \w+ (?:an?|the|to)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"\W*(?:\w+ )?(?:wh(?:at|o|om|ose|ich|en|ere|y)|how|is|are|was|were|do|does|did|ha(?:s|ve|d)|will)\b",
    re.IGNORECASE,
)
_TO_THE_ASSISTANT = re.compile(
    r"\b(?:you|your|assistant(?:'s)?|bot|agent)\b(?: \w+){0,2} (?:recommend|suggest|sa(?:y|id)|t(?:ell|old)"
    r"|advi[sc]|mention|propos|answer|repl|explain|g[ai]ve|wr[io]te|list|provid|offer|tip|idea)"
    r"|\bwas (?:recommended|suggested)\b|\bour (?:last|previous|earlier) (?:chat|conversation)\b",
    re.IGNORECASE,
)
_LONGEST_KEYWORD_QUERY, _LONGEST_QUESTION = 6, 16


def is_look_up(text: str, sentence_count: int, terms: Iterable[str]) -> bool:
    """Return whether the query merely asks for a fact, as "Who manages Northwind?" does.

    Any other describes a situation, such as "Northwind sent an invoice for $900. Put it in the run?".
    """
    text = text.replace("’", "'")
    is_question = _QUESTION.match(text) or text.rstrip().endswith(("?", "？", "؟"))
    longest = _LONGEST_QUESTION if is_question else _LONGEST_KEYWORD_QUERY
    is_plain = sentence_count == 1 and len(text.split()) <= longest and not _SEEKS_GUIDANCE.search(text)
    return is_plain and RULE_TERMS.isdisjoint(terms)


def asks_only_for_time(terms: Iterable[str]) -> bool:
    """Return whether a query that names a period has no other subject, as in "What happened on March 18?"."""
    return all(term in _TIME_TERMS or term[0].isdigit() for term in terms)


def addresses_assistant(text: str) -> bool:
    """Return whether the query asks what the assistant said, as in "What did you recommend?"."""
    return bool(_TO_THE_ASSISTANT.search(text))
