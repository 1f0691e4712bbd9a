"""Our bots at other people's tables, and people at ours. Only `http`, `web` and `server` need FastAPI."""
