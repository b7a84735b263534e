"""This package reads and writes each kind of record in a graph."""
