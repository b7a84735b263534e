"""This package commits a planned change to a graph in one guarded statement."""
