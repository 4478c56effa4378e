"""/learn: short lessons, each a live experiment. Each setting is computed once, for everyone."""
