"""How the frozen sets of bluffing opponents are trained. `benchmarks/bluff_set.py` runs it."""
