"""The shapes of a map: its lattice, its Sammon projection and its kernel density."""
