"""Source text to facts. The only user of the parser."""
