"""These pure rules check what a model proposed against what the episode says."""
