from app.domain.model.records import EpisodeKind

JSON = {"kind": EpisodeKind.JSON}


def test_nested_objects_and_arrays_become_links(links_of):
    content = """{"name": "Acme", "seats": 40, "closed": null, "address": {"city": "Oslo"},
        "tags": ["gold", "eu"], "contact": [{"name": "Dana", "reportsTo": "Lee"}]}"""
    assert links_of(content, **JSON) == [
        "Acme HAS_SEATS 40",
        "Acme HAS_ADDRESS_CITY Oslo",
        "Acme HAS_TAGS gold",
        "Acme HAS_TAGS eu",
        "Acme HAS_CONTACT Dana",
        "Dana REPORTS_TO Lee",
    ]


def test_the_passage_is_the_field_as_written(facts_of):
    content = r'{"order_id": 7, "city" : "Z\u00fcrich", "paid": false}'
    assert [(fact.text, content[fact.start : fact.end]) for fact in facts_of(content, **JSON)] == [
        ("order 7 city: Zürich", r'"city" : "Z\u00fcrich"'),
        ("order 7 paid: false", '"paid": false'),
    ]


def test_a_long_value_is_kept_sentence_by_sentence(facts_of):
    content = '{"name": "Acme", "note": "Please call Priya Nair first. They pay late every time."}'
    assert [(fact.text, fact.object.name) for fact in facts_of(content, **JSON)] == [
        ("Acme note: Please call Priya Nair first.", "Priya Nair"),
        ("Acme note: They pay late every time.", "Acme"),
    ]


def test_an_object_without_a_name_takes_the_episodes(links_of):
    assert links_of('{"region": "EMEA"}', name="Rollout", **JSON) == ["Rollout HAS_REGION EMEA"]


def test_invalid_json_is_read_as_prose(links_of):
    assert links_of("{Dana works at Acme", **JSON) == ["Dana WORKS_AT Acme"]
