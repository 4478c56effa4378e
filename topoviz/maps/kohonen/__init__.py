"""Maps ordered by a neighbourhood range that cools: the SOMs and kMER."""
