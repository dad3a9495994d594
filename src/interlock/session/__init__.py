"""What the gates remember between calls: the turn's baseline, checkpoints of shell calls, and the log."""
