"""This is the asynchronous client, from which the synchronous one is generated."""
