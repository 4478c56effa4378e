"""Importing this loads the code and compiled kernels that jobs need, so that no job waits for them."""
