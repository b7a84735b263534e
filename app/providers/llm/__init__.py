"""Language models behind one interface, with deadlines, retries and usage counts."""
