"""Makes the test runners of one command report each test, and gathers what they report.

An interpreter loads a probe through a variable. Any other runner is intercepted: on PATH, or if the command names it by
its path, by a wrapper that is put before it. The wrapper is `probes/wrapping.py`.
"""

import json
import os
import re
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from interlock.codebase.tree import Tree
from interlock.model.secrets import compared_values
from interlock.model.snapshot import Overlay, Snapshot
from interlock.runner.output import mask_comparison, summary
from interlock.runner.reports import ParsedReport, SourceIndex, classes_in, read_lines, read_xml
from interlock.runner.results import Result
from interlock.runner.runners import RUNNERS, Runner, project_set_up_by
from interlock.runner.steps import CommandStep, RunnerCall

_PROBES = Path(__file__).with_name("probes")
_LONGEST_ERROR = 20_000
_FAIL_IF_MISSING = '[ -x "$(command -v "$1")" ] || exec "$@"'
_COMMAND_START = r"(?:^|[;&|({!\n]|\b(?:if|then|else|do)\s)\s*"
_ASSIGNMENTS = r"""(?:\w+=(?:"[^"]*"|'[^']*'|[^\s"'])*\s+)*"""


def with_wrappers(step: CommandStep) -> str:
    """Return a step's text, with a wrapper before each runner that would not be found on PATH."""
    text = step.text
    for call in set(step.calls):
        # Composer puts `vendor/bin` first on PATH, and has its own way to find PHP.
        if ("/" in call.word or step.path.endswith("composer.json")) and _is_wrapped(call):
            launcher = rf"(?:{re.escape(call.within[0].split()[0])}\s[^;&|\n]*?(?<!\S))?" if call.within else ""
            pattern = rf"({_COMMAND_START}{_ASSIGNMENTS}{launcher})(?={re.escape(call.word)}(?![^\s;&|)]))"
            text = re.sub(pattern, rf"\1interlock-{call.runner} ", text)
    return text


def without_early_stops(snapshot: Snapshot, calls: Sequence[RunnerCall]) -> Snapshot:
    """Return the snapshot less the runners' `dropped_settings`."""
    files: dict[str, bytes | None] = {}
    for runner in (RUNNERS[call.runner] for call in calls if RUNNERS[call.runner].dropped_settings):
        for path in snapshot.paths():
            if not runner.reads(path) and project_set_up_by(path, [runner]) is not None:
                files[path] = re.sub(runner.dropped_settings.encode(), b"", snapshot.read(path) or b"")
    files = {path: data for path, data in files.items() if data != snapshot.read(path)}
    return Overlay(snapshot, files) if files else snapshot


