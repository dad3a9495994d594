"""Records of an agent's run, and what it cost."""
