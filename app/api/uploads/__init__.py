"""Reads and stores uploaded files."""
