"""Credentials, and the scopes that they are checked into."""
