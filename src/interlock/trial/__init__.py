"""Compares and improves agent harnesses."""
