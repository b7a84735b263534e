"""Extraction and resolution by the steps of graphiti-core, none of which writes."""
