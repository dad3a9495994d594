"""Finds code by its syntax: for the built-in shields, a project's own shields and `tests/special-cased`.

What to look for is in each language's data file. docs/shield-data.md describes those sections.
"""
