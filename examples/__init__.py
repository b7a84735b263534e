"""Runnable examples: `python -m examples.vendors`."""
