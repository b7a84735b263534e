"""A route is a signature, a docstring for API users and one service call."""
