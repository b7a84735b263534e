"""This module tells English from other languages, and those by their script."""

import regex

from app.text.listings import words
from app.text.proper_names import is_common
from app.text.terms import STOP_WORDS

ENGLISH, OTHER_LATIN, OTHER_SCRIPT = "English", "Latin", "Other"
_NAMED_SCRIPTS = ("Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Thai", "Hangul")
_RUN = regex.compile(
    "|".join(
        [
            r"(?P<Han>[\p{Han}\p{Hiragana}\p{Katakana}]+)",
            *(rf"(?P<{name}>[\p{{{name}}}\p{{M}}]+)" for name in (OTHER_LATIN, *_NAMED_SCRIPTS)),
            rf"(?P<{OTHER_SCRIPT}>[\p{{L}}\p{{M}}]+)",
        ]
    )
)
# The commonest words of German, Spanish, French, Italian, Portuguese and Dutch that English lacks.
_FOREIGN_FUNCTION_WORDS = words(
    """der das dem des ein eine einer einen und ist sind wird wurde wurden von zu zum zur im für auf nicht
    wer wie wo wann warum welche welcher welches el los las del una que qué quién cuál cómo dónde cuándo
    cuántos por para es se le les est une du dans qui quel quelle il della che di dove não uma qual quem het
    een wat"""
)
_SHARED_WITH_ENGLISH = words("a am an as do her i in is me no on so was will also")
_READ_CHARS = 500
_SENTENCE_WORDS = 5


def language_of(text: str) -> str:
    """Return `ENGLISH`, or else the name of the script that most of the text is written in."""
    runs = list(_RUN.finditer(text, 0, _READ_CHARS))
    latin = [run.group() for run in runs if run.lastgroup == OTHER_LATIN]
    # Names in Latin letters are common in every language, so only their lower-case words count.
    plain = [word for word in latin if word.islower()]
    others = [run for run in runs if run.lastgroup != OTHER_LATIN]
    if others and 2 * sum(len(run.group()) for run in others) >= sum(map(len, plain)):
        return max(others, key=lambda run: len(run.group())).lastgroup or OTHER_SCRIPT
    lowered = [word.lower() for word in (*latin[:1], *plain)]
    foreign = sum(word in _FOREIGN_FUNCTION_WORDS for word in lowered)
    if foreign > sum(word in STOP_WORDS and word not in _SHARED_WITH_ENGLISH for word in lowered):
        return OTHER_LATIN
    telling = [word for word in plain if len(word) > 2]
    unknown = [word for word in telling if not is_common(word)]
    # A few bare keywords, such as the names of programs, say nothing of the language.
    is_prose = len(latin) >= _SENTENCE_WORDS or text.rstrip().endswith("?") or not "".join(unknown).isascii()
    return OTHER_LATIN if is_prose and len(unknown) > max(1, len(telling) / 2) else ENGLISH
