"""Playing a training as a film: the player, the main page's tab, and links that replay a run."""
