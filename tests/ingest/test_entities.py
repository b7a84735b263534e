"""Which names are one entity, what describes it, and what an erasure leaves of it."""

import json
import re

from tests.support.exports import export
from tests.support.memory import texts, triple


def names(memory):
    return {entity["name"] for entity in memory.all("/v1/entities")}


def turn(memory, content, speaker="Nora"):
    return memory.add(content, kind="message", speaker=speaker, session_id="chat")


def forget(memory, job):
    memory.delete(f"/v1/episodes/{job['episode_uuid']}")


def stored_text(memory):
    rows = memory.cypher("MATCH (n) RETURN properties(n) UNION ALL MATCH ()-[n]->() RETURN properties(n)")
    return (json.dumps(rows) + export(memory).decode()).lower()


def test_variants_join_and_namesakes_stay_apart_across_episodes(memory):
    for text in (
        "Peter Lund owns checkout-api.",
        "Peter K. Lund restarted the Checkout API.",
        "Dr. Peter Lund booked Room 204.",
        "Austin Reed missed Bus 204.",
        "Incident 4411 preceded Incident 4412.",
        "P. Lund moved to Austin.",
    ):
        memory.add(text)
    assert names(memory) == {
        *("Peter Lund", "checkout-api", "Room 204", "Bus 204"),
        *("Austin Reed", "Austin", "Incident 4411", "Incident 4412"),
    }
    assert [memory.entity(name)["labels"] for name in ("Peter Lund", "checkout-api", "Incident 4411")] == [
        ["Person"],
        ["Service"],
        ["Incident"],
    ]


def test_a_daughter_is_not_her_namesake(memory):
    memory.add("Dana Ortiz lives in Oslo.")
    turn(memory, "My daughter Dana moved to Leeds.")
    assert {"Dana Ortiz", "Dana"} <= names(memory)
    assert memory.entity("Dana Ortiz")["summary"] == "Dana Ortiz lives in Oslo."


def test_a_secret_is_never_a_name(memory):
    key = "AKIA" + "QW3RTY7UIOP2ASDF"
    turn(memory, f"My Jira password is Tr0ub4dor!Xy9. Omar deploys with {key}.")
    memory.add('{"name": "billing-db", "password": "Opensesame"}', kind="json")
    memory.add_fact("The vault password is Zq81!kLm.")
    found = " ".join(names(memory)).lower()
    assert not [piece for piece in ("tr0ub", "xy9", "akia", "opensesame", "zq81", "klm") if piece in found]
    assert "omar" in found


def test_a_summary_follows_ending_and_erasure(memory):
    memory.add("Omar Haddad is an engineer.")
    lives = memory.add("Omar Haddad lives in Porto.")["edges"][0]
    works = memory.add("Omar Haddad works at Globex.")
    omar = memory.entity("Omar Haddad")
    assert omar["summary"] == (
        "Omar Haddad is an engineer. Omar Haddad works at Globex. Omar Haddad lives in Porto."
    )
    memory.post(f"/v1/facts/{lives['uuid']}/invalidate")
    forget(memory, works)
    (found,) = memory.post("/v1/search", queries=["Omar Haddad"], limit_per_query=2)["results"]
    expanded = memory.post("/v1/expand", seed_uuids=[omar["uuid"]])["nodes"]
    shown = [memory.get(f"/v1/entities/{omar['uuid']}"), *found["matches"], *expanded]
    assert [one["summary"] for one in shown if one["uuid"] == omar["uuid"]] == [
        "Omar Haddad is an engineer."
    ] * 3
    assert memory.entity("Porto")["summary"] == ""


def test_a_hub_is_summarised_by_recent_facts_and_keeps_a_name_that_a_late_one_says(memory):
    first = memory.add("Ines Varga joined.")
    memory.add_all(
        {"content": " ".join(f"Ines owns X{n}." for n in range(k, k + 100))} for k in range(0, 600, 100)
    )
    memory.add("Ines Varga owns Y1.")
    assert "Ines Varga owns Y1." in memory.entity("Ines Varga")["summary"]
    forget(memory, first)
    assert len(memory.entity("Ines Varga")["summary"]) <= 300


def test_a_name_goes_with_its_only_source(memory):
    named = memory.add("Mary Qqsurname lives in Oslo.")
    memory.add("Mary works at Acme.")
    memory.add("Mary knows Omar.")
    memory.post("/v1/communities/build?wait=true")
    uuid = memory.entity("Mary Qqsurname")["uuid"]
    forget(memory, named)
    assert "qqsurname" not in stored_text(memory)
    assert memory.entity("Mary")["uuid"] == uuid
    (fact,) = [fact for fact in memory.search("Where does Mary work?") if "Acme" in fact["fact"]]
    assert fact["source_entity"] == {"uuid": uuid, "name": "Mary"}
    assert memory.add("Mary likes tea.")["edges"][0]["source_entity"]["uuid"] == uuid


def test_a_name_stays_while_an_episode_or_a_caller_gives_it(memory):
    first = memory.add("Mary Qqsurname lives in Oslo. Lena Berg lives in Oslo.")
    memory.add("Mary Qqsurname called. She works at Acme.")
    memory.add_fact(triple("Lena Berg", "LIKES", "tea") | {"content": "She likes tea."})
    forget(memory, first)
    assert {"Mary Qqsurname", "Lena Berg"} <= names(memory)


def test_a_name_that_a_pronoun_borrowed_goes_with_its_turn(memory):
    named = turn(memory, "Mary Qqsurname called today.")
    assert set(texts(turn(memory, "She works at Acme.")["edges"])) == {"Nora: [Mary] works at Acme."}
    assert "Nora: [Mary's] manager is Omar." in texts(turn(memory, "Her manager is Omar.")["edges"])
    forget(memory, named)
    assert not re.search(r"qqsurname|\bmary", stored_text(memory))
    assert texts(memory.search("works at Acme"))[0] == "Nora: [someone] works at Acme."


def test_a_typed_prefix_completes_any_word_of_a_name(memory):
    memory.add("Peter Lund owns checkout-api. Lumen Labs uses checkout-api.")

    def completed(prefix):
        return [item["name"] for item in memory.get("/v1/entities/completions", prefix=prefix)["items"]]

    assert completed("lu") == ["Lumen Labs", "Peter Lund"]
    assert completed("API") == ["checkout-api"]
    assert completed("und") == []
