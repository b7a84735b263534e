"""Files as people save them, read into episodes. What is ambiguous is refused, never guessed."""
