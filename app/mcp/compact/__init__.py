"""This package shapes tool replies for a model's context: each thing once, and within a bound."""
