"""The Tragedy of the Commons, a card game by Mark Chen: its rules as kernels."""
