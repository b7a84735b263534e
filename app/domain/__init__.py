"""This package holds the records, the errors and the pure rules. Nothing here does I/O."""
