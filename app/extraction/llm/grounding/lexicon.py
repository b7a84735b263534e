"""Grounding needs these closed classes of English words, and a few other languages' negations."""

from app.text.listings import words

# Dropped before any comparison: "does not work" and "works" differ only by "not".
SILENT = words("a an the do does")
AUXILIARIES = words("is are was were be been being has have had did")
PREPOSITIONS = words("about after as at before by during for from in into of on since through to via with")
# May be left out of a statement without changing what it claims.
ADVERBS = words("also currently finally just now recently still then today yesterday")
JOINERS = words("and but &")
STOPS = words(". , ; : ! ? 。 ， ； ！ ？ 、")
CLAUSE_OPENERS = words("; : who whom whose which that while whereas because although")

FIRST_PERSON = words("i me my myself")
THIRD_PERSON = words("he him his she her it its they them their")
POSSESSIVES = words("my his her its their")
PRONOUNS = FIRST_PERSON | THIRD_PERSON | words("we us our you your this that these those there")

FUNCTION_WORDS = (
    SILENT | AUXILIARIES | PREPOSITIONS | ADVERBS | JOINERS | PRONOUNS | CLAUSE_OPENERS | {"'s", "or"}
)

NEGATIONS = words(
    """not no never neither nor none nobody nothing cannot without
    nicht kein keine keinen nie ne pas jamais non nunca não не нет 不 没 未"""
)
# These make a statement something less than a claim that it is so.
HEDGES = words(
    """? if unless whether or may might could would should must can will maybe perhaps possibly probably
    according allegedly reportedly supposedly apparently rumor rumour rumored rumoured almost nearly hardly
    false untrue wrong former formerly ex used stopped quit failed refused refuses declined denied denies deny
    doubt doubts say says said claim claims claimed think thinks thought believe believes believed heard
    want wants wanted hope hopes hoped wish wishes plan plans planned planning going intend intends
    consider considers considered considering try tries tried ask asks asked suppose imagine pretend"""
)
# Leaving one of these out widens a statement.
LIMITS = words("only except until till when whenever within under over above below provided")

ENDINGS = words(
    "until till to through between and - – end ends ended expires expired left quit stopped longer"
)

NUMBER_WORDS = words(
    """one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty
    seventy eighty ninety hundred thousand million billion zero half twice $ € £ ¥ %"""
)
