"""A fact as the store would return it, without a store."""

from app.store.graph.codec import fact_properties
from app.store.graph.fact_codec import TRACKED_COLUMNS


def row_of(fact, columns=TRACKED_COLUMNS):
    properties = fact_properties(fact)
    properties["episodes[0]"] = properties["episodes"][0]
    return [properties[column.removeprefix("n.")] for column in columns.split(", ")]
