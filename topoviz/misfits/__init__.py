"""Which rows are unlike the training rows, and in which columns. It knows rows and labels, not maps."""
