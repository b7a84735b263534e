"""This package traverses and ranks the structure of a graph."""
