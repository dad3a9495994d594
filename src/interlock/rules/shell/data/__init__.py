"""Commands that destroy what git does not hold: a database, a volume or infrastructure."""
