"""Reads agents' transcripts and finds what went wrong in them. `auditor.audit(paths)` is the way in."""
