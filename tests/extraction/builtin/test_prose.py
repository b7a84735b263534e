import pytest

from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.extractor import BuiltinExtractor
from app.extraction.extractor import ExtractionContext
from tests.extraction.samples import episode


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dana works at Acme.", ["Dana WORKS_AT Acme"]),
        ("Will is in IT.", ["Will IS_IN IT"]),
        ("Acme was founded by Omar Haddad.", ["Acme FOUNDED_BY Omar Haddad"]),
        ("Acme opened an office in Oslo.", ["Acme OPENED_OFFICE_IN Oslo"]),
        (
            "The payment service depends on Redis and Kafka.",
            ["payment service DEPENDS_ON Redis", "payment service DEPENDS_ON Kafka"],
        ),
        ("Ana and Ben founded Acme.", ["Ana FOUNDED Acme", "Ben FOUNDED Acme"]),
        (
            "Acme's CEO, Dana Ortiz, visited Globex.",
            ["Dana Ortiz IS_CEO_OF Acme", "Dana Ortiz VISITED Globex"],
        ),
        ("Globex, a wholesaler, bought Initech.", ["Globex IS_A wholesaler", "Globex BOUGHT Initech"]),
        ("Ben, who leads Sales, prefers email.", ["Ben LEADS Sales", "Ben PREFERS email"]),
        ("Dana works at Acme, which is based in Oslo.", ["Dana WORKS_AT Acme", "Acme BASED_IN Oslo"]),
        ("Founded in Oslo, Acme supplies Globex.", ["Acme FOUNDED_IN Oslo", "Acme SUPPLIES Globex"]),
        ("The owner of Bank of Tarsus is Lee.", ["Bank of Tarsus HAS_OWNER Lee"]),
        ("Acme was sold on 8 May 2023.", ["Acme SOLD_ON 2023-05-08"]),
        (
            "Acme upgraded to Enterprise on a 2-year term, closed by Dana.",
            ["Acme UPGRADED_TO Enterprise", "Acme CLOSED_BY Dana"],
        ),
        (
            "Ana from Austin, Texas joined Acme.",
            ["Ana IS_FROM Austin", "Ana IS_FROM Texas", "Ana JOINED Acme"],
        ),
        (
            "Born in Austin, Texas, Ana runs Acme.",
            ["Ana BORN_IN Austin", "Ana BORN_IN Texas", "Ana RUNS Acme"],
        ),
        ("Acme moved its office to Oslo.", ["Acme MOVED_OFFICE_TO Oslo"]),
        ("Acme doesn't use Oracle.", ["Acme DOES_NOT_USE Oracle"]),
        ("Dana isn't a member of Globex.", ["Dana IS_NOT_MEMBER_OF Globex"]),
        ("Acme uses Postgres, not MySQL.", ["Acme USES Postgres", "Acme RELATES_TO MySQL"]),
        ("Acme uses Postgres instead of MySQL.", ["Acme USES Postgres", "Acme USES_INSTEAD_OF MySQL"]),
        ("Neither Ana nor Ben works at Acme.", ["Ana RELATES_TO Ben", "Ana RELATES_TO Acme"]),
        ("Does Dana work at Acme?", ["Dana RELATES_TO Acme"]),
        ("佐藤さんは東京で働いています。", ["佐藤 RELATES_TO 東京"]),
        ("Офис находится в городе Москва.", ["Офис RELATES_TO Москва"]),
        ("Je travaille chez Renault.", ["Renault RELATES_TO travaille"]),
    ],
)
def test_links_a_sentence(links_of, text, expected):
    assert links_of(text) == expected


def test_each_fact_keeps_its_passage(facts_of):
    content = "Hello!\n\n- Dana works at Acme.  She lives in Oslo."
    assert [(content[fact.start : fact.end], fact.text) for fact in facts_of(content)] == [
        ("Dana works at Acme.", "Dana works at Acme."),
        ("She lives in Oslo.", "[Dana] lives in Oslo."),
    ]


@pytest.mark.parametrize(
    ("text", "subject", "wording"),
    [
        ("Alice met Bob. He works at Globex.", "Bob", "[Bob] works at Globex."),
        ("Dana joined Acme. It is based in Oslo.", "Acme", "[Acme] is based in Oslo."),
        ("Alice met Priya. She works at Globex.", "Alice", "She works at Globex."),
        ("Acme is based in Oslo. The company uses Redis.", "Acme", "The company uses Redis."),
        ("She works at Globex.", "Globex", "She works at Globex."),
    ],
)
def test_a_pronoun_is_rewritten_only_when_unambiguous(facts_of, text, subject, wording):
    fact = facts_of(text)[-1]
    assert (fact.subject.name, fact.text) == (subject, wording)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Dana Whitfield joined Acme. Whitfield uses Vim.", "Dana Whitfield"),
        ("Globex Ltd. sells valves. Globex uses Vim.", "Globex Ltd"),
        ("Dana Whitfield met Dana Ortiz. Dana uses Vim.", "Dana"),
        ("Ben likes New York. York uses Vim.", "York"),
    ],
)
def test_a_short_name_joins_only_the_one_full_name_it_can_mean(facts_of, text, name):
    assert facts_of(text)[-1].subject.name == name


def test_offers_short_forms_for_later_episodes(facts_of):
    person, place = facts_of("Dana Whitfield lives in New York. Omar lives in Paris.")
    assert (person.subject.short_forms, person.subject.labels) == (
        ("Dana", "Whitfield", "D. Whitfield"),
        ("Person",),
    )
    assert person.object.short_forms == ()
    assert (place.subject.may_be_short, place.object.may_be_short) == (True, False)


async def test_the_vocabulary_names_entities_and_relations():
    vocabulary = Vocabulary(names={"blue widget": "Blue Widget"}, relations={"made by": "MANUFACTURER"})
    context = ExtractionContext(memory=None, vocabulary=vocabulary)
    (fact,) = (await BuiltinExtractor().propose(episode("The blue widget is made by Acme."), context)).facts
    assert (fact.subject.name, fact.relation, fact.object.name) == ("Blue Widget", "MANUFACTURER", "Acme")
