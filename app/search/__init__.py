"""This package keeps an exact search index of each group in the process. It holds no text."""
