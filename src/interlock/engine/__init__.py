"""Runs the rules over a change."""
