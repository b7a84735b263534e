import pytest

from app.domain.model.proposal import Proposal, ProposedEntity, ProposedFact
from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.endpoints import names_in
from app.extraction.names.vetting import with_tidy_names, without_secret_names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("14:12 Kafka lag grows", ["Kafka"]),
        ("09:41 UTC PagerDuty alerts on checkout-api p99 latency", ["PagerDuty", "checkout-api"]),
        ("The deploy of cart-service v2.18 dropped the TTL in PR #4412.", ["cart-service", "PR #4412"]),
        ("The follow-up on self-service is due in Q2.", []),
        ("Idempotency was lost. Rollback was quick.", []),
        ("Room 204 is near the stop of Bus 204.", ["Room 204", "Bus 204"]),
        ("We refunded order 5512, and we order 20 chairs for EUR 410.", ["order 5512"]),
        (
            "i met priya in berlin and she works at zalando on postgres",
            ["Priya", "Berlin", "Zalando", "postgres"],
        ),
        ("Ana takes vitamin D 800 IU on Mon.", ["Ana"]),
        (
            "La causa fue que ledger-service agotó las conexiones de PostgreSQL.",
            ["ledger-service", "PostgreSQL"],
        ),
        (
            "Ayer Carmen Ibáñez y Pedro de la Fuente fueron al Banco de España.",
            ["Carmen Ibáñez", "Pedro de la Fuente", "Banco de España"],
        ),
        ("Reiniciamos el servidor en Los Ángeles.", ["Los Ángeles"]),
        (
            "Für den Etikettendienst ist ab September Annika Rösler zuständig.",
            ["Etikettendienst", "Annika Rösler"],
        ),
        ("Ursache war um 11:20 Uhr ein Zertifikat des Etikettendienstes.", ["Etikettendienst"]),
        (
            "Gestern hat Frau Kessler die Lieferung an die Nordwind GmbH geschickt.",
            ["Frau Kessler", "Nordwind GmbH"],
        ),
        ("Under the Iron Sky is a 1951 British film by J. R. Hale.", ["Under the Iron Sky", "J. R. Hale"]),
        ("Ana read the novel A Night on the River from Penguin.", ["Ana", "A Night on the River", "Penguin"]),
        ("Charles the Bald met Louis I of France.", ["Charles the Bald", "Louis I of France"]),
        ("In May Tom moved auth-gateway to user-profile.", ["Tom", "auth-gateway", "user-profile"]),
        ("Ana moved Billing to Stripe.", ["Ana", "Billing", "Stripe"]),
    ],
)
def test_finds_whole_names_and_nothing_else(text, expected):
    assert [entity.name for entity in names_in(text)] == expected


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Dr Okoro", "Person"),
        ("Oyelaran Adeyemi", "Person"),
        ("Norvik Plumbing", "Organization"),
        ("Hale & Finch", "Organization"),
        ("University of Tartu", "Organization"),
        ("Team Red", "Team"),
        ("Lisbon", "Place"),
        ("14 Mill Road", "Place"),
        ("billing-worker", "Service"),
        ("Redis", "Technology"),
        ("INC-77", "Incident"),
        ("INV-2024-0042", "Invoice"),
        ("ana@example.com", "Email"),
        ("Acme", None),
    ],
)
def test_labels_common_kinds(name, label):
    (entity,) = names_in(f"They mentioned {name} twice.")
    assert (entity.name, entity.labels) == (name, (label,) if label else ())


def proposal(*pairs):
    return Proposal(
        tuple(
            ProposedFact(
                text=text, subject=ProposedEntity(a), relation="HAS", object=ProposedEntity(b), start=0, end=1
            )
            for text, a, b in pairs
        )
    )


def endpoints(proposed):
    return [(fact.subject.name, fact.object.name) for fact in proposed.facts]


def test_a_models_names_lose_times_and_function_words():
    given = proposal(
        ("", "14:12 Kafka", "Für den Lieferdienst"),
        ("", "The Hague", "de Gaulle"),
        ("", "in progress", "the Checkout API"),
    )
    tidied = with_tidy_names(given, Vocabulary())
    assert endpoints(tidied) == [
        ("Kafka", "Lieferdienst"),
        ("The Hague", "de Gaulle"),
        ("in progress", "Checkout API"),
    ]
    assert (tidied.facts[0].subject.labels, tidied.facts[0].subject.may_vary) == (("Technology",), True)


def test_a_fact_about_a_secret_is_kept_without_it_as_a_name():
    text = "The Acme password is Acme#Zq81."
    assert endpoints(without_secret_names(proposal((text, "Acme", "Zq81")), text)) == [("Acme", "Acme")]
    alone = proposal((text, "Acme#Zq81", "Zq81"))
    assert endpoints(without_secret_names(alone, text)) == [("password", "password")]
