"""What a seat knows: as an observation, and as a JSON view that can be read back."""
