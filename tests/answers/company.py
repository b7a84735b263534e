"""A small company, and shorthands for asking about it."""

from tests.support.memory import store_client, triple


def said(content, subject, relation, object_, **more):
    return triple(subject, relation, object_, content=content, **more)


OWNERSHIP = said("Dana owns the billing service.", "Dana", "OWNS", "billing service")
WORKPLACE = said("Dana works in Lisbon.", "Dana", "WORKS_IN", "Lisbon")
COMPANY = (
    OWNERSHIP,
    WORKPLACE,
    said("Dana plays the cello.", "Dana", "PLAYS", "cello"),
    said("Omar owns the search service.", "Omar", "OWNS", "search service"),
    said("Omar works in Berlin.", "Omar", "WORKS_IN", "Berlin"),
    said("Omar deployed the billing service.", "Omar", "DEPLOYED", "billing service"),
    said("The billing service depends on the ledger.", "billing service", "DEPENDS_ON", "ledger"),
    said("Priya manages the ledger.", "Priya", "MANAGES", "ledger"),
    said("Priya works at Norwell.", "Priya", "WORKS_AT", "Norwell"),
    said("Norwell is based in Osaka.", "Norwell", "BASED_IN", "Osaka"),
    said("Alice takes metformin.", "Alice", "TAKES", "metformin"),
    said("Alice takes her tablets every morning at seven.", "Alice", "TAKES", "tablets"),
    said("Bob takes aspirin.", "Bob", "TAKES", "aspirin"),
    said("Bob takes it late at night.", "Bob", "TAKES_AT", "night"),
    said("Bob manages Alice.", "Bob", "MANAGES", "Alice"),
    said("Bob lives in Dublin.", "Bob", "LIVES_IN", "Dublin"),
    said("Alice lives in Madrid.", "Alice", "LIVES_IN", "Madrid"),
)
TWO_HOPS = "Which city does the owner of the billing service work in?"


def ask(memory, query, **options):
    return memory.post("/v1/answer", query=query, **options)


def cited(answer):
    return [citation["uuid"] for citation in answer["citations"]]


def stored_turns(memory):
    """Everything in the group's session keys, as one text."""
    readers = {
        "list": lambda store, key: store.lrange(key, 0, -1),
        "hash": lambda store, key: store.hgetall(key),
        "zset": lambda store, key: store.zrange(key, 0, -1),
    }
    with store_client(memory.service) as store:
        keys = store.scan_iter(f"memory:turns:{{{memory.group_id}}}:*", count=1000)
        return "\n".join(str(readers[store.type(key)](store, key)) for key in keys)
