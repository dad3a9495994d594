"""Makes Python import from one directory what it would have imported from others.

This runs at start-up in the project's Python, which may be older than interlock's and does not have it installed.
`interlock.runner.environment` copies the file, and appends the call to `install`.
"""

from __future__ import annotations

import os
import sys
from functools import lru_cache
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

STANDARD_LIBRARY = os.path.dirname(os.path.dirname(os.path.realpath(os.__file__)))
real_directory = lru_cache(maxsize=None)(os.path.realpath)  # to resolve each module anew takes a tenth of a start-up


def install(sources: list[str], destination: str) -> None:
    finder = RedirectingFinder(sources, destination)
    # setuptools' strict mode adds a directory of links, which the finder follows one by one.
    sys.path[:] = [entry if not entry or "__editable__." in entry else finder.relocate(entry) for entry in sys.path]
    sys.meta_path.insert(0, finder)
    if "INTERLOCK_RUN" in os.environ:
        load_probe(os.path.join(os.environ["INTERLOCK_RUN"], "probes", "__init__.py"))


def load_probe(path: str) -> None:
    """Load the module that makes test runners report their results."""
    spec = spec_from_file_location("interlock_probe", path)
    if spec and spec.loader and os.path.exists(path):
        sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
        sys.meta_path.insert(0, sys.modules[spec.name].ImportHook())


def is_inside(path: str, directory: str) -> bool:
    return (path + os.sep).startswith(directory + os.sep)


class RedirectingFinder:
    """Corrects what the other finders find, since some editable installs add no path but a finder of their own."""

    def __init__(self, sources: list[str], destination: str) -> None:
        self.destination = destination
        self.roots = sorted([*sources, destination], key=len, reverse=True)  # one worktree may lie inside another

    def relocate(self, path: str) -> str:
        directory, name = os.path.split(path)
        is_plain = os.path.isabs(path) and name not in ("", ".", "..") and not os.path.islink(path)
        real = os.path.join(real_directory(directory), name) if is_plain else os.path.realpath(path)
        root = next((root for root in self.roots if is_inside(real, root)), self.destination)
        is_installed = "site-packages" in real[len(root) :] or is_inside(real, STANDARD_LIBRARY)
        return path if root == self.destination or is_installed else self.destination + real[len(root) :]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        finders = [finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec")]
        spec: ModuleSpec | None = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        if spec is None:
            return None
        if not spec.has_location or spec.origin is None:
            portions = list(spec.submodule_search_locations or ())  # of a namespace package
            if (moved := [self.relocate(portion) for portion in portions]) != portions:
                spec.submodule_search_locations = moved
            return spec
        origin = self.relocate(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec_from_file_location(name, origin)
