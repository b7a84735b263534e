"""Moving data: export, import, another embedder, and graphs that stock Graphiti wrote."""
