"""Puts the probes in the way of one command's test runners, and gathers what they report."""

import json
import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from interlock.model.snapshot import Snapshot
from interlock.runner.output import summary
from interlock.runner.reports import Report, Sources, read_junit, read_lines
from interlock.runner.results import Result
from interlock.runner.runners import RUNNERS
from interlock.runner.steps import Start

_PROBES = Path(__file__).with_name("probes")
_LONGEST_ERROR = 20_000


class Probing:
    """One run. `directory` is its own, and `report` is the check's glob for JUnit XML, if it has one."""

    def __init__(
        self, directory: Path, snapshot: Snapshot, starts: Sequence[Start], files: Sequence[str] | None, report: str
    ) -> None:
        self._directory, self._snapshot, self._starts, self._files = directory, snapshot, starts, files
        self._report = report
        self._globs = {report} if report else {RUNNERS[start.runner].reports for start in starts} - {""}

    def prepare(self, root: Path, environment: Mapping[str, str]) -> dict[str, str]:
        """Return the variables that load the probes. Any report of an earlier run is removed from the copy."""
        self._root = root
        for stale in self._junit_files():
            stale.unlink()
        probes = shutil.copytree(_PROBES, self._directory / "probes", ignore=shutil.ignore_patterns("__pycache__"))
        files = None if self._files is None else [str(root / path) for path in self._files]
        (self._directory / "request.json").write_text(json.dumps({"root": str(root), "files": files}))
        preload = f"--require {json.dumps(str(probes / 'preload.cjs'), ensure_ascii=False)}"
        variables = {
            "INTERLOCK_RUN": str(self._directory),
            "NODE_OPTIONS": f"{preload} {environment.get('NODE_OPTIONS', '')}".strip(),
        }
        restoring = {
            "NODE_OPTIONS": f'{shlex.quote(preload)}" $NODE_OPTIONS"',
            "PYTHONPATH": shlex.quote(environment["PYTHONPATH"].partition(":")[0]) + '"${PYTHONPATH:+:$PYTHONPATH}"',
        }
        return variables | self._wrap_programs(environment["PATH"], restoring)

    def gather(self, clean: Callable[[str], str]) -> tuple[tuple[Result, ...], Literal["whole", "partial", "none"]]:
        """Return the results, masked by `clean`, and how much of the run they cover."""
        sources = Sources(self._root, self._snapshot.paths() if self._globs else ())
        reports = [read_junit(file, sources) for file in self._junit_files()]
        if not (self._report and reports):
            reports += map(read_lines, sorted(self._directory.glob("*.jsonl"), key=os.path.getmtime))
        results = tuple(_numbered(self._results(reports, clean)))
        return results, "none" if not reports else "whole" if all(each.is_whole for each in reports) else "partial"

    def _wrap_programs(self, path: str, restoring: Mapping[str, str]) -> dict[str, str]:
        wrappers = self._directory / "bin"
        for start in self._starts:
            runner = RUNNERS[start.runner]
            for program in runner.programs if runner.variable in ("", *start.variables) else ():
                if not (real := shutil.which(program, path=path)):
                    continue
                if runner.variable:
                    line = f"export {runner.variable}={restoring[runner.variable]}\nexec {shlex.quote(real)}"
                else:
                    line = shlex.join(["exec", sys.executable, "-IS", f"{self._directory}/probes/{program}.py", real])
                wrappers.mkdir(exist_ok=True)
                (wrappers / program).write_text(f'#!/bin/sh\n{line} "$@"\n')
                (wrappers / program).chmod(0o755)
        return {"PATH": f"{wrappers}:{path}"} if wrappers.exists() else {}

    def _junit_files(self) -> list[Path]:
        found = {file for glob in self._globs for file in self._root.glob(glob)}
        return sorted(file for file in found if file.is_file() and file.resolve().is_relative_to(self._root))

    def _results(self, reports: list[Report], clean: Callable[[str], str]) -> Iterator[Result]:
        wanted = None if self._files is None else {*self._files, ""}
        for result in (result for report in reports for result in report.results):
            path = os.path.relpath(self._root / result.path, self._root) if result.path else ""
            path = "" if path == "." or path.startswith("../") else path
            if (wanted is None or path in wanted) if result.name else result.status == "failed":
                detail = summary(clean(result.detail)[:_LONGEST_ERROR]) if result.status == "failed" else ""
                name, title, printed = (text and clean(text) for text in (result.name, result.title, result.printed))
                yield Result(path, name, title, result.status, detail, result.line, printed)


def _numbered(results: Iterator[Result]) -> Iterator[Result]:
    """Yield the results with a number after each name that repeats, and one for each file that did not load."""
    seen = Counter[str]()
    for result in results:
        seen[result.label] += 1
        if seen[result.label] == 1:
            yield result
        elif result.name:
            yield result._replace(name=f"{result.name} #{seen[result.label]}")
