"""An invented bakery's memory, with rules, observations, a timeline and a conflict."""

from tests.support.memory import state, triple

RULE = "Orders from Harbor Mills over 2,000 EUR need Ines's signature."
LATE = "Harbor Mills delivered the rye flour two days late in March."
NET_30 = "Harbor Mills is paid on Net 30 terms."
NET_14 = "Harbor Mills now wants to be paid on Net 14 terms."
OLD_CONTACT = "Tomas Reyes is our contact at Harbor Mills."
NEW_CONTACT = "Mira Okafor took over as our contact at Harbor Mills."
OLD_PRICE = "Harbor Mills charges 410 EUR per tonne of rye."
NEW_PRICE = "Harbor Mills charges 445 EUR per tonne of rye."
CALL = (
    f"Called the mill about the spring schedule. {LATE} They blamed a broken sifter, "
    "which has since been replaced, and offered a credit on the next invoice."
)


def _said(text, fact):
    return fact | {"content": text}


def load_example(memory):
    def episode(facts, when, content=None, **more):
        content = content or " ".join(fact["content"] for fact in facts)
        return {"content": content, "external_facts": facts, "reference_time": when, **more}

    rule = _said(RULE, triple("Harbor Mills", "NEEDS_SIGNATURE_OF", "Ines Duarte"))
    late = _said(LATE, triple("Harbor Mills", "DELIVERED_LATE", "Rye flour"))
    net_30 = _said(NET_30, state("Harbor Mills", "PAYMENT_TERMS", "Net 30", "2024-02-01"))
    net_14 = _said(NET_14, state("Harbor Mills", "PAYMENT_TERMS", "Net 14", "2025-05-12"))
    old_contact = _said(OLD_CONTACT, state("Harbor Mills", "CONTACT", "Tomas Reyes", "2024-02-01"))
    new_contact = _said(NEW_CONTACT, state("Harbor Mills", "CONTACT", "Mira Okafor", "2025-04-01"))
    supplies = [
        triple("Harbor Mills", "SUPPLIES", "Canal Street Bakery"),
        triple("Fernhill Dairy", "SUPPLIES", "Canal Street Bakery"),
        triple("Ines Duarte", "MANAGES", "Canal Street Bakery"),
        triple("Canal Street Bakery", "BAKES", "Seeded rye loaf"),
        triple("Seeded rye loaf", "NEEDS", "Rye flour"),
        triple("Canal Street Bakery", "DELIVERS_TO", "Hotel Alder"),
    ]
    mail = f"Thanks for the order. {NET_14} Could you confirm by Friday?"
    memory.add_all(
        [
            episode([rule], "2024-06-03", source="approved_rule", name="Purchasing policy", tags=["finance"]),
            episode([net_30], "2024-02-01", source="application", name="Supplier record", tags=["finance"]),
            episode([old_contact], "2024-02-01", source="user"),
            episode([late], "2025-03-18", CALL, name="Call with the mill", tags=["deliveries"]),
            episode([new_contact], "2025-04-01", source="user"),
            episode([net_14], "2025-05-12", mail, name="Mail from the mill", tags=["finance"]),
            episode(supplies, "2024-09-09", source="application"),
        ]
    )
    return {fact["fact"]: fact for fact in memory.all("/v1/facts")}


def load_likely_change(memory):
    """Return the older fact, which still holds."""
    old, *_ = memory.add(OLD_PRICE, reference_time="2025-01-01")["edges"]
    memory.add(NEW_PRICE, reference_time="2025-06-01")
    return old
