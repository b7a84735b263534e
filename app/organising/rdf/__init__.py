"""RDF text in, an `Ontology` out. It runs in a child process, and touches nothing else."""
