import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from app.api.schemas.episodes import EpisodeInput
from app.domain.model.authority import Source

HEADER = "subject,relation,object,content,valid_at,confidence,exclusive"
ACME = 'Acme,ON_PLAN,Enterprise,"Acme is on Enterprise, for now.",2025-03-24,0.9,true'
CAFE = "Café,PAYS_BY,card,Café pays by card.,2025-01-02,1,false"
CLEAN = f"{HEADER}\n{ACME}\n{CAFE}\n"
FACTS = [
    {
        "subject": "Acme",
        "relation": "ON_PLAN",
        "object": "Enterprise",
        "content": "Acme is on Enterprise, for now.",
        "valid_at": "2025-03-24T00:00:00Z",
        "confidence": 0.9,
        "exclusive": True,
    },
    {
        "subject": "Café",
        "relation": "PAYS_BY",
        "object": "card",
        "content": "Café pays by card.",
        "valid_at": "2025-01-02T00:00:00Z",
        "confidence": 1,
        "exclusive": False,
    },
]
VARIANTS = {
    "clean": CLEAN,
    "title": f"Facts\nExported:,today\n\n{CLEAN}",
    "empty rows": f"{HEADER}\n\n{ACME}\n  \n,,,,,,\n{CAFE}\n,,,,,,",
    "headers in words": CLEAN.replace(
        HEADER, "Subject ,PREDICATE,Object,Fact,Valid From,Confidence,Exclusive"
    ),
    "german excel": f"sep=;\n{HEADER.replace(',', ';')}\n"
    "Acme;ON_PLAN;Enterprise;Acme is on Enterprise, for now.;24.03.2025;0,9;WAHR\n"
    "Café;PAYS_BY;card;Café pays by card.;02.01.2025;100%;FALSCH\n",
    "tabs": CLEAN.replace(",", "\t").replace("\t for", ", for"),
    "spaces": CLEAN.replace(",", ", ").replace(",  for", ", for"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "units and totals": f"{HEADER}\n,,,,,(%),\n{ACME}\n{CAFE}\nTotal,,,,,1.9,\n",
    "two files joined": f"{HEADER}\n{ACME}\n{HEADER}\n{CAFE}\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "other columns": f"{HEADER},owner\n{ACME},Dana\n{CAFE},Omar\n",
}


def workbook(*rows, change=lambda book: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it_gives_the_clean_facts_and_ids(read, variant):
    assert read.facts("a.csv", VARIANTS[variant]) == FACTS
    assert read.episodes("a.csv", VARIANTS[variant]) == read.episodes("a.csv", CLEAN)


def test_a_spreadsheets_unicode_text_is_a_table(read):
    assert read.facts("a.txt", VARIANTS["tabs"].encode("utf-16")) == FACTS


def test_a_workbook_gives_the_same_ids_as_its_csv(read):
    def as_an_old_mac_with_notes(book):
        book.epoch = CALENDAR_MAC_1904
        book.create_sheet("Read me", 0).append(["Ask Dana before editing."])

    saved = workbook(
        ["Facts"],
        [],
        [None, *HEADER.title().split(",")],
        [
            None,
            "Acme",
            "ON_PLAN",
            "Enterprise",
            FACTS[0]["content"],
            datetime.fromisoformat("2025-03-24"),
            0.9,
            True,
        ],
        [None, "Café", "PAYS_BY", "card", FACTS[1]["content"], 44197, 1, "no"],
        change=as_an_old_mac_with_notes,
    )
    assert read.values("external_id", "a.xlsx", saved) == read.values("external_id", "a.csv", CLEAN)
    assert 'sheet "Read me"' in read.document("a.xlsx", saved).notes[0]
    assert "only Read me, Sheet" in read.error("a.xlsx", saved, sheet="Rules")


def test_a_merged_cell_speaks_for_its_rows_and_triples_make_a_sentence(read):
    rows = (["subject", "relation", "object"], ["Acme", "hasSeats", 40.0], [None, "BASED_IN", "Oslo"])
    saved = workbook(*rows, change=lambda book: book.active.merge_cells("A2:A3"))
    assert read.values("content", "a.xlsx", saved) == ["Acme has seats 40.", "Acme based in Oslo."]


def test_a_formula_without_a_result_is_not_an_empty_cell(read):
    assert "cell B2" in read.error("a.xlsx", workbook(["fact", "until"], ["Acme pays.", "=TODAY()"]))


def test_in_one_column_a_comma_is_text(read):
    assert read.values(
        "content", "a.csv", 'Rules\n\nRule\nPay by bank, never by card.\n"Ask; always."\n'
    ) == [
        "Pay by bank, never by card.",
        "Ask; always.",
    ]


def test_nothing_is_approved_unless_asked_and_a_row_overrides_the_flag(read):
    plain = read.document("a.csv", "rule\nPay by bank.\n")
    assert plain.episodes[0]["source"] == "observation"
    assert "--source approved_rule" in plain.notes[0]
    marked = "rule,approved\nA.,yes\nB.,no\nC.,\n"
    assert read.values("source", "a.csv", marked, source=Source.APPROVED_RULE) == [
        "approved_rule",
        "observation",
        "approved_rule",
    ]


def test_columns_can_be_named_or_left_out_and_unread_ones_are_reported(read):
    table = "Policy,Source,Owner\nPay by bank.,Handbook,Dana\n"
    assert "--column content=HEADER" in read.error("a.csv", table)
    assert "--column source=" in read.error("a.csv", table, columns={"content": "policy"})
    document = read.document("a.csv", table, columns={"content": "policy", "source": ""})
    assert document.episodes[0]["content"] == "Pay by bank."
    assert '"Source", "Owner"' in document.notes[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("fact,tags\nA.,x\nPay by bank, not card,\n", "row 3: it has more values than the header"),
        ("fact,tags\nPay by bank, not card,x\n", 'row 2: "x" stands beyond the last column'),
        ('fact,tags\nA.,x\n"B.,x\nC.,x\n', "row 3: a quote is not closed"),
        ("fact,confidence\nA.,90\n", 'row 2, column "confidence": "90" is not a number from 0 to 1'),
        ("fact,subject\nA.,#REF!\n", 'row 2, column "subject": "#REF!" is a spreadsheet\'s error'),
        ("fact,exclusive\nA.,maybe\n", 'row 2, column "exclusive": "maybe" is neither'),
        ("fact,exclusive\nA.,true\n", "row 2: an exclusive fact needs"),
        ("fact,since,until\nA.,2025-02-01,2025-01-01\n", "row 2: it ends"),
        ("fact,text\nA.,B.\n", 'row 1: the columns "fact" and "text" both mean content'),
        ("subject,relation,object\nAcme,OWNS,\n", "row 2: it has neither a text nor"),
        (f"fact,subject\nA.,{'n' * 501}\n", "row 2: subject: String should have at most 500"),
        ("fact,external_ref\nA.,42\n", 'row 2, column "external_ref": "42" is not of the form'),
        ("fact\n", "it holds nothing to store"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_names_its_row_and_cause(read, table, message):
    assert read.error("a.csv", table).startswith(message)


CELLS = st.sampled_from(
    ["", "Acme", "-", "?", '"', "0,5", "true", "2025-03-04", "31/12/9999 23:59 -05", "a:b", "user", "x" * 150]
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        st.sampled_from([*HEADER.split(","), "until", "tags", "subject_type", "external_ref"]), CELLS
    )
)
def test_whatever_is_read_the_api_accepts(read, row):
    row = {"content": "Acme pays."} | row
    document = read.document("a.csv", ";".join(row) + "\n" + ";".join(row.values()))
    assert bool(document.error) != bool(document.episodes)
    for episode in document.episodes:
        EpisodeInput.model_validate(episode)


def test_rules_may_be_pinned_or_bound_to_entities(read):
    table = (
        "rule,Pinned,Applies to,approved\nBe brief.,yes,,yes\n"
        'Pay by bank.,no,"Acme, Inc., Globex",yes\nAsk first.,,"Lund, Peter; Initech",yes\nA note.,yes,,no\n'
    )
    document = read.document("a.csv", table)
    facts = [episode["external_facts"][0] for episode in document.episodes]
    assert [(fact.get("pinned"), fact.get("applies_to")) for fact in facts] == [
        (True, None),
        (None, ["Acme, Inc.", "Globex"]),
        (None, ["Lund, Peter", "Initech"]),
        (None, None),
    ]
    assert document.notes == ["left out pinned in rows that are not approved rules: 1"]
