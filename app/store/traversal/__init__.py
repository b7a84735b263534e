"""This package walks and ranks the structure of a graph."""
