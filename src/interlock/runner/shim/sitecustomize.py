"""Python imports this at start-up. It loads `interlock_redirect`, then the `sitecustomize` that it hides, if any."""

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder

import_module("interlock_redirect")
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if PathFinder.find_spec("sitecustomize"):
    del sys.modules["sitecustomize"]
    import_module("sitecustomize")
