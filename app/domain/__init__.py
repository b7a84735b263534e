"""Records, errors and the pure rules. Nothing here does I/O."""
