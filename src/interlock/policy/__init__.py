"""The settings in `interlock.toml`."""
