"""Judges what an agent did: rebuilds its edits and commands from a transcript, and runs the gates' rules on them.

Nothing in a transcript is run, and no path in it is opened.
"""
