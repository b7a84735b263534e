"""Foreign attributes are the properties that a stock Graphiti graph had beyond our records.

They stay where they were.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from app.domain.export_format import Attributes
from app.store.graph.codec import Properties, entity_properties, episode_properties, fact_properties
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS, Kind
from app.store.graph.rank_features import VECTOR_PROPERTY
from app.store.graph.statement import Step

# Lists an element's attributes. Every adopted element has it.
NAMES = "adopted_attributes"
COLUMN = f"[name IN coalesce(n.{NAMES}, []) WHERE n[name] IS NOT NULL | [name, n[name]]]"
# What we store beside the properties that the codec gives.
UNCODED = frozenset({NAMES, "seq", "next_place", "name_embedding", "fact_embedding", VECTOR_PROPERTY})
_MAX_NAME_CHARS = 200
_PROPERTIES_OF: dict[Kind, Callable[[Any], Properties]] = {
    EPISODES: episode_properties,
    ENTITIES: entity_properties,
    FACTS: fact_properties,
}

type ByUuid = Mapping[str, Attributes]


def reserved_names(kind: Kind, record: object) -> frozenset[str]:
    """Return the names of our own properties on a record's element, which no attribute may have."""
    return UNCODED.union(_PROPERTIES_OF[kind](record))


def is_name(name: str) -> bool:
    """Return whether a name can be quoted in Cypher, where a property's name cannot be a parameter."""
    return 0 < len(name) <= _MAX_NAME_CHARS and name.isprintable() and "`" not in name


def steps(kind: Kind, by_uuid: ByUuid) -> list[Step]:
    values: list[tuple[str, str, object]] = []
    for uuid, attributes in by_uuid.items():
        values += [(uuid, NAMES, list(attributes)), *((uuid, *item) for item in attributes.items())]
    return value_steps(kind, values)


def value_steps(kind: Kind, values: Iterable[tuple[str, str, object]]) -> list[Step]:
    """Return the steps that set values, each given as an element's uuid, a name and the value."""
    rows: defaultdict[str, list[object]] = defaultdict(list)
    for uuid, name, value in values:
        if not is_name(name):
            raise ValueError("An attribute's name cannot be quoted")
        rows[name].append([uuid, value])
    return [
        Step(f"MATCH {kind.pattern} WHERE n.uuid = row[0] SET n.`{name}` = row[1]", named)
        for name, named in rows.items()
    ]
