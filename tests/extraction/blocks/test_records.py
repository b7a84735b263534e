import json

import pytest

from app.domain.model.records import EpisodeKind
from app.extraction.blocks.wording import RECORD_STATE, fields_of, record_key

JSON = {"kind": EpisodeKind.JSON}
INVOICE = {"invoice_number": "VR-3317", "vendor": "Vantrell Resins", "amount": 470, "state": "open"}
INVOICE_FACTS = [
    "invoice VR-3317: vendor = Vantrell Resins; amount = 470",
    "invoice VR-3317 (Vantrell Resins): state = open",
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(INVOICE),
        "\ufeff" + json.dumps(INVOICE, indent=2).replace("\n", "\r\n"),
        json.dumps({"tool": "erp.get", "status": "ok", "request_id": "r1", "result": INVOICE}),
        json.dumps({"data": {"invoices": [INVOICE]}, "next_page": None}),
        f"Result: {json.dumps(INVOICE)}",
    ],
)
@pytest.mark.parametrize("kind", [EpisodeKind.JSON, EpisodeKind.TEXT])
def test_a_record_reads_the_same_however_it_is_wrapped(texts_of, content, kind):
    assert texts_of(content, kind=kind) == INVOICE_FACTS


def test_each_line_of_json_lines_is_a_record(texts_of):
    content = '{"id": "T-1", "status": "open"}\n{"id": "T-2", "status": "done"}\n'
    assert texts_of(content) == ["T-1: status = open", "T-2: status = done"]


def test_change_detection_can_read_a_record_back(facts_of):
    details, status = facts_of(json.dumps(INVOICE | {"amount": "4; 5: 6"}))
    assert fields_of(details.text) == {"vendor": "Vantrell Resins", "amount": "4, 5: 6"}
    assert record_key(details.text) == record_key(status.text) == record_key("VR-3317: state = paid")
    assert {(fact.subject.name, fact.state) for fact in (details, status)} == {("VR-3317", RECORD_STATE)}


def test_names_are_linked_and_figures_are_not(links_of):
    content = """{"name": "Acme", "seats": 40, "closed": null, "address": {"city": "Oslo"},
        "tags": ["gold", "eu"], "contact": [{"name": "Dana", "reportsTo": "Lee"}]}"""
    assert links_of(content, **JSON) == [
        "Acme HAS_ADDRESS_CITY Oslo",
        "Acme HAS_CONTACT Dana",
        "Dana REPORTS_TO Lee",
    ]


def test_the_passage_is_the_fields_as_written(facts_of):
    content = r'{"order_id": 7, "city" : "Z\u00fcrich", "paid": false}'
    assert [(fact.text, content[fact.start : fact.end]) for fact in facts_of(content, **JSON)] == [
        ("order 7: city = Zürich; paid = false", r'"city" : "Z\u00fcrich", "paid": false')
    ]


def test_a_long_value_is_kept_sentence_by_sentence(facts_of):
    content = '{"id": "T-9", "note": "Please call Priya Nair first. They pay late every time."}'
    assert [(fact.text, content[fact.start : fact.end]) for fact in facts_of(content, **JSON)] == [
        ("T-9, note: Please call Priya Nair first.", "Please call Priya Nair first."),
        ("T-9, note: They pay late every time.", "They pay late every time."),
    ]


def test_a_wide_record_keeps_every_field_in_a_few_short_facts(texts_of):
    fields = {f"field {letter}": f"value of {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"}
    texts = texts_of(json.dumps({"id": "T-9"} | fields))
    assert len(texts) == 4
    assert all(text.startswith("T-9: ") and len(text) < 300 for text in texts)
    assert {name: value for text in texts for name, value in fields_of(text).items()} == fields


@pytest.mark.parametrize(
    "document",
    [
        {"region": "EMEA"},
        {"payments": [{"amount": 20, "customer_id": "C-5"}]},
        {"vendor": "Acme", "total": 3},
    ],
)
def test_an_object_with_no_id_of_its_own_replaces_no_other(facts_of, document):
    assert {fact.state for fact in facts_of(json.dumps(document), **JSON)} == {None}


def test_an_object_without_a_name_takes_the_episodes(links_of):
    assert links_of('{"region": "EMEA"}', name="Rollout", **JSON) == ["Rollout HAS_REGION EMEA"]


def test_a_line_item_names_its_order(texts_of):
    order = {"order_id": "O-7", "lines": [{"sku": "KT-410", "quantity": 2}, {"fee": "gift wrap", "eur": 4}]}
    assert texts_of(json.dumps(order))[1:] == [
        "order O-7, line KT-410: quantity = 2",
        "order O-7, line: fee = gift wrap; eur = 4",
    ]


def test_invalid_json_is_read_as_prose(links_of):
    assert links_of("{Dana works at Acme", **JSON) == ["Dana WORKS_AT Acme"]


def test_rows_take_their_names_from_a_list_of_columns(texts_of):
    assert texts_of('{"columns": ["sku", "qty"], "rows": [["A-1", 3], ["B-2", 5]]}') == [
        "A-1: qty = 3",
        "B-2: qty = 5",
    ]


def test_a_question_about_one_record_is_answered_by_that_record(memory):
    other = INVOICE | {"invoice_number": "VR-3302", "state": "paid"}
    memory.add_all({"content": json.dumps(invoice)} for invoice in (INVOICE, other))
    assert memory.search("Is VR-3317 paid?")[0]["fact"] == INVOICE_FACTS[1]
