"""Each game's own bots, and how an exported model reads its views."""
