"""Lies about the card in The Tragedy of the Commons."""
