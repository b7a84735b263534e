"""Extraction by rules, with no language model."""
