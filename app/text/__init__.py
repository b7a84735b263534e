"""This package analyses text: its terms, names, sentences and dates."""
