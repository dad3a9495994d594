"""Runs the project's own checks and tests."""
