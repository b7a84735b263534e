"""Tags, ontologies and communities."""
