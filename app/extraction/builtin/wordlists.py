"""These are the classes of English words that the grammar rules tell apart."""

from app.extraction.names.wordlists import ORGANIZATION_NOUNS, PLACE_NOUNS, WORK_NOUNS
from app.text.listings import words

# These only say what kind of thing a name is: "the city of Lyon" and "the Acme company" are Lyon and Acme.
KIND_NOUNS = (PLACE_NOUNS | ORGANIZATION_NOUNS | WORK_NOUNS - words("play show single")) | words(
    "team plan tier edition product platform app database system service language brand project incident"
)
# These only count or frame what follows "of": "a lot of coffee" is about coffee.
FRAMING_NOUNS = words(
    """kind type sort form variety lot lots bunch couple number bit piece pair set total one some
    photo picture pic image photography screenshot"""
)
# Too vague to be worth an entity.
VAGUE_NOUNS = FRAMING_NOUNS | words(
    """thing things stuff way ways time times day days week weeks month months year years moment moments
    while ones fun today tonight yesterday tomorrow morning evening night lately ton tons part place idea
    reason fact example course sense kinds guy guys look chance blast end"""
)
SITING_VERBS = words("base locate headquarter")
UNITS = words(
    """percent kg g km m cm mm ft lb lbs mph ms gb mb tb usd eur gbp million billion thousand hundred square
    cubic metre meter litre liter inch foot mile second minute hour day week month year"""
)
# A sentence made only of these, pronouns and other small words is small talk.
SMALL_TALK = words(
    """good great nice cool awesome amazing wonderful fantastic lovely sweet glad fine perfect excellent right
    sure true welcome best kind much lot lots long time morning afternoon evening night day later soon bye
    see hear sound sounds look looks talk talking chat chatting catch take care go going get got know mean
    means agree agreed appreciate appreciated hope hoping keep let sharing asking problem worries luck new up
    thing things one guys man mate buddy dude folks noted understood makes sense way out ok alright
    meet happened wait think doing done many"""
)
# These praise a thing without telling it apart from another.
PRAISE = words("good great nice cool awesome amazing wonderful fantastic lovely real")
