"""Common Ground. The names that `rules`, `view` and `render` share are at this level."""
