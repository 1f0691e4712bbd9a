"""Common Ground: its rules as kernels, a file for each section of the rulebook."""
