"""This module marks the names in sentences that are not English, with most care for German and Spanish."""

import regex

from app.extraction.names.codes import is_identifier, is_service_name
from app.extraction.names.wordlists import COMMON_ACRONYMS, NAME_PARTICLES, TECHNOLOGIES, TIME_ZONES
from app.text.given_names import given_name_in
from app.text.lexicon import FIXED_TAGS, listed_tag
from app.text.listings import words
from app.text.spellings import HONORIFICS
from app.text.tokens import Token, token_at

_GERMAN_DETERMINERS = words(
    """der die das den dem des ein eine einen einem einer eines kein keine keinen keinem keiner am im vom zum
    zur beim ins dieser diese dieses diesen diesem jeder jede jedes jeden alle allen viele einige mein meine
    meinen meinem meiner sein seine seinen seinem seiner ihr ihre ihren ihrem ihrer unser unsere unseren
    unserem unserer zwei drei vier fünf sechs sieben acht neun zehn"""
)
_GERMAN = _GERMAN_DETERMINERS | words(
    """ich du er sie es wir man mich mir uns ihm ihn ihnen sich und oder aber denn doch sondern weil dass
    wenn ob als wie wer was wo wann warum welche obwohl während nachdem bevor damit ab an auf aus bei bis
    durch für gegen hinter in mit nach neben ohne seit über um unter von vor wegen zu zwischen laut trotz ist
    sind war waren hat haben hatte hatten wird werden wurde wurden kann können konnte konnten muss müssen
    soll sollen darf gibt nicht nie nur noch schon auch sehr mehr immer wieder dann danach dabei daher
    deshalb dort hier jetzt nun heute gestern morgen bitte danke leider außerdem zudem jedoch zunächst zuerst
    später bisher künftig ja nein so da uhr montag dienstag mittwoch donnerstag freitag samstag sonntag januar
    februar märz april mai juni juli august september oktober november dezember"""
)
_SPANISH_DETERMINERS = words(
    """el la los las un una unos unas al del este esta estos estas ese esa mi mis tu su sus nuestro nuestra
    cada todo toda todos todas otro otra"""
)
_SPANISH = _SPANISH_DETERMINERS | words(
    """lo eso esto yo él ella ellos ellas nosotros usted me te se nos
    le les y e o u pero ni que qué porque si sí aunque cuando cuándo como cómo donde dónde quién cuál
    mientras a ante con contra de desde durante en entre hacia hasta para por según sin sobre tras es son era
    fue fueron está están ha han hay hubo había será tiene no ya muy más también tampoco además ahora hoy ayer
    mañana luego después antes entonces aquí siempre nunca solo así dos tres lunes martes miércoles jueves
    viernes sábado domingo enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre
    diciembre"""
)
_OTHER_LANGUAGES = words(
    """je il elle nous vous ils est sont une dans chez avec pour sur et ce cette au aux ne pas não uma um os
    em com è gli della di che per nel sono het een ik wij zijn niet voor naar"""
)
FUNCTION_WORDS = _GERMAN | _SPANISH | _OTHER_LANGUAGES
_ONLY_FOREIGN = FUNCTION_WORDS.difference(NAME_PARTICLES, FIXED_TAGS)
# German writes every noun with a capital, so common ones are known by this list or by their ending.
_GERMAN_NOUNS = words(
    """jahr monat woche tag stunde minute sekunde zeit ende anfang termin frist mensch leute kind frau mann
    kunde kundin lieferant
    kollege kollegin mitarbeiter chef nutzer benutzer firma unternehmen team gruppe büro haus
    stadt land ort raum lager standort arbeit aufgabe projekt plan ziel frage antwort problem fehler ursache
    grund folge fall teil thema beispiel ergebnis bericht vertrag angebot auftrag preis kosten geld betrag
    euro prozent konto zahl nummer name adresse daten datei datenbank system software programm modul
    dienst server rechner netz speicher version zertifikat schlüssel passwort zugriff test paket ware
    produkt nachricht brief mail
    maßnahme regel schritt status stand überblick hilfe weg auto buch schule familie urlaub"""
)
_GERMAN_NOUN_ENDING = regex.compile(r".{2,}(?:ung|heit|keit|schaft|tion|tät|nis|tur|ismus)(?:en|se)?")
_GERMAN_INFLECTIONS = ("", "e", "en", "n", "s", "es", "er", "ern")
_VERB_OR_ADJECTIVE_ENDING = regex.compile(
    r".{3,}(?:ó|aron|ieron|[aei]mos|[aei]rán?|mente|ando|iendo|lich|ig|isch|bar|weise)"
)


