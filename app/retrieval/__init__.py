"""The one retrieval pipeline: candidates from the indexes, pure ranking, approved first."""
