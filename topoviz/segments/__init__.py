"""Groups that are made, not found: compact segments of a map, and what a user draws, merges and splits."""
