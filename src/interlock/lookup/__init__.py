"""Repository look-ups for agents, over the Model Context Protocol."""
