"""Building and dropping the indexes of a graph, by its name."""

from collections.abc import Iterable

from app.store import schema
from app.store.connection import CommandRefused
from app.store.cypher import rows_of
from app.store.graph import GraphClient

# A vector index over millions of facts takes far longer than any one write may.
_LONGEST_BUILD_SECONDS = 6 * 3600.0
_DROP = {"RANGE": "DROP INDEX", "FULLTEXT": "DROP FULLTEXT INDEX", "VECTOR": "DROP VECTOR INDEX"}


async def build(
    client: GraphClient, name: str, statements: Iterable[str], seconds: float = _LONGEST_BUILD_SECONDS
) -> None:
    for statement in statements:
        try:
            await client.write(name, statement, {})
        except CommandRefused as error:
            if "already indexed" not in str(error):
                raise
    await client.wait_for_indexes(name, seconds)


def growth_without_vectors() -> list[str]:
    """For filling a graph. Its vectors are indexed once, at the end."""
    return [statement for statement in schema.growth_indexes(0) if "VECTOR" not in statement]


async def drop(client: GraphClient, name: str, labels: Iterable[str], *, only: str | None = None) -> None:
    """Drops the indexes of these labels and relationship types, or `only` those of one type."""
    query = (
        "CALL db.indexes() YIELD label, types, entitytype WHERE label IN $labels"
        " RETURN label, types, entitytype"
    )
    for label, fields, element in rows_of(await client.read_unchecked(name, query, {"labels": list(labels)})):
        pattern = f"(n:{label})" if element == "NODE" else f"()-[n:{label}]-()"
        for field, types in fields.items():
            for index_type in types:
                if only in (None, index_type):
                    await client.write(name, f"{_DROP[index_type]} FOR {pattern} ON (n.`{field}`)", {})
