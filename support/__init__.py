"""What the tests and the benchmarks share: browser and server drivers, and generated tables."""
