"""This package cuts an episode into blocks that know who speaks and about what."""
