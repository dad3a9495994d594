"""Parses the formats in which results arrive: the probes' JSON lines, JUnit XML and TRX."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from interlock.codebase.tree import Tree
from interlock.runner.results import Result, Status
from interlock.runner.runners import RUNNERS

_CLASS_WORDS = ("class ", "object ", "struct ", "record ")
_CLASS = rf"(?m)^[ \t]*(?:(?:\w+|@\w+|\[.*?\]) +)*(?:{'|'.join(_CLASS_WORDS)}) *(\w+)"
_PACKAGE = r"(?m)^\W*(?:php\s+)?(?:package|namespace) +([\w.\\`]+)"
# What runners put after a test's own name: a Kotlin module, parameters, a case's number or a data set.
_CASE = r"""(?s)(?:\$\w+)?(?:\(\)|(?<=\w)\(.*\))?(?:\[[^][]*\])*$| with data set [#"].*"""
_TRX_STATUS: dict[str, Status] = {
    **dict.fromkeys(("Passed", "PassedButRunAborted", "Warning"), "passed"),
    **dict.fromkeys(("NotExecuted", "Inconclusive", "Pending"), "skipped"),
}


class ParsedReport(NamedTuple):
    results: list[Result]
    is_whole: bool
    is_known: bool = True
    """False for XML of another kind."""


class SourceIndex:
    """Finds the file that a report means: by a path from some directory, or by a module's or a class's dotted name."""

    def __init__(self, root: Path, tree: Tree) -> None:
        self._root, self._tree = root, tree

    def find(self, names: Iterable[str], title: str, near: Path) -> str:
        """Return the file of the first name that has one. Of several, it is the nearest to `near`."""
        place = os.path.relpath(near, self._root)
        for name in filter(None, names):
            name = name.removeprefix(f"{self._root}/").removeprefix("./")
            if "/" in name and self._tree.exists(name):
                return name
            parts = re.split(r"\.|::|\\", re.split(r"[$+(,]", name)[0])
            stems = [*("/".join(parts[:end]) for end in range(len(parts), 0, -1)), os.path.splitext(name)[0]]
            found = self._ending_in(stems[0]) or self._declaring(parts, title)
            if found := found or next(filter(None, map(self._ending_in, stems[1:])), []):
                return max(found, key=lambda path: (path.endswith(name), len(os.path.commonpath([path, place]))))
        return ""

    def _ending_in(self, stem: str) -> list[str]:
        candidates = self._by_stem.get(stem.rpartition("/")[2], [])
        return [path for path in candidates if f"/{os.path.splitext(path)[0]}".endswith(f"/{stem}")]

    def _declaring(self, parts: list[str], title: str) -> list[str]:
        """Return the files that best fit a class. In Kotlin, C# and PHP, its name need not match its file's."""

        def fit(path: str) -> tuple[bool, bool, int]:
            text = self._tree.text(path) or ""
            packages = [re.findall(r"\w+", package) for package in re.findall(_PACKAGE, text)]
            return parts[:-1] in packages, title in text, len(set(parts).intersection(re.findall(r"\w+", path)))

        candidates = self._by_class.get(parts[-1], [])
        best = max(map(fit, candidates)) if len(candidates) > 1 else None
        return [path for path in candidates if best is None or fit(path) == best]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._tree.paths():
            paths[os.path.splitext(os.path.basename(path))[0]].append(path)
        return paths

    @cached_property
    def _by_class(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._tree.grep(_CLASS_WORDS):
            if re.search(r"(?i)test|spec", path) and not path.endswith(".md"):
                for name in classes_in(self._tree.text(path) or ""):
                    paths[name].append(path)
        return paths


def classes_in(text: str) -> set[str]:
    """Return the names of the classes that a file declares, in any language."""
    return set(re.findall(_CLASS, text))


def read_lines(file: Path) -> ParsedReport:
    """Parse a probe's file. It has a `start` and an `end` event, and between them an object for each result."""
    results, events = [], Counter[str]()
    for line in file.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]:  # a kill may have cut the last
        record = json.loads(line)
        if "event" in record:
            events[record["event"]] += 1
        else:
            path, name, title, detail = (record.get(key) or "" for key in ("path", "name", "title", "detail"))
            line_number, printed = record.get("line") or 0, record.get("printed", "")
            results.append(Result(path, name, title, record["status"], detail, line_number, printed))
    return ParsedReport(results, events["end"] >= events["start"] > 0)


def read_xml(file: Path, sources: SourceIndex) -> ParsedReport:
    """Parse JUnit XML or TRX. A file that does not parse is taken for one that its runner did not finish."""
    try:
        root = ElementTree.parse(file).getroot()
    except ElementTree.ParseError:
        return ParsedReport([], is_whole=False)
    if root.tag.endswith("}TestRun"):
        notes = " ".join(note.text or "" for note in root.iterfind(".//{*}RunInfo/{*}Text"))
        return ParsedReport(list(_trx_results(root, file, sources)), "test run was aborted" not in notes)
    is_junit = root.tag in ("testsuite", "testsuites")
    return ParsedReport(list(_junit_results(root, "", file, sources)), is_junit, is_junit)


def _junit_results(suite: Element, path: str, report: Path, sources: SourceIndex) -> Iterator[Result]:
    path = suite.get("file") or suite.get("filepath") or path
    for case in suite:
        if case.tag in ("testsuite", "testsuites"):
            yield from _junit_results(case, path, report, sources)
        elif case.tag == "testcase":
            owner, name, line = case.get("classname", ""), case.get("name", ""), case.get("line", "")
            title = _title(re.split(" > | → | -- ", name)[-1])
            file = (case.get("file") or path).partition("::")[0]  # Pest adds the test's name
            found = sources.find([file, owner, suite.get("name", ""), name], title, report)
            label = name if not name or owner in ("", name) or found.endswith(owner) else f"{owner}.{name}"
            is_printed = any(each.prints_whole_names and each.reads(found) for each in RUNNERS.values())
            printed = label if is_printed else ""
            yield Result(found, label, title, *_junit_outcome(case), int(line) if line.isdecimal() else 0, printed)


def _junit_outcome(case: Element) -> tuple[Status, str]:
    for problem in (each for each in case if each.tag in ("failure", "error")):
        kind = re.split(r"[.\\]", problem.get("type", ""))[-1]
        if kind != "RiskyTestError":  # PHPUnit 9 passes with it
            message = problem.get("message") or _without_name_and_trace(problem.text or "", case.get("name", ""))
            return "failed", message if kind in message.partition(" ")[0] else f"{kind}: {message}"
    return "passed" if case.find("skipped") is None else "skipped", ""


def _without_name_and_trace(text: str, name: str) -> str:
    """Return the message in a failure's text. PHPUnit and Pest put the test's name before it, and its place after."""
    text = re.sub(rf"\A[\w\\]+::{re.escape(name)}.*\n", "", text).removeprefix(name)
    return re.split(r"\n(?:at )?\S+\.\w+:\d+(?:\n|$)", text)[0]


def _trx_results(run: Element, report: Path, sources: SourceIndex) -> Iterator[Result]:
    methods = {test.get("id"): test.find("{*}TestMethod") for test in run.iterfind("{*}TestDefinitions/{*}UnitTest")}
    for result in run.iterfind(".//{*}UnitTestResult"):
        if result.find("{*}InnerResults/*") is not None:  # it only sums up its rows
            continue
        method, name = methods.get(result.get("testId")), result.get("testName", "")
        about = {} if method is None else method.attrib
        owner = re.sub(r", [\w.]+(?:, \w+=.*)?$", "", about.get("className", ""))  # less its assembly
        title = _title(about.get("name", name).removeprefix(f"{owner}."))
        label = name if not owner or name.startswith(f"{owner}.") else f"{owner}.{name}"
        status = _TRX_STATUS.get(result.get("outcome", ""), "failed")
        detail = result.findtext("{*}Output/{*}ErrorInfo/{*}Message", "").strip()
        yield Result(sources.find([owner], title, report), label, title, status, detail, printed=label)


def _title(name: str) -> str:
    return re.sub(_CASE, "", name, count=1) or name
