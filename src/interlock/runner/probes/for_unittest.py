"""Listens to unittest's text runner, which Django's uses too."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

from . import VARIABLE, ResultWriter, hide_from_tests

_STATUS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def attach(runner_class: Any) -> None:
    run = runner_class.run

    def reporting(runner: Any, suite: Any) -> Any:
        if VARIABLE not in os.environ:
            return run(runner, suite)
        writer, make_result = ResultWriter(), runner._makeResult
        hide_from_tests()
        writer.write(event="start")
        _prepare(suite, writer)
        runner.failfast = False
        runner._makeResult = lambda: _Listener(make_result(), writer).result
        result = run(runner, suite)
        if not result.shouldStop:
            writer.write(event="end")
        return result

    runner_class.run = reporting


def _prepare(suite: Any, writer: ResultWriter) -> bool:
    """Drop the tests that were not asked for, and return whether any is left."""
    for name in ("subsuites", "_tests"):  # Django's parallel suite has the first
        if hasattr(suite, name):
            suite.failfast = False
            setattr(suite, name, [each for each in getattr(suite, name) if _prepare(each, writer)])
            return bool(getattr(suite, name))
    return writer.wants(path := _about(suite)["path"]) or not path or path.endswith("__init__.py")


class _Listener:
    def __init__(self, result: Any, writer: ResultWriter) -> None:
        self.result, self._writer = result, writer
        self._running: dict[str, dict[str, str]] = {}
        for method in (*_STATUS, "stopTest"):
            setattr(result, method, self._listening(method, getattr(result, method)))

    def _listening(self, method: str, original: Any) -> Any:
        def listen(test: Any, *arguments: Any) -> Any:
            if method in _STATUS:
                self._note(method, test, arguments[-1] if arguments else None)
            if (method == "stopTest" or not hasattr(test, "_testMethodName")) and test.id() in self._running:
                self._writer.write(**self._running.pop(test.id()))
            return original(test, *arguments)

        return listen

    def _note(self, method: str, test: Any, error: Any) -> None:
        if (method == "addSubTest" and error is None) or self._running.get(test.id(), {}).get("status") == "failed":
            return
        detail = f"{error[0].__name__}: {error[1]}" if isinstance(error, tuple) else "it was expected to fail"
        if type(test).__name__ == "_FailedTest":
            detail = detail.strip().splitlines()[-1]
        self._running[test.id()] = {**_about(test), "status": _STATUS[method], "detail": detail}


def _about(test: Any) -> dict[str, str]:
    if type(test).__module__ == "unittest.loader":  # it stands for a module that failed, or skipped itself
        return {"path": _file_of(test._testMethodName)}
    if fixture := re.fullmatch(r"\w+ \((.*)\)", test.id()):  # such as `setUpClass (module.Class)`
        return {"path": _file_of(fixture[1]) or _file_of(fixture[1].rpartition(".")[0])}
    name = test.id()
    return {"path": _file_of(type(test).__module__), "name": name, "title": name.rpartition(".")[2], "printed": name}


def _file_of(module: str) -> str:
    if loaded := getattr(sys.modules.get(module), "__file__", None):
        return os.path.abspath(str(loaded))
    stems = (os.path.abspath(os.path.join(directory, *module.split("."))) for directory in sys.path)
    return next((stem + end for stem in stems for end in (".py", "/__init__.py") if os.path.isfile(stem + end)), "")
