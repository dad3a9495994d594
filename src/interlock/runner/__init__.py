"""Runs a project's commands: as bounded processes, and in a copy that keeps them from the user's files."""
