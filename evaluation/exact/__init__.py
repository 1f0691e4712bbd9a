"""Measures with exact answers, for the corners of The Tragedy of the Commons that can be solved."""
