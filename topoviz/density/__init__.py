"""`ModeFinder`: a map's density and peaks, joined with the groups of its rows."""
