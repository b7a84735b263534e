"""Prompts and answers built from what retrieval finds."""
