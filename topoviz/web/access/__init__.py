"""Who may come in, and which workspace is theirs."""
