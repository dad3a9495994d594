"""A guarded agent loop."""
