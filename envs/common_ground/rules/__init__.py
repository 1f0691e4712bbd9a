"""The rules as kernels, a file for each section of the rulebook, and the values that they read."""
