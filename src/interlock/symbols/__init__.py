"""Name resolution, and the uses that a change to an interface breaks."""
