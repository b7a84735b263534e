"""This package reads and stores uploaded files."""
