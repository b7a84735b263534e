"""Small ontologies, and shorthands for uploading them."""

from pathlib import Path

from tests.support.memory import ok

CARS = (Path(__file__).parents[1] / "organising" / "cars.ttl").read_text(encoding="utf-8")
PREFIXES = CARS[: CARS.index("\n\n") + 1]  # Four lines.


def upload(memory, document, content_type="text/turtle"):
    return memory.http.put("/v1/ontology", content=document, headers={"Content-Type": content_type})


def put(memory, document=CARS):
    return ok(upload(memory, document))


def stated(memory):
    """The ontology's facts."""
    return sorted(fact["fact"] for fact in memory.all("/v1/facts") if fact["source"] == "application")


def names(memory, **filters):
    return sorted(entity["name"] for entity in memory.all("/v1/entities", **filters))
