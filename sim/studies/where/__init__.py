"""Show me a game where this happens: `run --where`."""
