"""What is measured and said of The Tragedy of the Commons."""
