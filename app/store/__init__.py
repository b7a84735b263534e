"""This package holds all Cypher and all Redis commands."""
