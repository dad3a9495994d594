"""Each coding agent's hook protocol. Translation only."""
