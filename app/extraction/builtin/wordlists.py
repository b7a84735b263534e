"""Classes of English words that the rules tell apart."""

from app.text.listings import words

LEGAL_SUFFIXES = words("inc ltd llc llp plc corp corporation co gmbh ag sa bv nv ab oy pty limited")
ORGANIZATION_WORDS = LEGAL_SUFFIXES | words(
    """university institute college school academy bank company group agency council committee ministry
    department association society foundation hospital club labs systems technologies industries holdings
    partners logistics airlines party board bureau commission union solutions software"""
)
PLACE_WORDS = words(
    """city county state states province republic kingdom island islands river lake mount street road avenue
    park valley bay beach airport station stadium district north south east west new san santa los las saint
    st fort port"""
)
# Lower-case words inside a name: "Ludwig van Beethoven".
NAME_PARTICLES = words("de del della der den di da do dos du la le van von bin al el y e & upon")
HONORIFICS = words("mr mrs ms mx dr prof sir")
# Job titles are written with capitals but are not names.
JOB_TITLES = words(
    """ceo cto cfo coo cio ciso vp president chairman director manager head chief founder mayor governor
    minister senator officer engineer"""
)
PERSON_NOUNS = JOB_TITLES | words(
    """leader owner boss lead colleague coworker friend partner wife husband sister brother mother father mom
    dad son daughter cousin aunt uncle neighbor neighbour teacher doctor author writer artist musician singer
    actor player coach politician designer developer analyst lawyer assistant contact person man woman"""
)
PLACE_NOUNS = words("city town village state country county province region district island area capital")
# These only say what kind of thing a name is: "the city of Lyon" and "the Acme company" are Lyon and Acme.
KIND_NOUNS = PLACE_NOUNS | words(
    """company firm business organization organisation vendor supplier customer client startup bank team club
    band group league label school college university institute airport stadium plan tier edition product
    platform app database system language film movie book album series game dish car ship brand project"""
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
    reason fact example course sense kinds guy guys look chance blast"""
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

# Common given names. They tell "Mark" from "mark" at the start of a sentence, and who "she" cannot be.
WOMENS_NAMES = words(
    """alice amy ana ann anna anne barbara carol claire diana elena elizabeth ella emily emma eva eve fatima
    grace hannah helen jane jennifer jessica julia karen kate laura linda lisa lucy maria mary maya mei mia
    nina olivia priya rachel rose sara sarah sofia sophie sue susan zoe"""
)
MENS_NAMES = words(
    """adam ahmed andrew ben bill bob brian carlos daniel dave david eric frank george henry ivan jack james
    joe john jose juan kevin liam luis marco marcus mark martin matt michael mike nick omar paul peter raj
    richard rob robert steve thomas tom victor william"""
)
GIVEN_NAMES = WOMENS_NAMES | MENS_NAMES | words("alex chris dana jamie kim lee max pat robin sam taylor will")
