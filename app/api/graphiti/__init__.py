"""This package serves the routes of Graphiti's own REST server, as a translation to our services."""
