"""Python loads this at start-up in a scratch copy, so that an editable install yields the copy and not the checkout.

It runs in the project's Python, which may be older than interlock's and does not have it installed.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from typing import Any

CHECKOUT, COPY = os.environ.get("INTERLOCK_CHECKOUT", ""), os.environ.get("INTERLOCK_COPY", "")
STANDARD_LIBRARY = os.path.dirname(os.path.dirname(os.path.realpath(os.__file__)))


def relocated(path: str) -> str:
    real = os.path.realpath(path)
    is_installed = "site-packages" in real or is_inside(real, STANDARD_LIBRARY)
    if is_installed or is_inside(real, COPY) or not is_inside(real, CHECKOUT):
        return path
    return COPY + real[len(CHECKOUT) :]


def is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


class CopyFinder:
    """Some editable installs add no path, but a finder of their own."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        finders = [finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or not spec.has_location or spec.origin is None:
            return spec
        origin = relocated(spec.origin)
        if not os.path.exists(origin) and origin != spec.origin:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec if origin == spec.origin else spec_from_file_location(name, origin)


if CHECKOUT and COPY:
    sys.path[:] = [entry and relocated(entry) for entry in sys.path]
    sys.meta_path.insert(0, CopyFinder())
