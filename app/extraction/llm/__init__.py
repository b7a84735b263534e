"""This package extracts by a language model. The model proposes, and the rules in `grounding` decide."""
