"""Code that runs inside test runners, so that they report each test and run only the files that were asked for.

This module is loaded at start-up in the project's Python, which may be old and does not have interlock installed.
"""

from __future__ import annotations

import json
import os
from importlib import import_module
from types import ModuleType
from typing import Any

VARIABLE = "INTERLOCK_RUN"
_PYTEST_PLUGIN = f"{__name__}.for_pytest"


class ResultWriter:
    """Writes one runner's results, as the lines that `interlock.runner.reports` reads."""

    def __init__(self, runner: str = "") -> None:
        self.directory = os.environ[VARIABLE]
        self._path = os.path.join(self.directory, f"{os.getpid()}-{os.urandom(4).hex()}.jsonl")
        with open(os.path.join(self.directory, "request.json"), encoding="utf-8") as file:
            request = json.load(file)
        self.root, files = request["root"], request["files"]
        self.runner = request["runners"].get(runner)
        """Its entry in the table of runners."""
        self.files = None if files is None else {os.path.realpath(path) for path in files}

    def wants(self, path: str) -> bool:
        return self.files is None or os.path.realpath(path) in self.files

    def write(self, **record: object) -> None:
        with open(self._path, "a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")


def hide_from_tests() -> None:
    """Leave alone any runner that a test itself starts."""
    os.environ.pop(VARIABLE, None)


class ImportHook:
    """Attaches a plugin when its runner is imported. It finds no module itself."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name == "_pytest.config" and VARIABLE in os.environ:
            os.environ["PYTEST_PLUGINS"] = ",".join([*other_plugins(), _PYTEST_PLUGIN])
        if name == "unittest.main" and VARIABLE in os.environ:  # the package imports its runner just before
            runner: ModuleType = import_module("unittest.runner")
            import_module(f"{__name__}.for_unittest").attach(runner.TextTestRunner)


def other_plugins() -> list[str]:
    return [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name not in ("", _PYTEST_PLUGIN)]
