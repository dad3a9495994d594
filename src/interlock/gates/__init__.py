"""The moments at which a change is judged."""
