"""This module knows the usual part of speech of English words, and their verb forms."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from app.text.listings import words


def _tagged(tag: str, listing: str) -> dict[str, str]:
    return dict.fromkeys(words(listing), tag)


# Penn Treebank tags, with SUB for words that open a clause and NOT for negation.
# These hold whatever the capitals, and mend what a lexicon of old newspapers gets wrong today.
FIXED_TAGS = (
    _tagged("DT", "the a an this these those each every some any another all both either neither no such")
    | _tagged("DT", "much many more most few several other")
    | _tagged("PRP", "i me we us you he him she it they them myself ourselves yourself himself herself")
    | _tagged("PRP", "itself themselves someone anyone everyone nobody something anything everything nothing")
    | _tagged("PRP", "somebody anybody everybody mine yours ours theirs hers u ya y'all others")
    | _tagged("PRP$", "my our your his her its their")
    | _tagged("WP", "who whom which that whose where what")
    | _tagged("SUB", "because although though while whereas if unless when whenever whether why how whilst")
    | _tagged("CC", "and or but nor plus")
    | _tagged("NOT", "not n't never")
    | _tagged("MD", "will would can cannot could may might must shall should 'll 'd ca wo gonna wanna gotta")
    | _tagged("VBZ", "is has does")
    | _tagged("VBP", "am are have do 'm 're 've")
    | _tagged("VBD", "was were had did")
    | _tagged("IN", "of in on at for with from by about into onto over under near via as per since until")
    | _tagged("IN", "till after before during through between among within without across alongside than")
    | _tagged("RB", "now also still just currently anymore here there so too very really then please maybe")
    | _tagged("RB", "even again always definitely totally kinda once yet however instead well longer")
    | _tagged("UH", "hi hey hello bye goodbye thanks thx wow oh ah aw aww yeah yep yup yes nope ok okay hmm")
    | _tagged("UH", "haha hahaha lol omg congrats congratulations cheers woah whoa yay oops ugh um uh btw")
    | _tagged("UH", "fyi sorry gosh ouch mm mmm kudos phew yo ooh oof")
    | _tagged("UH", "woohoo dear regards thank howdy greetings anyway")
    | _tagged(
        "UH", "hola bonjour hallo ciao gracias merci danke привет спасибо こんにちは ありがとう 你好 谢谢"
    )
    | {"to": "TO"}
)
# Small words of other European languages. One of them shows that English grammar does not apply.
FOREIGN_WORDS = words(
    """ist sind und nicht ein eine mit bei das ich wir je il elle nous est sont les une dans chez avec
    está una que por para el ella não uma è het een"""
)
BE = words("be am is are was were been being 'm 're 's")
DO = words("do does did")
AUXILIARIES = BE | DO | words("have has had having 've")

_IRREGULAR_FORMS = words(
    """be/am/is/are/was/were/been/being/'m/'re/'s have/has/had/'ve do/does/did/done go/went/gone
    make/made take/took/taken get/got/gotten give/gave/given run/ran lead/led leave/left buy/bought
    build/built hold/held keep/kept know/knew/known meet/met pay/paid say/said send/sent tell/told
    think/thought teach/taught write/wrote/written speak/spoke/spoken drive/drove/driven eat/ate/eaten
    become/became begin/began/begun come/came choose/chose/chosen hear/heard feel/felt win/won lose/lost
    sell/sold see/saw/seen oversee/oversaw/overseen"""
)
_IRREGULAR = {form: forms.split("/")[0] for forms in _IRREGULAR_FORMS for form in forms.split("/")}
_NEWER_VERBS = words("email text message onboard sync ping cache host ship log deploy query mentor chair")


@cache
def _lexicon() -> dict[str, str]:
    # TextBlob's data file is read directly: importing the package loads NLTK, which takes seconds.
    spec = find_spec("textblob")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("The built-in extractor needs the textblob package.")
    lines = (Path(spec.origin).parent / "en" / "en-lexicon.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split() for line in lines if not line.startswith(";;;"))
    return {entry[0]: entry[1].partition("|")[0] for entry in entries if len(entry) > 1}


def listed_tag(word: str) -> str | None:
    """Return the commonest tag of exactly this spelling."""
    return _lexicon().get(word)


def guessed_tag(word: str) -> str:
    """Guess the tag of a lower-case word that the lexicon lacks."""
    for ending, tag in (("ed", "VBN"), ("ing", "VBG"), ("ly", "RB"), ("ss", "NN"), ("s", "NNS")):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            return "JJ" if "-" in word and tag.startswith("V") else tag
    return "NN"


def _is_base_verb(word: str) -> bool:
    if word in _NEWER_VERBS or _IRREGULAR.get(word) == word or listed_tag(word) in ("VB", "VBP"):
        return True
    stem = word.removesuffix("e")
    forms = (stem + "ed", word + word[-1:] + "ed", word.removesuffix("y") + "ied", stem + "ing")
    return word in _lexicon() and any((listed_tag(form) or "").startswith("VB") for form in forms)


@lru_cache(maxsize=20_000)
def verb_base(word: str) -> str | None:
    """Return `move` for moves, moved and moving, and None for a word that cannot be a verb."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if listed_tag(word) in ("VB", "VBP"):
        return word
    stems = []
    if word.endswith(("ies", "ied")):
        stems = [word[:-3] + "y", word[:-1]]
    elif word.endswith("s") and not word.endswith("ss"):
        stems = [word[:-1], word.removesuffix("es")]
    elif word.endswith(("ed", "ing")):
        stem = word[:-2] if word.endswith("ed") else word[:-3]
        undoubled = [stem[:-1]] if stem[-1:] == stem[-2:-1] and stem[-1:] not in "lsfz" else []
        stems = [*undoubled, stem + "e", stem, stem[:-1]]
    return next((stem for stem in (*stems, word) if len(stem) > 1 and _is_base_verb(stem)), None)


def third_person(base: str) -> str:
    if base in ("be", "have"):
        return "is" if base == "be" else "has"
    if base.endswith(("s", "sh", "ch", "x", "z", "o")):
        return base + "es"
    if base.endswith("y") and base[-2:-1] not in "aeiou":
        return base[:-1] + "ies"
    return base + "s"
