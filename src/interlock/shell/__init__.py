"""Command lines to words."""
