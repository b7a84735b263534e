"""This package finds names in text, and tells what kind of thing each one stands for."""
