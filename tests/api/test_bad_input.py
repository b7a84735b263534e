import pytest

from tests.support.memory import ok, refused, triple


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"content": "x", "colour": "red"}, "colour: unknown field"),
        ({"content": " \n"}, "content: must not be blank"),
        ({"content": "x" * 200_001}, "content"),
        ({"content": "a\0b"}, "NUL"),
        ({"content": "x", "reference_time": "03/04/2025"}, "ambiguous"),
        ({"content": "x", "reference_time": "2025-02-30"}, "reference_time"),
        ({"content": "x", "reference_time": 1700000000}, "RFC 3339"),
        ({"content": "x", "reference_time": "0001-01-01T00:00:00+14:00"}, "reference_time"),
        ({"content": "x", "replace": True}, "external_id"),
        ({"content": "x", "tags": [" "]}, "tags[0]"),
        ({"content": "x", "role": "boss"}, "role"),
        ({"content": "x", "metadata": {"a": {"b": 1}}}, "metadata.a: must be a string, number, boolean"),
        ({"content": "x", "metadata": {"a": 2**64}}, "metadata.a: must be a string, number, boolean"),
        ({"content": "x", "metadata": {"a": ["b\0"]}}, "metadata.a: must be a string, number, boolean"),
        ({"content": "x", "metadata": dict.fromkeys(map(str, range(33)), 1)}, "at most 32"),
        ({"content": "x", "metadata": dict.fromkeys("abcde", "x" * 2000)}, "at most 8192 bytes"),
        ({"content": "x", "external_facts": []}, "external_facts"),
        ({"content": "x", "external_facts": [{"content": "y", "exclusive": True}]}, "needs subject"),
        ({"content": "x", "external_facts": [{"content": "y", "relation": "--"}]}, "[0].relation"),
        (
            {
                "content": "x",
                "external_facts": [{"content": "y", "valid_at": "2025-01-02", "invalid_at": "2025-01-01"}],
            },
            "before valid_at",
        ),
    ],
)
def test_a_bad_episode_is_refused_with_its_cause_and_stores_nothing(memory, body, named):
    assert named in refused(memory.http.post("/v1/episodes", json=body), 422, "invalid_request")
    bulk = {"episodes": [{"content": "A good one."}, body]}
    assert "episodes[1]" in refused(memory.http.post("/v1/episodes/bulk", json=bulk), 422, "invalid_request")
    assert memory.get("/v1/group")["episode_count"] == 0


@pytest.mark.parametrize(
    "raw",
    [
        b'{"content": "\\ud800"}',
        b'{"content": "x", "\\ud800": 1}',
        b'{"content": "x", "name": "\\udc00"}',
        b'{"content": "x", "external_facts": [{"content": "y", "confidence": NaN}]}',
        b'{"content": "\xff"}',
        b'{"content": ',
        b"[" * 100_000,
        b"",
    ],
    ids=range(8),
)
def test_a_body_that_is_not_clean_json_is_a_422(memory, raw):
    response = memory.http.post("/v1/episodes", content=raw, headers={"Content-Type": "application/json"})
    refused(response, 422, "invalid_request")


def test_a_missing_content_type_is_named(memory):
    response = memory.http.post("/v1/episodes", data={"content": "x"})
    assert "Content-Type" in refused(response, 422, "invalid_request")


@pytest.mark.parametrize("group_id", ["a b", "a:b", "x" * 129, "*", "{a}", ""])
def test_an_invalid_group_id(service, group_id):
    refused(service.client(group_id).get("/v1/group"), 400, "invalid_group_id")


def test_the_group_may_be_left_out_only_when_the_credential_has_one(service):
    refused(service.client().get("/v1/group"), 400, "missing_group_context")
    assert ok(service.client(key=service.new_key(["only"], ["read"])).get("/v1/group"))["group_id"] == "only"


def test_unknown_routes_and_methods_have_the_one_error_shape(memory):
    refused(memory.http.get("/v1/nothing"), 404, "not_found")
    refused(memory.http.put("/v1/episodes"), 405, "method_not_allowed")
    assert "colour" in refused(memory.http.get("/v1/facts?colour=red"), 422, "invalid_request")


@pytest.mark.parametrize(
    "text",
    [
        '" }) DETACH DELETE (n) //',
        'back\\slash \\" \\n \\u0041 \\',
        "`) SET n:Admin //",
        "$epoch @terms:(a|b) -* %x%",
        "\x01\r\n\u2028😀",
    ],
)
def test_text_stays_text_in_every_field(memory, text):
    fact = triple(f"S {text}", "SAYS", f"O {text}", subject_labels=[f"L{text}", "Episodic", "MemoryGroup"])
    fact["external_refs"] = [{"system": f"s{text}", "id": f"i{text}"}]
    details = dict.fromkeys(("name", "source_description", "session_id", "external_id"), f"x{text}")
    stored = memory.add_fact(fact, tags=[f"t{text}"], **details)

    assert stored["fact"] == fact["content"]
    assert details.items() <= memory.get(f"/v1/episodes/{stored['episode_uuids'][0]}").items()
    assert memory.search(fact["content"], tags=[f"t{text}"]) == [stored]
    assert memory.all(
        "/v1/facts", session_id=f"x{text}", external_ref=f"i{text}", external_id=f"x{text}"
    ) == [stored]
    assert memory.get("/v1/group")["episode_count"] == 1


def test_times_are_read_as_utc(memory):
    spellings = {
        "2025-03-04": "2025-03-04T00:00:00Z",
        "2025-03-04T10:30:00": "2025-03-04T10:30:00Z",
        "2025-03-04 10:30:00.5+02:00": "2025-03-04T08:30:00.500000Z",
        "0001-01-01": "0001-01-01T00:00:00Z",
        "9999-12-31T23:59:59z": "9999-12-31T23:59:59Z",
    }
    for spelling, expected in spellings.items():
        job = memory.add(
            f"Dana met Omar yesterday, and will again next year, {expected}.", reference_time=spelling
        )
        assert {fact["reference_time"] for fact in job["edges"]} == {expected}
