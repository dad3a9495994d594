"""Finds code by its syntax, for the built-in shields and for a project's own.

A language takes part with two tables: `shields`, what to look for, and `flow`, how its values are put together.
"""
