"""The two sides of a change, lazy and read-only."""
