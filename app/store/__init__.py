"""All Cypher and Redis."""
