"""From a map to its groups: density peaks, and the modes that the data supports."""
