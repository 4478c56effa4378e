"""The three pages: explore, learn and compare."""
