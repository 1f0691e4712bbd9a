"""What is measured and said of Common Ground."""
