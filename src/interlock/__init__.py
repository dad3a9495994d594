"""Rules for coding agents, enforced in code."""

__version__ = "0.1.0"
