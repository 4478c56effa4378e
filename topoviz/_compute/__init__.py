"""Fast arithmetic on rows: vector kernels, threads, distances, samples and principal axes."""
