"""Python for what a language's data file cannot say. Each module has an `EXTENSION`: see `testing.outline`."""
