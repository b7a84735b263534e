"""A seeded company history of any size, with common words, hub entities and near-duplicates."""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate, batched, product
from string import Formatter

from benchmarks.calls import Json, episode_of

FACTS_PER_EPISODE = 10
_ONE_APPROVED_IN = 200


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


_FIRST = _words(
    "Dana Omar Priya Chen Lucia Mateo Ingrid Kofi Yuki Noah Amara Felix Leila Tomas Hana Ravi Sofia Emeka Marta "
    "Jonas Aiko Diego Nadia Pavel Zara Liam Mei Ivan Chloe Tariq Elena Hugo Anika Sami Greta Kenji Rosa Viktor"
)
_STEMS = _words(
    "Ash Bel Cor Dun Ever Fen Gal Hart Iron Jun Kel Lark Mar Nor Oak Pem Quin Red Stan Thorn Ul Val West Yar "
    "Zel Brig Crest Dal Elm Fair Glen Holl Kings Lind Mon New Pen Rock Sil Wood"
)
_ENDINGS = _words("ford well ton more field wick by stead ley bridge dale mont worth gate haven side")
_TRADES = _words(
    "Logistics Systems Labs Foods Energy Capital Health Media Robotics Freight Security Textiles"
)
_AREAS = _words(
    "billing checkout search payroll inventory identity reporting shipping pricing messaging ledger catalog "
    "booking fraud analytics onboarding archive notification routing tax"
)
_PARTS = _words("service gateway worker database queue cache scheduler dashboard importer API")
_SLOTS = {
    "city": _words(
        "Berlin Lisbon Austin Osaka Nairobi Toronto Warsaw Lima Dublin Seoul Madrid Denver Pune Oslo Accra"
    ),
    "goods": _words(
        "laptops packaging cloud_storage office_chairs legal_advice catering sensors translation freight_insurance "
        "licences batteries uniforms printer_toner security_audits recruiting cables forklifts training_courses "
        "solar_panels lab_equipment cleaning marketing_videos steel_bolts coffee monitors survey_data"
    ),
    "fault": _words(
        "timeouts memory_leaks duplicate_charges slow_queries dropped_messages login_failures stale_prices "
        "deadlocks missing_emails corrupted_exports rounding_errors high_latency crashes packet_loss"
    ),
    "cause": _words(
        "an_expired_certificate a_bad_deploy a_full_disk a_schema_migration a_traffic_spike a_DNS_change "
        "a_clock_drift a_missing_index a_power_cut a_retry_storm a_library_upgrade a_firewall_rule"
    ),
    "topic": _words(
        "the_renewal the_budget data_retention the_roadmap delivery_delays the_price_increase the_audit hiring "
        "the_refund_policy the_warranty export_controls the_pilot payment_terms accessibility the_merger"
    ),
    "month": _words("January February March April May June July August September October November December"),
}
_ASIDES = (
    *[""] * 8,
    " after a long call with the customer",
    ", according to the weekly report",
    " and the team is still waiting for an update",
    ", which was later than planned",
    " because of concerns about {topic}",
    " during the {month} review",
    " while visiting the {city} office",
    ", and asked the finance team to follow up",
)
# A relation, the slots of its ends, a statement, and a question that it answers.
_FORMS = (
    ("SENT_INVOICE", "vendor", "person", "{vendor} sent {person} invoice {invoice} for {amount} of {goods}", "How much was invoice {invoice}?"),
    ("ORDERED_FROM", "person", "vendor", "{person} ordered {count} units of {goods} from {vendor}", "Who ordered {goods} from {vendor}?"),
    ("MET_WITH", "person", "vendor", "{person} met with {vendor} in {city} to discuss {topic}", "What did {person} discuss with {vendor}?"),
    ("DELIVERED_TO", "vendor", "city", "{vendor} delivered the {goods} to {city} {count} days late", "Which deliveries from {vendor} were late?"),
    ("RENEWED_WITH", "vendor", "person", "{vendor} renewed its contract for {goods} with {person} at {amount} a year", "When did {vendor} renew the contract?"),
    ("COMPLAINED_ABOUT", "vendor", "system", "{vendor} complained about {fault} in the {system}", "customer complaints about {fault}"),
    ("DEPENDS_ON", "system", "other_system", "The {system} has depended on the {other_system} since release {count}", "What does the {system} depend on?"),
    ("AFFECTED", "incident", "system", "Incident {incident} caused {fault} in the {system} for {count} minutes", "What happened in {incident}?"),
    ("INVESTIGATED", "person", "system", "{person} traced the {fault} in the {system} to {cause}", "Why did the {system} have {fault}?"),
    ("DEPLOYED", "person", "system", "{person} deployed a fix for {fault} to the {system} in {month}", "Who fixed the {system}?"),
    ("WORKED_WITH", "person", "other_person", "{person} asked {other_person} to prepare a summary of {topic}", "What is {other_person} working on?"),
    ("TRAVELLED_TO", "person", "city", "{person} travelled to {city} in {month} and spent {amount}", "Where did {person} travel in {month}?"),
    ("QUOTED", "vendor", "person", "{vendor} offered {person} a discount of {count} percent on {goods}", "best discount on {goods}"),
    ("PAID", "person", "vendor", "{person} paid {vendor} {amount} under purchase order {order}", "{order}"),
    ("RAISED", "person", "other_person", "{person} told {other_person} that {topic} needs a decision before {month}", "Who is worried about {topic}?"),
    ("OPENED_OFFICE", "vendor", "city", "{vendor} opened a site in {city} with {count} employees", "Does {vendor} have an office in {city}?"),
)  # fmt: skip
_RULE = (
    "NEEDS",
    "vendor",
    "person",
    "Orders of {goods} from {vendor} above {amount} need approval by {person}",
    "Who approves {goods}?",
)


