import secrets

import pytest

from tests.support.memory import Memory, refused, triple


@pytest.fixture(scope="module")
def memory(service):
    memory = Memory(service, f"lists-{secrets.token_hex(6)}")
    episodes = {
        "Ann": {"tags": ["a", "b"], "user_id": "u1", "speaker": "Zoë", "metadata": {"n": 42, "at": "a:b"}},
        "Bob": {"tags": ["a", "x,y"], "user_id": "u1", "metadata": {"n": 421, "paid": True}},
        "Cat": {"tags": ["x", "y"], "user_id": "u12", "metadata": {"user_id": "u1", "teams": ["eu", "us"]}},
    }
    for name, episode in episodes.items():
        memory.add_fact(triple(name, "KNOWS", f"{name}'s tutor"), **episode)
    return memory


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"tags": "a,b"}, ["Ann"]),
        ({"tags": '["A", "b"]'}, ["Ann"]),
        ({"tags": "b, y", "tag_mode": "any"}, ["Ann", "Cat"]),
        ({"tags": "x,y"}, ["Bob"]),
        ({"entity_uuid": "bob"}, ["Bob"]),
        ({"user_id": "u1"}, ["Ann", "Bob"]),
        ({"user_id": "u1", "approved": False, "tags": "b"}, ["Ann"]),
        ({"speaker": "ZOË"}, ["Ann"]),
        ({"metadata": ["n:42", "at:a:b"]}, ["Ann"]),
        ({"metadata": '{"paid": true}'}, ["Bob"]),
        ({"metadata": "teams:us"}, ["Cat"]),
        ({"metadata": "n:4"}, []),
    ],
)
def test_each_list_takes_the_filter(memory, params, expected):
    for path, field in (("facts", "fact"), ("episodes", "content"), ("entities", "name")):
        items = memory.all(f"/v1/{path}", **params, limit=1)
        assert sorted({item[field][:3] for item in items}) == expected, path
    assert memory.get("/v1/facts/counts", **params)["total"] == len(expected)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"metadata": "plan=pro"}, "key:value"),
        ({"metadata": '{"n": {"gte": 1}}'}, "plain values"),
        ({"created_after": "2025-02-01", "created_before": "2025-01-01"}, "nothing can match"),
        ({"approved": True, "proposed": True}, "nothing can match"),
    ],
)
def test_a_filter_that_can_never_match_says_why(memory, params, cause):
    assert cause in refused(memory.http.get("/v1/facts", params=params), 422, "invalid_request")
