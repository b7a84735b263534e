"""Models behind small interfaces: embedder, language model, reranker and tokenizer."""
