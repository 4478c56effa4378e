"""Small helpers that know nothing of maps: atomic files, paths, input checks and wording."""
