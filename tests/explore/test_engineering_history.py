"""An agent follows its guide over MCP, on postmortems and decision records in three languages."""

from pathlib import Path

from tests.mcp.test_mcp import over_http, reply

DOCUMENTS = sorted((Path(__file__).parent / "engineering").glob("*.md"))
REAL_THINGS = {
    *("INC-2041", "INC-2107", "INC-2150", "INC-2188", "ADR-007", "ADR-012"),
    *("Architektur der Software Lagerfuchs", "Lagerfuchs", "Etikettendienst"),
    *("checkout-api", "session-cache", "payments-worker", "ledger-service", "cart-service"),
    *("Kafka", "RabbitMQ", "PostgreSQL", "Redis"),
    *("Maren Tolliver", "Idris Fenwick", "Jörg Wendelin", "Team Cobalt", "Team Basalt"),
}
SERVICES_AND_PEOPLE = {
    "INC-2041": {"checkout-api", "session-cache", "cart-service", "Maren Tolliver", "Idris Fenwick"},
    "INC-2107": {"payments-worker", "session-cache", "checkout-api", "Maren Tolliver", "Idris Fenwick"},
    "INC-2150": {"Etikettendienst", "cert-manager", "Jörg Wendelin", "Annika Rösler"},
    "INC-2188": {"ledger-service", "Lucía Barrenechea"},
}


async def test_the_graph_tools_lead_to_real_things(memory):
    memory.add_all({"content": path.read_text(encoding="utf-8")} for path in DOCUMENTS)
    async with over_http(memory.service.url, group_id=memory.group_id) as client:
        rankings = [{"metric": metric, "top_k": 10} for metric in ("distinct_neighbors", "relation_count")]
        for ranking in (await reply(client, "search_longterm_memory_structure", rankings=rankings))[
            "rankings"
        ]:
            top = {entity["name"] for entity in ranking["entities"]}
            assert len(top) == 10
            assert top <= REAL_THINGS

        found = await reply(client, "search_longterm_memory", queries=list(SERVICES_AND_PEOPLE))
        for result in found["results"]:
            incident = next(match for match in result["matches"] if match["kind"] == "entity")
            assert (incident["name"], incident["labels"]) == (result["query"], ["Incident"])
            around = await reply(
                client,
                "expand_longterm_memory_graph",
                seed_uuids=[incident["uuid"]],
                node_labels=["Service", "Person"],
            )
            assert {node["name"] for node in around["nodes"]} == {
                incident["name"],
                *SERVICES_AND_PEOPLE[incident["name"]],
            }
            assert all(node["summary"] for node in around["nodes"])

    assert "checkout-api returned 5xx" in memory.entity("INC-2041")["summary"]
    assert "We will use RabbitMQ" not in memory.entity("RabbitMQ")["summary"]
