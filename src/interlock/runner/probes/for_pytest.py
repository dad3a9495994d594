"""The pytest plugin. Under xdist each worker selects from its collection, and the controller alone reports."""

from __future__ import annotations

import os
import re
from collections.abc import Generator
from typing import Any

import pytest

from . import VARIABLE, ResultWriter, hide_from_tests, other_plugins

_OPTIONS = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "stepwise": False,
    "update_snapshots": False,  # syrupy
    "snapshot_update": False,  # pytest-snapshot
    "force_regen": False,  # pytest-regressions
    "regen_all": False,
}


def pytest_addoption(pluginmanager: Any) -> None:
    os.environ["PYTEST_PLUGINS"] = ",".join(other_plugins())  # a child may be a Python that cannot import this
    if not os.environ["PYTEST_PLUGINS"]:
        del os.environ["PYTEST_PLUGINS"]
    if VARIABLE in os.environ:
        pluginmanager.register(Plugin(), "interlock")


class Plugin:
    def __init__(self) -> None:
        self._writer = ResultWriter()
        self._directories = {above for path in self._writer.files or () for above in _directories_above(path)}
        self._running: dict[str, dict[str, Any]] = {}
        self._root, self._start = "", os.getcwd()
        self._is_worker = self._was_interrupted = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        if self._writer.files is not None:
            early_config.known_args_namespace.cov_source = []  # so pytest-cov stays off, with its floor
        outcome = yield
        error = outcome.excinfo and outcome.excinfo[1]
        if type(error).__name__ == "ConftestImportFailure":
            self._writer.write(event="start")
            self._writer.write(path=str(error.path), status="failed", detail=_described(error.__cause__))

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        vars(config.option).update(_OPTIONS)
        self._root, self._is_worker = str(config.rootpath), hasattr(config, "workerinput")
        self._write(event="start")

    def _ignores(self, path: str) -> bool | None:
        """Return True for a path that is not needed, or else None: False would overrule the project's settings."""
        is_needed = self._writer.wants(path) or os.path.realpath(path) in self._directories
        return None if is_needed or os.path.basename(path) == "__init__.py" else True

    if int(pytest.__version__.partition(".")[0]) >= 7:

        @pytest.hookimpl(tryfirst=True)
        def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
            return self._ignores(str(collection_path))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if self._writer.wants(_path_of(item))]
        hide_from_tests()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        (yield).get_result().interlock = {"path": _path_of(collector)}

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            errors = re.findall(r"(?m)^(?!E |E$).*\nE +(\w.*)|^E   (\w+Error\b.*)", report.longreprtext)
            detail = "".join(errors[-1]) if errors else report.longreprtext
            self._write(path=self._about(report)["path"], status="failed", detail=detail)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report, (written_in, line, _) = (yield).get_result(), item.location
        is_own = line is not None and os.path.normpath(os.path.join(self._root, written_in)) == _path_of(item)
        report.interlock = {"path": _path_of(item), "line": line + 1 if is_own else 0}
        if report.failed and call.excinfo:
            report.interlock["detail"] = _described(call.excinfo.value)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome == "rerun":
            self._running.pop(report.nodeid, None)
            return
        name = report.nodeid.partition("::")[2] or os.path.basename(report.nodeid)
        name = re.sub(r"@[\w.-]+$", "", name)  # xdist's group
        fresh = {"name": name, "title": name.partition("[")[0].rpartition("::")[2], "status": "passed"}
        result = self._running.setdefault(report.nodeid, {**fresh, **self._about(report)})
        result["printed"] = f"{os.path.relpath(result['path'], self._start)}::{name}"
        is_subtest = hasattr(report, "context")
        if report.failed and result["status"] != "failed":
            result.update(status="failed", detail=self._about(report).get("detail") or report.longreprtext)
        elif (report.skipped or hasattr(report, "wasxfail")) and result["status"] == "passed" and not is_subtest:
            result["status"] = "skipped"
        if report.when not in ("setup", "call"):  # the tear-down, or the crash of a worker
            self._write(**self._running.pop(report.nodeid))

    def pytest_keyboard_interrupt(self) -> None:
        self._was_interrupted = True

    def pytest_internalerror(self) -> None:
        self._was_interrupted = True

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        if not (self._was_interrupted or session.shouldstop or session.shouldfail or exitstatus in (2, 3, 4)):
            self._write(event="end")
        if self._writer.files is not None and exitstatus == 5:  # none of the files is this run's
            session.exitstatus = 0

    def _about(self, report: Any) -> dict[str, Any]:
        return getattr(report, "interlock", {"path": os.path.join(self._root, report.nodeid.partition("::")[0])})

    def _write(self, **record: object) -> None:
        if not self._is_worker:
            self._writer.write(**record)


def _path_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def _directories_above(path: str) -> list[str]:
    parent = os.path.dirname(path)
    return [] if parent == path else [parent, *_directories_above(parent)]


def _described(error: Any) -> str:
    try:
        text = str(error)
    except Exception:  # the project's own `__str__`
        text = ""
    if isinstance(error, AssertionError) and text.startswith("assert "):
        return text.partition("\n")[0]
    return f"{type(error).__name__}: {text}".rstrip(": ")
