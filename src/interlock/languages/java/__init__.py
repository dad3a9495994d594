"""Reads Java."""
