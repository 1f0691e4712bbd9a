"""Views and events as words and pictures."""
