"""Puts the probes in the way of one command's test runners, and gathers what they report."""

import json
import os
import re
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from interlock.model.snapshot import Snapshot
from interlock.runner.output import summary
from interlock.runner.reports import ParsedReport, Sources, read_junit, read_lines
from interlock.runner.results import Result
from interlock.runner.runners import RUNNERS
from interlock.runner.steps import CommandStep, RunnerCall

_PROBES = Path(__file__).with_name("probes")
_LONGEST_ERROR = 20_000


def with_launchers_wrapped(step: CommandStep) -> str:
    """Return a step's text, with a wrapper before any `./mvnw` or `./gradlew` in it."""
    launchers = "|".join(filter(None, (RUNNERS[start.runner].launcher for start in step.starts)))
    pattern = rf"(^|[;&|(=]\S* +)([\w./-]*/({launchers}))(?=\s)"
    return re.sub(pattern, r"\1interlock-\3 \2", step.text) if launchers else step.text


class Probing:
    """One run. `directory` is its own, and `report` is the check's glob for JUnit XML, if it has one."""

    def __init__(
        self,
        directory: Path,
        snapshot: Snapshot,
        starts: Sequence[RunnerCall],
        files: Sequence[str] | None,
        report: str,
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
        wrappers = dict(line for start in self._starts for line in self._wrappers(start, path, restoring))
        if not wrappers:
            return {}
        (self._directory / "__main__.py").write_text("from probes.wrapping import main\n\nmain()\n")
        (programs := self._directory / "bin").mkdir()
        for name, script in wrappers.items():
            (programs / name).write_text(f'#!/bin/sh\n{script} "$@"\n')
            (programs / name).chmod(0o755)
        return {"PATH": f"{programs}:{path}"}

    def _wrappers(self, start: RunnerCall, path: str, restoring: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """Yield the name and the script of each program to put first on PATH."""
        runner = RUNNERS[start.runner]
        before = shlex.join(["exec", sys.executable, "-IS", str(self._directory), start.runner])
        if runner.launcher:
            yield f"interlock-{runner.launcher}", before
        if runner.variable:
            before = f"export {runner.variable}={restoring[runner.variable]}\nexec"
        for program in runner.programs if runner.variable in ("", *start.variables) else ():
            if real := shutil.which(program, path=path):
                yield program, f"{before} {shlex.quote(real)}"

    def _junit_files(self) -> list[Path]:
        found = {file for glob in self._globs for file in self._root.glob(glob)}
        return sorted(file for file in found if file.is_file() and file.resolve().is_relative_to(self._root))

    def _results(self, reports: list[ParsedReport], clean: Callable[[str], str]) -> Iterator[Result]:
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
