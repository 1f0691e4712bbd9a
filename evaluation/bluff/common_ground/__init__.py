"""Winning, hiding and catching in Common Ground."""
