"""These pure rules decide whether a later statement changes what an earlier one says."""
