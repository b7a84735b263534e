"""Text in, proposal out. An extractor never writes."""
