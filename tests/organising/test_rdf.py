import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import Dataset

from app.domain.model.clock import utc_now
from app.domain.model.errors import InvalidRequest
from app.domain.model.ontology import Link
from app.domain.model.records import Entity
from app.organising.ontology_index import (
    MAX_LABELS_PER_ENTITY,
    MAX_LINKS_PER_CONCEPT,
    OntologyIndex,
    spell_out,
)
from app.organising.rdf import reading
from app.organising.rdf.parsing import parse, text_of
from tests.support.ontologies import CARS, PREFIXES

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")  # Of its own calls.

SAMPLES = Path(__file__).parents[1] / "readers" / "samples"
FORMATS = ["turtle", "nt", "n3", "nquads", "trig", "xml", "pretty-xml", "trix", "json-ld", "hext"]
RDF_XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="https://example.org/">'


def read(document, content_type=""):
    body = document.encode() if isinstance(document, str) else document
    return reading.ontology_of(parse(text_of(body, content_type))[0])


def written_as(name):
    dataset = Dataset()
    graph = dataset.graph("https://example.org/graph").parse(data=CARS, format="turtle")
    return (dataset if name in ("nquads", "trig", "trix") else graph).serialize(format=name)


def entity(name):
    return Entity(uuid="1", group_id="g", name=name, created_at=utc_now())


def labels(document, name):
    return OntologyIndex(read(document)).enriched(entity(name)).labels


def test_an_ontology_is_read_whole():
    ontology = read(CARS)
    assert ontology.title == "Cars"
    assert [link.text for link in ontology.links] == [
        "Car is a kind of Vehicle.",
        "car maker is a kind of Company.",
        "Malmö twinned with Tallinn.",
        "Nordwagen based in Malmö.",
        "Nordwagen produces Polar Coupé.",
    ]
    vocabulary = OntologyIndex(ontology).vocabulary
    assert vocabulary.names["nw motors"] == vocabulary.names["ノルトワーゲン"] == "Nordwagen"
    assert vocabulary.names["autohersteller"] == "car maker"
    assert (vocabulary.relations["builds"], vocabulary.relations["based in"]) == ("PRODUCES", "BASED_IN")
    assert vocabulary.classes["Company"] == "A business."


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_ontology(name):
    assert read(written_as(name)) == read(CARS)