class _Popular:
    """Draws names by Zipf's law, so a few are hubs and most are rare."""

    def __init__(self, names: Sequence[str], count: int, rng: random.Random) -> None:
        self._names = rng.sample(names, min(len(names), max(count, 10)))
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._names) + 1)))

    def draw(self, rng: random.Random) -> str:
        return rng.choices(self._names, cum_weights=self._weights)[0]


class Corpus:
    def __init__(self, size: int, seed: int = 7) -> None:
        self._rng = rng = random.Random(seed)
        surnames = ["".join(parts) for parts in product(_STEMS, _ENDINGS)]
        self._popular = {
            "person": _Popular([" ".join(name) for name in product(_FIRST, surnames)], size // 8, rng),
            "vendor": _Popular([" ".join(name) for name in product(surnames, _TRADES)], size // 16, rng),
            "system": _Popular([" ".join(name) for name in product(_AREAS, _PARTS)], size // 50, rng),
        }
        self.facts: list[Json] = []  # As external facts.
        self._questions: list[str] = []
        for number in range(size):
            self._add(number)

    def queries(self, count: int, seed: int = 1) -> list[str]:
        """Distinct questions, each about some fact."""
        distinct = list(dict.fromkeys(self._questions))
        return random.Random(seed).sample(distinct, min(count, len(distinct)))

    def episodes(self) -> Iterator[Json]:
        for number, facts in enumerate(batched(self.facts, FACTS_PER_EPISODE)):
            said = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=number)
            yield episode_of(facts) | {"reference_time": said.isoformat()}

    def _add(self, number: int) -> None:
        relation, subject, object_, statement, question = self._rng.choice(_FORMS)
        is_rule = number % _ONE_APPROVED_IN == 0
        if is_rule:
            relation, subject, object_, statement, question = _RULE
        statement += "." if is_rule else self._rng.choice(_ASIDES) + "."
        values = {slot: self._value(slot) for _, slot, _, _ in Formatter().parse(statement) if slot}
        fact = {
            "content": statement.format(**values),
            "subject": values[subject],
            "relation": relation,
            "object": values[object_],
        }
        self.facts.append(fact | ({"source": "approved_rule"} if is_rule else {}))
        self._questions.append(question.format(**values))

    def _value(self, slot: str) -> str:
        rng, kind = self._rng, slot.removeprefix("other_")
        if kind in self._popular:
            return self._popular[kind].draw(rng)
        if kind in _SLOTS:
            return rng.choice(_SLOTS[kind])
        numbers = {
            "count": str(rng.randint(2, 90)),
            "amount": f"${rng.randint(2, 900) * 50:,}",
            "invoice": f"INV-{rng.randint(2022, 2025)}-{rng.randint(0, 9999):04}",
            "incident": f"INC-{rng.randint(1, 3000)}",
            "order": f"PO-{rng.randint(10000, 99999)}",
        }
        return numbers[kind]
