"""The main page: train a map and explore it."""
