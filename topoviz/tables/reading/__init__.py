"""From a file's bytes to a typed table: the formats, and the guesses that they need."""
