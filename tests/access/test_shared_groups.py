import pytest

from app.access.scopes import Caller
from app.domain.model.errors import Unauthenticated
from app.domain.model.scope import Credential, Permission
from app.settings.loading import Settings
from app.wiring.access import claim_mapping
from tests.mcp.test_mcp import over_http, problem, reply
from tests.support.memory import Memory, ok, refused, texts

RULE, NOTE = "Refunds over 100 euros need a manager.", "Dana asked for a refund."


@pytest.fixture
def rules(memory):
    memory.add(RULE, source="approved_rule")
    return memory.group_id


@pytest.fixture
def key(service, rules):
    return service.new_key([f"{rules}_*"], ["read", "write", "approve"], read_groups=[rules])


def test_an_agent_writes_to_a_group_per_user_and_reads_the_rules_beside_it(service, rules, key):
    dana, anywhere = Memory(service, f"{rules}_dana", key), Memory(service, None, key)
    dana.add_fact(NOTE)

    for reader in (dana, anywhere):
        assert texts(reader.search("refund", group_ids=[dana.group_id, rules])) == [RULE, NOTE]
    assert [group["group_id"] for group in anywhere.all("/v1/groups")] == [rules, dana.group_id]
    refused(anywhere.http.get("/v1/facts"), 400, "missing_group_context")
    another_user = {"query": "refund", "group_ids": [f"{rules}_omar"]}
    refused(dana.http.post("/v1/facts/search", json=another_user), 422, "invalid_request")


async def test_the_same_holds_over_mcp(service, rules, key):
    dana = f"{rules}_dana"
    async with over_http(service.url, key, dana) as client:
        await reply(client, "create_longterm_memory", content=NOTE)
        found = await reply(client, "search_memory", query="refund", group_ids=[dana, rules])
        assert RULE in str(found) and NOTE in str(found)
    async with over_http(service.url, key, rules) as client:
        assert "only read" in (await problem(client, "create_longterm_memory", content=NOTE))["detail"]


@pytest.mark.parametrize(
    ("wanted", "status"),
    [
        ({"groups": ["acme_dana", "acme_eu_*", "acme_*", "solo"]}, 201),
        ({"read_groups": ["rules_hr", "rules_*", "acme_dana"]}, 201),
        ({"groups": ["acme*"]}, 403),
        ({"groups": ["*"]}, 403),
        ({"groups": ["solo*"]}, 403),
        ({"groups": ["rules_hr"]}, 403),
        ({"read_groups": ["rules*"]}, 403),
        ({"groups": ["acme_*_dana"]}, 422),
        ({"read_groups": ["rules_hr"], "scopes": ["admin"]}, 422),
        ({}, 422),
    ],
)
def test_no_key_grants_more_than_its_issuer_holds(service, wanted, status):
    issuer = service.client(
        key=service.new_key(["acme_*", "solo"], ["read", "admin"], read_groups=["rules_*"])
    )
    ok(issuer.post("/v1/keys", json={"agent_id": "new", "scopes": ["read"], **wanted}), status)


def test_a_tokens_malformed_pattern_covers_nothing():
    holder = Credential(agent_id="a", groups=("**", "a*c"), scopes=())
    assert not any(map(holder.covers, ("*", "abc", "a*")))


def test_a_token_has_prefixes_and_read_groups():
    mapping, claims = claim_mapping(Settings()), {"exp": 2e9, "sub": "bot", "scope": "read write"}
    both = mapping.credential(claims | {"groups": ["acme_*"], "read_groups": ["rules"]})
    assert Caller(both, "acme_dana").holds(Permission.WRITE)
    assert Caller(both, "rules").holds(Permission.READ)
    assert not Caller(both, "rules").holds(Permission.WRITE)
    assert Caller(mapping.credential(claims | {"read_groups": ["rules"]})).default_group_id == "rules"
    with pytest.raises(Unauthenticated, match="read_groups"):
        mapping.credential(claims | {"groups": [], "read_groups": "rules"})
