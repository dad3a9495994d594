"""Python loads this at start-up in a scratch copy, so that an editable install yields the copy and not the checkout.

It runs in the project's Python, which may be older than interlock's and does not have it installed.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from typing import Any

CHECKOUT, COPY = os.environ.get("INTERLOCK_CHECKOUT", ""), os.environ.get("INTERLOCK_COPY", "")


def relocated(path: str) -> str:
    real = os.path.realpath(path)
    installed = "site-packages" in real or real.startswith(os.path.realpath(sys.base_prefix) + os.sep + "lib")
    if installed or (real + os.sep).startswith(COPY + os.sep) or not (real + os.sep).startswith(CHECKOUT + os.sep):
        return path
    return COPY + real[len(CHECKOUT) :]


class CopyFinder:
    """Some editable installs add no path, but a finder of their own."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        finders = [finder for finder in sys.meta_path if finder is not cls and hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or not spec.has_location or spec.origin is None or relocated(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(relocated(spec.origin)):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec_from_file_location(name, relocated(spec.origin))


def load_the_shadowed_module() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    if PathFinder.find_spec("sitecustomize"):
        del sys.modules["sitecustomize"]
        import_module("sitecustomize")


if CHECKOUT and COPY:
    sys.path[:] = [relocated(entry) if entry and entry != os.path.dirname(__file__) else entry for entry in sys.path]
    sys.meta_path.insert(0, CopyFinder)
    load_the_shadowed_module()
