"""Reads agents' transcripts and finds what went wrong in them."""
