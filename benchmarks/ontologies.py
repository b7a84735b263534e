"""Text2KGBench's ontologies in every RDF format, what they add to WebNLG's entities, and their cost."""

import secrets
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
from rdflib import Dataset, URIRef

from benchmarks.calls import Json, delete, fact_count, listed, load, load_once, wait_for_jobs
from benchmarks.command import LARGE, standalone
from benchmarks.corpus import Corpus
from benchmarks.link_scoring import load_examples
from benchmarks.report import table
from benchmarks.service import Service

_FORMATS = ("turtle", "nt", "n3", "xml", "json-ld", "hext", "nquads", "trig", "trix")
_WITH_GRAPHS = ("nquads", "trig", "trix")
_COUNTS = ("title", "class_count", "individual_count", "property_count", "relation_count")
# A word in an ontology's file name, and one in the name of the sentences on its subject.
_SUBJECTS = {"movie": "film", "company": "company", "space": "astronaut"}
_HEADER = (
    "Ontology",
    "Classes",
    "Properties",
    "Formats with the same result",
    "Sentences",
    "Stored entities enriched",
    "Enriched when uploaded first",
)


def run(service: Service, data: Path) -> list[str]:
    examples, rows = load_examples(data / "webnlg"), []
    for path in sorted((data / "ontologies").glob("*.ttl")):
        subject = next((topic for word, topic in _SUBJECTS.items() if word in path.stem), "")
        rows.append(_row(service, path, [{"content": e.text} for e in examples if subject in e.id]))
    return [*table(_HEADER, rows), "", _on_a_large_group(service, LARGE)]


def _row(service: Service, path: Path, episodes: list[Json]) -> list[str]:
    with service.client(f"ontology-{secrets.token_hex(4)}") as client:
        load(client, episodes)
        results = []
        for document in (path.read_bytes(), *_documents(path)):
            summary = _put(client, document)
            results.append(([summary[key] for key in _COUNTS], _enriched(client)))
            delete(client, "ontology")
        if _enriched(client)[0]:
            raise RuntimeError("A deleted ontology left its labels")
        delete(client, "group")
        _put(client, path.read_bytes())
        load(client, episodes)
        guided, guided_total = _enriched(client)
        delete(client, "group")
    (_, classes, _, properties, _), (stored, total) = results[0]
    return [
        path.stem,
        str(classes),
        str(properties),
        f"{results[1:].count(results[0])} of {len(_FORMATS)}",
        str(len(episodes)),
        f"{len(stored)} of {total}",
        f"{len(guided)} of {guided_total}",
    ]


def _documents(path: Path) -> Iterator[bytes]:
    dataset = Dataset()
    graph = dataset.graph(URIRef("urn:graph")).parse(data=path.read_bytes(), format="turtle")
    for name in _FORMATS:
        yield (dataset if name in _WITH_GRAPHS else graph).serialize(format=name, encoding="utf-8")


def _put(client: httpx.Client, document: bytes) -> Json:
    summary: Json = client.put("/v1/ontology", content=document).raise_for_status().json()
    return summary


def _enriched(client: httpx.Client) -> tuple[dict[str, list[str]], int]:
    """The labels of the entities that match, and the number of all."""
    entities = list(listed(client, "entities"))
    return {e["name"]: e["labels"] for e in entities if e["ontology_valid"]}, len(entities)


def _on_a_large_group(service: Service, size: int) -> str:
    """Every subject of the corpus is an individual, and one in ten has a relation."""
    corpus = Corpus(size)
    names = sorted({fact["subject"] for fact in corpus.facts})
    triples = [f'<urn:n{n}> a <urn:Known> ; rdfs:label "{name}" .' for n, name in enumerate(names)]
    triples += [f"<urn:n{n}> <urn:follows> <urn:n{n - 1}> ." for n in range(1, len(names), 10)]
    document = "\n".join(["@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .", *triples])
    with service.client(f"company-{size}") as client:
        load_once(client, corpus.episodes())
        before, started = fact_count(client), time.perf_counter()
        _put(client, document.encode())
        wait_for_jobs(client)
        applying = time.perf_counter() - started
        enriched, added = len(_enriched(client)[0]), fact_count(client) - before
        started = time.perf_counter()
        delete(client, "ontology")
        wait_for_jobs(client)
        deleting = time.perf_counter() - started
        if fact_count(client) != before or _enriched(client)[0]:
            raise RuntimeError("A deleted ontology left something behind")
    return (
        f"In a group of {size:,} facts, an ontology of {len(names):,} individuals"
        f" enriched {enriched:,} entities and added {added:,} facts in {applying:.1f} s."
        f" Deleting it took them back in {deleting:.1f} s."
    )


if __name__ == "__main__":
    standalone(run, __doc__)
