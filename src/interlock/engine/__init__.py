"""Checks a change, for every gate alike. The entry is `check.check_change`."""