@pytest.mark.parametrize("name", ["turtle", "nquads", "xml", "json-ld"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_file_saved_on_windows_is_the_same(name, encoding):
    assert read(("\n" + written_as(name)).replace("\n", "\r\n").encode(encoding)) == read(CARS)


def test_a_declared_encoding_is_followed():
    xml = f'<?xml version="1.0" encoding="ISO-8859-1"?>{RDF_XML}<e:City rdf:about="#Malmö"/></rdf:RDF>'
    assert labels(xml.encode("latin-1"), "malmö") == ("City",)
    turtle = PREFIXES + ":Malmö a :City ."
    assert read(turtle.encode("cp1252"), "text/turtle; charset=windows-1252") == read(turtle)


@pytest.mark.parametrize(
    ("document", "line"),
    [
        (PREFIXES + ":a a :B .\n\n\n:c a :D\n:e a :F .\n:g a :H .\n", 9),
        (PREFIXES + ":a a :B .\nunknown:c a :D .\n:e a :F .\n", 6),
        (PREFIXES + ':a rdfs:label "open .\n:e a :F .\n', 5),
        (PREFIXES + ":a a :B .\n:c a", 6),
        (PREFIXES + ':a a :B .\n:c rdfs:label "x"@1 .\n:e a :F .', 6),
        (PREFIXES + ":g {\n:a a :B .\n:c :d .\n}\n", 7),
        (PREFIXES.encode() + b":a a :B .\n:Malm\xf6 a :City .", 6),
        (PREFIXES + ":a a :B .\n\0", 6),
        ("<urn:a> <urn:b> <urn:c> <urn:g> .\n" * 6 + "<urn:a> <urn:b> .\n<urn:a> <urn:b> <urn:c> .\n", 7),
        (f'<?xml version="1.0"?>\n{RDF_XML}\n<e:City>\n</e:Town>\n</rdf:RDF>', 4),
        (f'{RDF_XML}\n\n<e:City rdf:about="#a" rdf:ID="a"/>\n</rdf:RDF>', 3),
        (f'{RDF_XML}\n\n<e:City><e:name xml:lang="1 2">x</e:name></e:City>\n</rdf:RDF>', 3),
        ('{\n"@id": "urn:a",\n"@type" "urn:B"\n}', 3),
        ("Name;Class\nNordwagen;Company\n", 1),
    ],
)
def test_a_broken_file_is_refused_with_its_line(document, line):
    with pytest.raises(InvalidRequest, match=f"at line {line}:"):
        read(document)


@settings(max_examples=150)
@given(st.sampled_from([CARS, *map(written_as, ["xml", "json-ld", "nquads", "trix", "hext"])]), st.data())
def test_any_damage_is_either_read_or_refused(document, data):
    start = data.draw(st.integers(0, len(document)))
    damaged = document[:start] + data.draw(st.text('<>"{}[].;:@\\ a', max_size=2)) + document[start + 3 :]
    try:
        assert OntologyIndex(read(damaged)).vocabulary.names
    except InvalidRequest as error:
        assert error.detail.startswith(("The ontology", "The document"))


def test_a_foreign_label_is_a_synonym_of_a_name_that_the_iri_spells_out():
    ontology = read((SAMPLES / "foreign-label.ttl").read_bytes())
    assert [link.text for link in ontology.links] == ["Minestrone is a kind of Soup."]
    assert OntologyIndex(ontology).vocabulary.names["sopa"] == "Soup"


@pytest.mark.parametrize(("iri", "label"), [("Q174", "São Paulo"), ("SaoPaulo", "São Paulo")])
def test_a_foreign_label_is_the_name_when_the_iri_offers_no_other(iri, label):
    (concept,) = read(f'{PREFIXES}:{iri} rdfs:label "{label}"@pt .').concepts
    assert concept.name == label


def test_entities_that_abbreviate_are_expanded():
    (concept,) = read((SAMPLES / "entity-abbreviations.owl").read_bytes()).concepts
    assert concept.label == "CarMaker"


@pytest.mark.parametrize(
    ("declarations", "uses", "cause"),
    [
        ('<!ENTITY b "b"><!ENTITY a "&b;&b;">', 1, "never expanded"),
        ('<!ENTITY b "b"><!ENTITY a "&#38;b;">', 1, "never expanded"),
        ('<!ENTITY % a "b">', 0, "never expanded"),
        ('<!ENTITY a SYSTEM "other.xml">', 1, "never fetched"),
        (f'<!ENTITY a "{"a" * 501}">', 1, "more than 500"),
        (f'<!ENTITY a "{"a" * 500}">', 110_000, "too much text"),
    ],
    ids=range(6),
)
def test_no_other_entity_is_expanded(declarations, uses, cause):
    with pytest.raises(InvalidRequest, match=cause):
        read(f'<!DOCTYPE r [{declarations}]>{RDF_XML}<e:City rdf:about="#{"&a;" * uses}"/></rdf:RDF>')


@pytest.mark.parametrize(
    ("document", "name"),
    [
        ((SAMPLES / "owl-xml.owx").read_bytes(), "OWL/XML"),
        ("# Cars\nPrefix(:=<urn:cars#>)\nOntology(<urn:cars>)", "functional syntax"),
        ("Prefix: : <urn:cars#>\nClass: Car", "Manchester syntax"),
        ("format-version: 1.2\n\n[Term]\nid: CAR:1", "OBO"),
    ],
    ids=range(4),
)
def test_an_ontology_that_is_not_rdf_is_named_with_what_to_save_it_as(document, name):
    with pytest.raises(InvalidRequest, match=f"{name}.* Save the ontology as RDF/XML or Turtle"):
        read(document)


def test_a_cycle_of_subclasses_gives_each_class_once():
    cycle = PREFIXES + ":A rdfs:subClassOf :B . :B rdfs:subClassOf :C . :C rdfs:subClassOf :A . :x a :B ."
    assert labels(cycle, "X") == ("B", "C", "A")


def test_equivalent_classes_and_skos_hierarchies_are_ancestors():
    document = (
        PREFIXES + ":Auto owl:equivalentClass :Car . :Vehicle skos:narrower :Car . :x a :Auto, owl:Thing ."
    )
    assert labels(document, "x") == ("Auto", "Car", "Vehicle")


def test_a_name_goes_before_anothers_synonym():
    document = PREFIXES + ':Mercury a :Planet . :Quicksilver a :Metal ; skos:altLabel "Mercury" .'
    assert labels(document, "mercury") == ("Planet",)


def test_a_deep_chain_and_a_hub_are_bounded():
    chain = "".join(f":C{n} rdfs:subClassOf :C{n + 1} , :Hub .\n" for n in range(1_200))
    index = OntologyIndex(read(PREFIXES + chain))
    assert len(index.enriched(entity("C0")).labels) == MAX_LABELS_PER_ENTITY
    assert len(index.links(entity("Hub"))) == MAX_LINKS_PER_CONCEPT


def test_too_many_concepts_are_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_CONCEPTS", 8)
    with pytest.raises(InvalidRequest, match="9 classes and individuals, and the limit is 8"):
        read(CARS)


def test_escapes_cannot_put_unstorable_characters_in_a_name():
    assert labels(PREFIXES + r':x a :B ; rdfs:label "a\u0000b\uD800c" .', "a b c") == ("B",)


def test_every_link_is_a_passage_of_an_episode_of_ordinary_length():
    links = [Link(0, "R", n, f"{n} {'x' * (n % 1_100)}") for n in range(1_500)]
    parts, passages = spell_out(links)
    assert max(map(len, parts)) <= 200_000
    assert [parts[part][start:end] for part, start, end in passages.values()] == [link.text for link in links]


def test_a_sealed_process_opens_no_file(tmp_path):
    (tmp_path / "own.txt").write_text("text")
    program = "from app.organising.rdf.sealing import seal_process as s; import sys; s(); open(sys.argv[1])"
    ended = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "own.txt"], capture_output=True, text=True
    )
    assert "PermissionError: an ontology may not refer to a file or a URL" in ended.stderr
