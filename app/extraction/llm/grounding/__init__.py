"""Pure checks of what a model proposed against what the episode says."""
