"""One module for each coding agent's client: its hook protocol and its wiring. The gates make every decision."""
