"""The measurements behind `speed.py`, a module for each kind of row."""
