"""This package serves each group's change feed, and pushes it to webhooks."""
