"""This package reads files, as people save them, into episodes. What is ambiguous is refused or noted."""
