"""/compare: several maps of the same rows, side by side."""
