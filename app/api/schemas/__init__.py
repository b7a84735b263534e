"""The shapes of requests and replies. Reply fields have no defaults, so clients see them as required."""