class Probing:
    """The set-up and the results of one run."""

    def __init__(
        self, directory: Path, snapshot: Snapshot, calls: Sequence[RunnerCall], files: Sequence[str] | None, report: str
    ) -> None:
        """`directory` is the run's own, and `report` is the check's glob for its reports, if it has one."""
        self._directory, self._tree, self._calls, self._files = directory, Tree(snapshot), calls, files
        self._runners = {call.runner: RUNNERS[call.runner] for call in calls}
        self._report = report
        self._globs = {report} if report else {runner.reports for runner in self._runners.values()} - {""}

    def prepare(self, root: Path, environment: Mapping[str, str]) -> dict[str, str]:
        """Return the variables that load the probes. Any report of an earlier run is removed from the copy."""
        self._root = root
        for stale in self._reports_in_project():
            stale.unlink()
        probes = shutil.copytree(_PROBES, self._directory / "probes", ignore=shutil.ignore_patterns("__pycache__"))
        (reports := self._directory / "reports").mkdir()
        self._write_request()
        variables = {
            name: value.replace("{reports}", str(reports))
            for runner in self._runners.values()
            for name, value in runner.variables.items()
        }
        prefixes = {"NODE_OPTIONS": f"--require {json.dumps(str(probes / 'preload.cjs'), ensure_ascii=False)}"}
        if any("RUBYOPT" in runner.preload for runner in self._runners.values()):
            prefixes["RUBYOPT"] = f"-r{probes}/preload.rb"
            if re.search(r"\s", str(probes)):  # RUBYOPT has no quoting
                prefixes["RUBYOPT"] = "-rpreload"
                variables["RUBYLIB"] = f"{probes}{os.pathsep}{environment.get('RUBYLIB', '')}".rstrip(os.pathsep)
        variables |= {name: f"{prefix} {environment.get(name, '')}".strip() for name, prefix in prefixes.items()}
        restoring = {name: f'{shlex.quote(prefix)}" ${name}"' for name, prefix in prefixes.items()}
        shim = environment["PYTHONPATH"].partition(os.pathsep)[0]
        restoring["PYTHONPATH"] = shlex.quote(shim) + f'"${{PYTHONPATH:+{os.pathsep}$PYTHONPATH}}"'
        return variables | {"INTERLOCK_RUN": str(self._directory)} | self._wrap_programs(environment["PATH"], restoring)

    def gather(self, clean: Callable[[str], str]) -> tuple[tuple[Result, ...], Literal["whole", "partial", "none"]]:
        """Return the results, masked by `clean`, and how much of the run they cover."""
        sources = SourceIndex(self._root, self._tree)
        reports = [read_xml(file, sources) for file in self._reports_in_project()]
        if not (self._report and reports):
            own = sorted(self._directory.glob("reports/**/*.*"), key=os.path.getmtime)
            parsed = (read_xml(file, sources) for file in own if file.suffix in (".xml", ".trx"))
            reports += (report for report in parsed if report.is_known)  # coverage may be written beside them
            reports += map(read_lines, sorted(self._directory.glob("*.jsonl"), key=os.path.getmtime))
        results = _numbered(list(self._results(reports, clean)))
        return results, "none" if not reports else "whole" if all(each.is_whole for each in reports) else "partial"

    def _write_request(self) -> None:
        """Write what the probes read: the files to run, and each runner's entry."""
        files = None if self._files is None else [str(self._root / path) for path in self._files]
        runners = {name: self._entry(runner) for name, runner in self._runners.items()}
        request = {"root": str(self._root), "files": files, "runners": runners}
        (self._directory / "request.json").write_text(json.dumps(request))
        if files is not None:  # for Ruby's probe, which cannot parse JSON
            (self._directory / "files").write_bytes(os.fsencode("\0".join(files)))

    def _entry(self, runner: Runner) -> dict[str, object]:
        entry = runner._asdict() | {"selection": [], "selection_option": ""}
        if self._report:  # the command already writes it
            entry |= {"arguments": (), "dropped_arguments": ""}
        if runner.selection and (paths := [path for path in self._files or () if runner.reads(path)]):
            option, item, separator = runner.selection
            if "{path}" in item:
                items = [item.replace("{path}", str(self._root / path)) for path in paths]
            else:
                items = [item.replace("{name}", name) for name in self._class_names(paths)]
            entry |= {
                "selection": [f"{option}={separator.join(items)}"] if option else items,
                "selection_option": option,
            }
        return entry

    def _class_names(self, paths: Sequence[str]) -> list[str]:
        """Return the classes in some files. Pest, which has none, makes one up from each file's name."""
        made_up = {re.sub(r"[\W_]", "", os.path.basename(path).partition(".")[0]) for path in paths}
        return sorted(made_up.union(*(classes_in(self._tree.text(path) or "") for path in paths)) - {""})

    def _wrap_programs(self, path: str, restoring: Mapping[str, str]) -> dict[str, str]:
        wrappers = dict(wrapper for call in self._calls for wrapper in self._wrappers(call, path, restoring))
        if not wrappers:
            return {}
        (self._directory / "__main__.py").write_text("from probes.wrapping import main\n\nmain()\n")
        (programs := self._directory / "bin").mkdir()
        for name, script in wrappers.items():
            (programs / name).write_bytes(os.fsencode(f'#!/bin/sh\n{script} "$@"\n'))
            (programs / name).chmod(0o755)
        return {"PATH": f"{programs}{os.pathsep}{path}"}

    def _wrappers(self, call: RunnerCall, path: str, restoring: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """Yield the name and the script of each program to put first on PATH."""
        runner = RUNNERS[call.runner]
        programs = {*runner.programs, *([call.word] if _is_wrapped(call) and "/" not in call.word else [])}
        if not runner.preload:
            start = shlex.join(["exec", sys.executable, "-IS", str(self._directory), call.runner])
            yield f"interlock-{call.runner}", f"{_FAIL_IF_MISSING}\n{start}"
        elif overridden := call.variables.intersection(runner.preload):
            start = "".join(f"export {name}={restoring[name]}\n" for name in sorted(overridden)) + "exec"
        else:
            return
        for program in programs:
            if real := shutil.which(program, path=path):
                yield program, f"{start} {shlex.quote(real)}"

    def _reports_in_project(self) -> list[Path]:
        found = {file for glob in self._globs for file in self._root.glob(glob)}
        return sorted(file for file in found if file.is_file() and file.resolve().is_relative_to(self._root))

    def _results(self, reports: list[ParsedReport], clean: Callable[[str], str]) -> Iterator[Result]:
        wanted = None if self._files is None else {*self._files, ""}
        compared = cache(lambda path: compared_values(self._tree.text(path) or ""))
        for result in (result for report in reports for result in report.results):
            path = os.path.relpath(self._root / result.path, self._root) if result.path else ""
            path = "" if path == "." or path.startswith("../") else path
            if (wanted is None or path in wanted) if result.name else result.status == "failed":
                detail = summary(clean(result.detail)[:_LONGEST_ERROR]) if result.status == "failed" else ""
                detail = mask_comparison(detail, compared(path)) if detail and path and result.name else detail
                name, title, printed = (text and clean(text) for text in (result.name, result.title, result.printed))
                yield Result(path, name, title, result.status, detail, result.line, printed)


def _is_wrapped(call: RunnerCall) -> bool:
    """Return whether the program that a command names is to be started through `probes/wrapping.py`."""
    runner = RUNNERS[call.runner]
    return not runner.preload and (not runner.probe or os.path.basename(call.word) in runner.programs)


def _numbered(results: list[Result]) -> tuple[Result, ...]:
    """Return the results with a number after each name that repeats, and one for each file that did not load.

    The numbers go by line, since some runners shuffle their tests.
    """
    twins: dict[str, list[int]] = defaultdict(list)
    for index in sorted(range(len(results)), key=lambda index: results[index].line):
        twins[results[index].label].append(index)
    numbers = {index: number for indexes in twins.values() for number, index in enumerate(indexes, 1)}
    return tuple(
        result if numbers[index] == 1 else result._replace(name=f"{result.name} #{numbers[index]}")
        for index, result in enumerate(results)
        if result.name or numbers[index] == 1
    )
