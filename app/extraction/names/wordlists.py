"""These English words show where a name begins and ends, and what it names."""

from app.text.listings import words
from app.text.spellings import LEGAL_SUFFIXES

# The words that names of organisations and places hold.
ORGANIZATION_WORDS = LEGAL_SUFFIXES | words(
    """university institute college school academy bank company group agency council committee ministry
    department association society foundation hospital clinic club labs systems technologies industries
    holdings partners logistics airlines party board bureau commission union solutions software insurance
    consulting media press supplies freight motors trust ventures associates federation"""
)
PLACE_ENDINGS = words(
    """city county state states province republic kingdom island islands river lake street road avenue lane
    square park valley bay beach airport station district building hall tower bridge"""
)
PLACE_WORDS = PLACE_ENDINGS | words("mount north south east west new san santa los las saint st fort port")
# Lower-case words inside a name: "Ludwig van Beethoven".
NAME_PARTICLES = words("de del della der den di da do dos du la le van von bin ibn al el y e & upon")
# Job titles are written with capitals but are not names.
JOB_TITLES = words(
    """ceo cto cfo coo cio ciso vp president chairman director manager head chief founder mayor governor
    minister senator officer engineer"""
)

# The common nouns that say what kind of thing a name is: "the vendor Acme", "Acme is a vendor".
WOMEN_NOUNS = words(
    "wife sister mother mom mum daughter aunt niece grandmother grandma girlfriend woman girl"
)
MEN_NOUNS = words("husband brother father dad son uncle nephew grandfather grandpa boyfriend man boy")
# "My daughter Dana" is introduced as someone new, and is not the Dana Ortiz whom memory knows.
PRIVATE_NOUNS = WOMEN_NOUNS | MEN_NOUNS | words("cousin child kid baby friend neighbor neighbour dog cat pet")
PERSON_NOUNS = (JOB_TITLES | PRIVATE_NOUNS) - words("dog cat pet") | words(
    """leader owner boss lead colleague coworker partner teacher doctor nurse patient student author writer
    artist player coach designer developer analyst lawyer accountant assistant contact person employee
    commander assignee"""
)
PLACE_NOUNS = words("city town village state country county province region district island area capital")
ORGANIZATION_NOUNS = words(
    """company firm business organization organisation vendor supplier customer client startup bank agency
    club band group school college university institute hospital manufacturer publisher employer"""
)
WORK_NOUNS = words("film movie book novel album song single series show game play opera poem drama comedy")
SERVICE_NOUNS = words(
    """api service svc worker cache db gateway proxy queue server cluster backend frontend daemon scheduler
    pipeline bot microservice"""
)
# A number after one of these is a name, even in lower case: "order 5512".
NUMBERED_NOUNS = words(
    """account order invoice ticket incident case claim issue bug pr po room flat unit apartment suite gate
    bus route flight platform policy contract shipment batch lot sprint rechnung bestellung auftrag konto
    wohnung zimmer raum pedido factura cuenta sala"""
)

# Products that people type in lower case, and that are no ordinary words.
TECHNOLOGIES = words(
    """postgres postgresql mysql mariadb sqlite mongodb redis memcached kafka rabbitmq elasticsearch
    clickhouse dynamodb bigquery kubernetes k8s docker terraform ansible nginx linux ubuntu debian macos ios
    aws gcp github gitlab jenkins jira grafana datadog javascript typescript kotlin golang graphql django"""
)
# These are written in capitals but are common nouns.
COMMON_ACRONYMS = words(
    """api db ui ux sdk cli ttl cpu gpu ram url id ids eta sla slo vat iban bic pdf csv faq kpi tls ssl dns
    vpn sso mfa 2fa pr po pin tv"""
)
TIME_ZONES = words("utc gmt cet cest bst est edt cst cdt mst mdt pst pdt ist jst eod eow asap")
CURRENCIES = words("usd eur gbp chf jpy aud sek nok dkk pln inr")
# A number before one of these is an amount, and no part of the name before it.
MEASURES = CURRENCIES | words("mg iu kg km gb mb tb")
