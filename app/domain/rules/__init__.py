"""This package holds the pure rules that decide how memory changes."""
