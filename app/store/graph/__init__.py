"""This package runs Cypher on a group's graph, and defines how records are stored in it."""
