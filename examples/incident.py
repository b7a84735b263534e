"""Investigates why a shop keeps failing, as an agent would: search, expand, subgraph, evidence."""

import httpx

from examples.connect import Json, connect

# A date, a title, the lines of a report, and the fact that each line states, if any.
REPORTS: list[tuple[str, str, list[tuple[str, str | None]]]] = [
    ("2025-02-11", "INC-101 review", [
        ("INC-101: checkout timed out for 25 minutes over lunch.", "INC-101|AFFECTED|Checkout"),
        ("Support took about forty calls.", None),
        ("INC-101 began when the Session Cache ran out of memory.", "INC-101|TRACED_TO|Session Cache"),
        ("Mirela Voss restarted the Session Cache.", "Mirela Voss|RESTARTED|Session Cache"),
    ]),
    ("2025-04-03", "INC-117 review", [
        ("INC-117: customers were logged out of the Storefront at random.", "INC-117|AFFECTED|Storefront"),
        ("We first blamed the morning's release, but a rollback changed nothing.", None),
        ("INC-117 came from the Session Cache evicting live keys.", "INC-117|TRACED_TO|Session Cache"),
    ]),
    ("2025-05-20", "INC-124 review", [
        ("INC-124: checkout declined every card for ten minutes.", "INC-124|AFFECTED|Checkout"),
        ("INC-124 was an expired certificate on the Card Gateway.", "INC-124|TRACED_TO|Card Gateway"),
    ]),
    ("2025-06-28", "INC-131 review", [
        ("INC-131: checkout lost baskets during the summer sale.", "INC-131|AFFECTED|Checkout"),
        ("INC-131 started as the Session Cache hit its 2 GB limit.", "INC-131|TRACED_TO|Session Cache"),
        ("Nobody has raised that limit since February.", None),
    ]),
]  # fmt: skip
RULE = "Restarting the Session Cache during a checkout outage needs the incident commander's consent."
QUERIES = ["checkout timed out", "customers logged out", "lost baskets", "cards declined"]


def episodes() -> list[Json]:
    """With an external id, running this again adds nothing twice."""
    reports = [
        {
            "name": title,
            "external_id": title,
            "reference_time": date,
            "content": " ".join(line for line, _ in lines),
            "external_facts": [fact(line, ends) for line, ends in lines if ends],
        }
        for date, title, lines in REPORTS
    ]
    rule = fact(RULE, "Session Cache|GUARDED_BY|Incident commander")
    return [
        *reports,
        {"external_id": "rule", "content": RULE, "source": "approved_rule", "external_facts": [rule]},
    ]


def fact(text: str, ends: str) -> Json:
    subject, relation, object_ = ends.split("|")
    labels = ["Incident"] if subject.startswith("INC-") else []
    return {
        "content": text,
        "subject": subject,
        "relation": relation,
        "object": object_,
        "subject_labels": labels,
    }


def call(client: httpx.Client, tool: str, **arguments: object) -> Json:
    reply: Json = client.post(f"/v1/{tool}", json=arguments).raise_for_status().json()
    return reply


def search(client: httpx.Client) -> list[str]:
    print("1. Search for each symptom, in one call")
    seeds = []
    for result in call(client, "search", queries=QUERIES)["results"]:
        best = next(match for match in result["matches"] if match.get("relation") == "AFFECTED")
        print(f"   {result['query']}: {best['fact']}")
        seeds.append(best["source_entity"]["uuid"])
    return seeds


def expand(client: httpx.Client, seeds: list[str]) -> None:
    print("\n2. Expand from those incidents")
    for edge in call(client, "expand", seed_uuids=seeds)["edges"]:
        print(f"   {edge['source_entity']['name']} {edge['relation']} {edge['target_entity']['name']}")


def common_cause(client: httpx.Client, seeds: list[str]) -> Json:
    print("\n3. Measure what they share")
    subgraph = call(client, "subgraph", seed_uuids=seeds, edge_types=["TRACED_TO"])
    pattern: Json = subgraph["local_metrics"]["same_target_patterns"][0]
    name = next(node["name"] for node in subgraph["nodes"] if node["uuid"] == pattern["entity_uuid"])
    print(f"   {pattern['count']} of {len(seeds)} incidents were traced to the {name}.")
    return pattern


def show_evidence(client: httpx.Client, pattern: Json) -> None:
    print("\n4. Read the evidence")
    for item in call(client, "evidence", edge_uuids=pattern["edge_uuids"])["evidence"]:
        for episode in item["episodes"]:
            text, start, end = episode["excerpt"], episode["passage_start"], episode["passage_end"]
            print(f"   {episode['reference_time'][:10]}, {episode['name']}")
            print(f"      {text[:start]}[{text[start:end]}]{text[end:]}")


def show_rule(client: httpx.Client, cause_uuid: str) -> None:
    print("\nBefore acting, expand from the cause. Approved facts come first:")
    (first,) = call(client, "expand", seed_uuids=[cause_uuid], limit=1)["edges"]
    print(f"   {first['fact']}")


def main() -> None:
    with connect("demo-incidents") as client:
        call(client, "episodes/bulk?wait=true", episodes=episodes())
        seeds = search(client)
        expand(client, seeds)
        pattern = common_cause(client, seeds)
        show_evidence(client, pattern)
        show_rule(client, pattern["entity_uuid"])


if __name__ == "__main__":
    main()