def has_foreign_grammar(tokens: list[Token]) -> bool:
    """Return whether the function words of other languages outnumber those of English."""
    if _ONLY_FOREIGN.isdisjoint([token.lower for token in tokens]):
        return False
    balance = 0
    for index, token in enumerate(tokens):
        if token.text != token.lower and (index > 0 or _opens_name(tokens, index)):
            continue
        if token.lower not in FUNCTION_WORDS:
            balance -= token.lower in FIXED_TAGS
        elif token.lower in _ONLY_FOREIGN:
            balance += len(token.lower) > 1 and listed_tag(token.lower) in (None, "FW")
    return balance > 0


def retag_foreign(tokens: list[Token]) -> None:
    """Correct the tags that English rules gave, so that only names keep the tag NNP."""
    leaning = sum((token.lower in _GERMAN) - (token.lower in _SPANISH) for token in tokens)
    is_german = leaning > 0
    first = next((token for token in tokens if token.text[0].isalpha()), None)
    for index, token in enumerate(tokens):
        is_settled = token.tag == "UH" or is_identifier(token) or is_service_name(token.text)
        if is_settled or not token.text[0].isalpha():
            continue
        if token.lower in TECHNOLOGIES or (token.lower in HONORIFICS and _precedes_capital(tokens, index)):
            token.tag = "NNP"
        elif _is_function_word(tokens, index, is_first=token is first):
            token.tag = "FW"
        elif token.text[0].isupper():
            is_name = _is_name(tokens, index, is_first=token is first, is_german=is_german)
            token.tag = "NNP" if is_name else "NN"
            if is_german and token_at(tokens, index - 1).lower in ("des", "eines"):
                _drop_genitive(token)
        elif leaning:
            is_noun = not is_german and token_at(tokens, index - 1).lower in _SPANISH_DETERMINERS
            token.tag = "NN" if is_noun else "FW"


def _precedes_capital(tokens: list[Token], index: int) -> bool:
    return token_at(tokens, index + 1).text[:1].isupper()


def _opens_name(tokens: list[Token], index: int) -> bool:
    """Return True at the article of "Los Angeles" and "El Salvador"."""
    return tokens[index].text in ("El", "La", "Los", "Las") and _precedes_capital(tokens, index)


def _is_function_word(tokens: list[Token], index: int, *, is_first: bool) -> bool:
    token = tokens[index]
    if token.lower in TIME_ZONES or (token.text == "B." and token_at(tokens, index - 2).text == "z"):
        return True
    is_acronym = len(token.text) > 1 and token.text.isupper()
    return token.lower in FUNCTION_WORDS and not is_acronym and (is_first or not _opens_name(tokens, index))


def _is_name(tokens: list[Token], index: int, *, is_first: bool, is_german: bool) -> bool:
    token, before, following = tokens[index], token_at(tokens, index - 1), token_at(tokens, index + 1)
    if token.lower in COMMON_ACRONYMS:
        return False
    if given_name_in(token.text) or before.lower in HONORIFICS or given_name_in(before.text):
        return True
    if is_german and _is_german_noun(token.lower):
        return token.lower == "team" and _precedes_capital(tokens, index)
    if is_german and (before.tag == "CD" or before.lower.startswith("kein")):
        return _precedes_capital(tokens, index)
    if not is_first or _precedes_capital(tokens, index):
        return True
    takes_object = not is_german and following.lower in (*_SPANISH_DETERMINERS, "que")
    return not takes_object and not _VERB_OR_ADJECTIVE_ENDING.fullmatch(token.lower)


def _is_german_noun(word: str) -> bool:
    word = word.rpartition("-")[2]
    if _GERMAN_NOUN_ENDING.fullmatch(word):
        return True
    return any(word.removesuffix(ending) in _GERMAN_NOUNS for ending in _GERMAN_INFLECTIONS)


def _drop_genitive(token: Token) -> None:
    """Turn "des Lieferdienstes" into Lieferdienst, the form that other sentences use."""
    token.text = regex.sub(r"(?<=[^aeiou][tdgs])es$|(?<=[^s])s$", "", token.text)
    token.lower = token.text.lower()
