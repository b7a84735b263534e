from datetime import UTC, datetime

import pytest

from benchmarks.corpus import Corpus
from tests.support.memory import Memory, state, texts, triple

WILL = {"content": "Will runs the IT desk.", "subject": "Will", "object": "IT"}
EXACT = {
    "Will": WILL["content"],
    "IT": WILL["content"],
    "throwaway _": "Python uses _ as a throwaway name.",
    "東京": "佐藤さんは東京で働いています。",
    "москва": "Офис находится в городе Москва.",
    "cafe lumiere": "The team meets at the Café Lumière.",
    "Dana": "Dana’s renewal is due.",
    "INV-2024-0042": "Invoice INV-2024-0042 is overdue.",
    "C++": "The engine is written in C++.",
    "C#": "The engine is written in C#.",
    "zeppelin": "First line\nzeppelin on the second.",
}
RIVALS = [
    "Invoice INV-2024-0041 is overdue.",
    "Invoice INV-2024-0043 is overdue.",
    "The engine is written in C.",
    "We will see whether it will rain.",
    "田中さんは京都で働いています。",
]


@pytest.fixture(scope="module", params=[("a", 100), ("with-hyphens-1", 700)], ids=["small", "indexed"])
def crowded(service, request):
    """One group below the size at which it gets a vector index, and one above."""
    name, size = request.param
    memory = Memory(service, name)
    others = [fact for fact in Corpus(size).facts if "Dana" not in fact["content"] and "source" not in fact]
    memory.add_facts(*others[: size // 2])
    memory.add_facts(WILL, *(text for text in EXACT.values() if text != WILL["content"]), *RIVALS)
    memory.add_facts(
        "The ferry is painted green.", "Our lighthouse needs a new lamp.", tags=["Rare", "coast"]
    )
    memory.add_facts("The tram depot floods in spring.", tags=["rare"])
    memory.add_facts(
        state("Ledger", "HOSTED_IN", "Oslo", "1990-01-01"), state("Ledger", "HOSTED_IN", "Rome", "2000-01-01")
    )
    memory.add_facts(*others[size // 2 :])
    yield memory
    memory.delete("/v1/group")


@pytest.mark.parametrize("query", EXACT)
def test_awkward_inputs_are_found_first(crowded, query):
    assert crowded.search(query)[0]["fact"] == EXACT[query]


@pytest.mark.parametrize("query", ["_", "a", "the of", "@terms:(", '"', "-", "*", "%%", "🙂", "x" * 10_000])
def test_any_query_is_answered(crowded, query):
    assert len(crowded.search(query)) <= 10


def test_a_query_of_ten_thousand_characters_finds_what_it_names(crowded):
    noise = " ".join(f"word{number}" for number in range(2000))
    query = f"{noise[:9950]} what about INV-2024-0042 then".ljust(10_000, "?")
    assert EXACT["INV-2024-0042"] in texts(crowded.search(query))


def test_meaning_finds_what_shares_no_word(crowded):
    assert crowded.search("boat colour")[0]["fact"] == "The ferry is painted green."


def test_what_memory_cannot_answer_returns_nothing(crowded):
    assert crowded.search("How do volcanoes form?") == []


def test_filters_apply_before_the_cut(crowded):
    query = "The ferry, the lighthouse and the tram delivered invoices for laptops late"
    assert len(crowded.search(query, tags=["rare"], max_facts=3)) == 3
    assert len(crowded.search(query, tags=[" RARE", "coast"])) == 2
    assert len(crowded.search(query, tags=["coast", "unused"], tag_mode="any")) == 2
    assert crowded.search(query, tags=["coast", "unused"]) == []
    assert texts(crowded.search("ledger service deployed fix", as_of="1995-01-01")) == [
        "Ledger hosted in Oslo."
    ]


def test_ended_facts_follow_the_others_unless_as_of_drops_them(memory):
    memory.add_facts(
        state("Dana", "LIVES_IN", "Oslo", "2020-01-01"), state("Dana", "LIVES_IN", "Rome", "2022-01-01")
    )
    assert texts(memory.search("Dana lives in Oslo")) == ["Dana lives in Rome.", "Dana lives in Oslo."]
    assert texts(memory.search("Dana", as_of="2021-12-31T23:59:59.999999")) == ["Dana lives in Oslo."]
    assert texts(memory.search("Dana", as_of="2022-01-01")) == ["Dana lives in Rome."]
    assert memory.search("Dana", as_of="2019-01-01") == []


def test_known_at_answers_as_memory_would_have(memory):
    def now():
        return datetime.now(UTC).isoformat()

    before = now()
    oslo = memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"))
    moments = [(now(), memory.search("Dana"))]
    for change in (
        lambda: memory.post(f"/v1/facts/{oslo['uuid']}/approve"),
        lambda: memory.add_fact(state("Dana", "LIVES_IN", "Rome", "2022-01-01")),
        lambda: memory.post(f"/v1/facts/{oslo['uuid']}/revoke"),
        lambda: memory.add_fact(
            state("Dana", "LIVES_IN", "Oslo", "2020-01-01"), source="user", tags=["late"]
        ),
        lambda: memory.add_fact(state("Dana", "LIVES_IN", "Lima", "2021-01-01"), source="user"),
    ):
        change()
        moments.append((now(), memory.search("Dana")))

    assert memory.search("Dana", known_at=before) == []
    for moment, facts in moments:
        then = memory.search("Dana", known_at=moment)
        assert sorted(then, key=str) == sorted(facts, key=str)
    assert texts(memory.search("Dana", known_at=moments[0][0], as_of="2023-01-01")) == ["Dana lives in Oslo."]
    assert memory.search("Dana", known_at=moments[0][0], tags=["late"]) == []


def test_a_reply_is_found_by_the_question_before_it(memory):
    turns = [
        ("Omar", "Which instrument did you take up this winter?"),
        ("Dana", "The cello, and my neighbours have been very patient."),
        ("Omar", "My tomatoes did badly in the greenhouse."),
    ]
    memory.add_all(
        {"content": text, "kind": "message", "speaker": who, "session_id": "s"} for who, text in turns
    )
    assert "cello" in memory.search("Which instrument did Dana take up?")[0]["fact"]


def test_a_date_in_the_query_picks_among_like_facts(memory):
    months = [f"2024-{month:02}-10" for month in range(1, 13)]
    memory.add_all(
        {"content": f"Dana audited warehouse W{n}.", "reference_time": day} for n, day in enumerate(months)
    )
    assert memory.search("What did Dana audit in June 2024?")[0]["reference_time"].startswith("2024-06")


def test_a_sentence_with_several_links_is_returned_once(memory):
    job = memory.add("Dana introduced Omar to Priya at Acme in Lisbon.")
    assert len(job["edges"]) > 1
    assert len(memory.search("Who did Dana introduce?")) == 1


def test_parallel_facts_stay_apart(memory):
    memory.add_facts(
        *(
            triple("Acme", "PAID", "Globex", external_refs=[{"system": "bank", "id": f"{n}"}])
            for n in range(3)
        )
    )
    assert len({fact["uuid"] for fact in memory.search("Acme paid Globex")}) == 3


def test_a_term_that_a_deletion_made_rare_finds_its_fact_again(memory):
    kept = "Grandmother keeps her favourite recipe for plum jam and apple cake in the tin labelled zq7."
    parcels = [{"content": f"Parcel {number} is labelled zq7."} for number in range(410)]
    doomed = memory.add("The parcel list.", external_facts=parcels)["episode_uuid"]
    memory.add_facts(kept, *(f"The harbour cranes lifted {number} containers." for number in range(150)))
    memory.search("harbour cranes zq7")  # The service notes that zq7 is common.
    memory.delete(f"/v1/episodes/{doomed}")
    assert kept in texts(memory.search("harbour cranes zq7"))


def test_search_follows_a_name_to_the_passage_that_completes_the_answer(memory):
    pages = {
        "Blue Harbour": "Blue Harbour is a 1974 drama directed by Ilse Varnhagen. It is set on the coast.",
        "Ilse Varnhagen": "Ilse Varnhagen grew up in Graz. She studied in Vienna. She retired in 1990.",
        **{
            f"Otto {name}": f"Otto {name} is a film director. He was born in Linz."
            for name in ["Abt", "Berg", "Carl", "Dorn", "Eck", "Falk"]
        },
    }
    memory.add_all({"content": f"{title}\n\n{text}", "name": title} for title, text in pages.items())
    found = texts(memory.search("Where was the director of the film Blue Harbour born?", max_facts=4))
    assert any("directed by Ilse Varnhagen" in text for text in found[:2])
    assert any("Graz" in text for text in found)
