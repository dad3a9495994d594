"""The moments at which a change is checked. A gate builds a change, asks the engine, and words the verdict."""
