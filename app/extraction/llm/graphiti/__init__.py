"""This package extracts and resolves by the steps of graphiti-core, none of which writes."""
