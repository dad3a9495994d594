"""Reads source files. It is the only user of the parser."""
