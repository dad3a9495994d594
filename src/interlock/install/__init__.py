"""Wires the gates into git and the coding agents."""
