"""Random graphs, written both to the service and to networkx, which says what the tools should answer."""

from collections import Counter, defaultdict

import networkx as nx

METRICS = ("relation_count", "distinct_neighbors", "distinct_episode_count", "relation_type_count")
RELATIONS = ("CALLS", "OWNS", "PAGES", "BLOCKS", "ÜBERWACHT")
# The last two cannot be labels of FalkorDB nodes, which takes rankings down another path.
LABELS = ("Service", "Person", "Team", "on `call`", "Entity")
_STEMS = ("alpha", "Beta", "zeta", "Zulu", "Émile", "東京", "o'neil")


class Model:
    """Nodes are (group id, uuid). An edge's key is its fact's uuid."""

    def __init__(self):
        self.graph = nx.MultiDiGraph()
        self.group_ids = []

    def grow(self, memory, rng, entity_count, fact_count):
        """With hubs, parallel facts, self-loops, rules, ended facts, and facts that are stated again."""
        self.group_ids.append(memory.group_id)
        names = [f"{rng.choice(_STEMS)} {number}" for number in range(entity_count)]
        labels = {name: rng.sample(LABELS, rng.randint(0, 2)) for name in names}
        weights = [1 / rank for rank in range(1, entity_count + 1)]
        stated = []
        for number in range(fact_count):
            subject, object_ = rng.choices(names, weights, k=2)
            if rng.random() < 0.05:
                object_ = subject
            fact = {
                "content": f"n{number}",
                "subject": subject,
                "relation": rng.choices(RELATIONS, (8, 4, 2, 1, 1))[0],
                "object": object_,
                "subject_labels": labels[subject],
                "object_labels": labels[object_],
                "source": "approved_rule" if rng.random() < 0.1 else "observation",
            }
            stated.append(
                fact | ({"valid_at": "2020-01-01", "invalid_at": "2021-01-01"} if number % 9 == 0 else {})
            )
        current = [fact for fact in stated if "invalid_at" not in fact]
        episodes = [stated[start : start + 7] for start in range(0, fact_count, 7)]
        episodes += [rng.sample(current, 5) for _ in range(fact_count // 20)]
        jobs = memory.add_all({"content": "A log.", "external_facts": facts} for facts in episodes)
        for facts, job in zip(episodes, jobs, strict=True):
            stored = {edge["fact"]: edge for edge in job["edges"]}
            for fact in facts:
                self._note(fact, stored[fact["content"]], job["episode_uuid"])

    def _note(self, fact, stored, episode_uuid):
        """Takes only the uuids from the service."""
        ends = [(stored["group_id"], stored[end]["uuid"]) for end in ("source_entity", "target_entity")]
        for node, role in zip(ends, ("subject", "object"), strict=True):
            self.graph.add_node(node, name=fact[role], labels=set(fact[f"{role}_labels"]))
        if not self.graph.has_edge(*ends, stored["uuid"]):
            approved = fact["source"] == "approved_rule"
            self.graph.add_edge(
                *ends, stored["uuid"], relation=fact["relation"], approved=approved, episodes=set()
            )
        self.graph.edges[*ends, stored["uuid"]]["episodes"].add(episode_uuid)

    def delete_facts(self, memory, rng, count):
        own = [edge for edge in self.graph.edges if edge[0][0] == memory.group_id]
        for edge in rng.sample(own, count):
            memory.delete(f"/v1/facts/{edge[2]}")
            self.graph.remove_edge(*edge)
        self.graph.remove_nodes_from(list(nx.isolates(self.graph)))

    def profiles(self):
        values = {node: measures(self.graph, node) for node in self.graph}
        return {
            node: own
            | {
                "relation_histogram": Counter(d["relation"] for d in touching(self.graph, node)),
                "dataspace_percentiles": {
                    metric: sum(other[metric] < own[metric] for other in values.values()) / len(values)
                    for metric in METRICS
                },
                "percentile_scope": {"group_ids": self.group_ids, "entity_count": len(values)},
            }
            for node, own in values.items()
        }

    def ranking(self, metric, top_k, relation_types=(), node_labels=(), minimum_relation_count=0):
        """Pairs of a node and its value."""
        counted = self.graph.edge_subgraph(self._edges_with(relation_types))
        values = {node: measures(counted, node) for node in counted if self._labelled(node, node_labels)}
        ranked = [
            (n, own[metric]) for n, own in values.items() if own["relation_count"] >= minimum_relation_count
        ]
        return sorted(ranked, key=lambda item: (-item[1], self.graph.nodes[item[0]]["name"], item[0]))[:top_k]

    def expansion(self, seed_uuids, depth, edge_types=(), node_labels=()):
        seeds = {node for node in self.graph if node[1] in seed_uuids}
        allowed = [
            edge
            for edge in self._edges_with(edge_types)
            if all(end in seeds or self._labelled(end, node_labels) for end in edge[:2])
        ]
        walkable = nx.Graph(edge[:2] for edge in allowed)
        walkable.add_nodes_from(seeds)
        inner = {
            n for seed in seeds for n in nx.single_source_shortest_path_length(walkable, seed, depth - 1)
        }
        return self.graph.edge_subgraph(edge for edge in allowed if inner.intersection(edge[:2])).copy()

    def _edges_with(self, relations):
        edges = self.graph.edges(keys=True, data="relation")
        return [(a, b, uuid) for a, b, uuid, relation in edges if not relations or relation in relations]

    def _labelled(self, node, labels):
        return not labels or bool(self.graph.nodes[node]["labels"].intersection(labels))


def touching(graph, node):
    edges = [*graph.in_edges(node, keys=True, data=True), *graph.out_edges(node, keys=True, data=True)]
    return list({uuid: data for _, _, uuid, data in edges}.values())


def measures(graph, node):
    facts = touching(graph, node)
    return {
        "relation_count": graph.degree(node) - graph.number_of_edges(node, node),
        "distinct_neighbors": len(set(nx.all_neighbors(graph, node)) - {node}),
        "distinct_episode_count": len(set().union(*(fact["episodes"] for fact in facts))),
        "relation_type_count": len({fact["relation"] for fact in facts}),
    }


def local_metrics(subgraph, seed_uuids, depth):
    undirected = subgraph.to_undirected(as_view=True)
    seeds = [node for node in subgraph if node[1] in seed_uuids]
    coverage = Counter(
        n for seed in seeds for n in nx.single_source_shortest_path_length(undirected, seed, depth)
    )
    return {
        node: {metric: measures(subgraph, node)[metric] for metric in METRICS[:2]}
        | {"seed_coverage": coverage[node]}
        for node in subgraph
    }


def patterns(subgraph, end):
    """`end` is 0 for the source and 1 for the target."""
    alike = defaultdict(set)
    for edge in subgraph.edges(keys=True, data="relation"):
        alike[edge[end], edge[3]].add(edge[2])
    return {key: uuids for key, uuids in alike.items() if len(uuids) > 1}
