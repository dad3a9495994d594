"""Reads the two formats in which results arrive: the probes' JSON lines, and JUnit XML."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from interlock.runner.results import Result, Status


class ParsedReport(NamedTuple):
    results: list[Result]
    is_whole: bool


def read_lines(file: Path) -> ParsedReport:
    """Read a probe's file. It has a `start` and an `end` event, and between them an object for each result."""
    results, events = [], Counter[str]()
    for line in file.read_text(errors="replace").split("\n")[:-1]:  # a kill may have cut the last
        record = json.loads(line)
        if "event" in record:
            events[record["event"]] += 1
        else:
            path, name, title, detail = (record.get(key) or "" for key in ("path", "name", "title", "detail"))
            line_number, printed = record.get("line") or 0, record.get("printed", "")
            results.append(Result(path, name, title, record["status"], detail, line_number, printed))
    return ParsedReport(results, events["end"] >= events["start"] > 0)


def read_junit(file: Path, sources: "Sources") -> ParsedReport:
    try:
        root = ElementTree.parse(file).getroot()
    except ElementTree.ParseError:
        return ParsedReport([], is_whole=False)
    return ParsedReport(list(_cases(root, "", file, sources)), root.tag in ("testsuite", "testsuites"))


def _cases(suite: ElementTree.Element, path: str, report: Path, sources: "Sources") -> Iterator[Result]:
    path = suite.get("file") or suite.get("filepath") or path
    for case in suite:
        if case.tag in ("testsuite", "testsuites"):
            yield from _cases(case, path, report, sources)
        elif case.tag == "testcase":
            owner, name, line = case.get("classname", ""), case.get("name", ""), case.get("line", "")
            found = sources.find([case.get("file") or path, owner, suite.get("name", ""), name], near=str(report))
            title = re.sub(r"^(\w+)(?:\(.*\))?(?:\[.*\])?$", r"\1", name.rpartition(" > ")[2])
            label = name if not name or owner in ("", name) or found.endswith(owner) else f"{owner}.{name}"
            printed = label if found.endswith(".java") else ""
            yield Result(found, label, title, *_outcome(case), int(line) if line.isdecimal() else 0, printed)


def _outcome(case: ElementTree.Element) -> tuple[Status, str]:
    for problem in (each for each in case if each.tag in ("failure", "error")):
        kind, message = problem.get("type", "").rpartition(".")[2], problem.get("message") or problem.text or ""
        return "failed", message if kind in message.partition(" ")[0] else f"{kind}: {message}"
    return "passed" if case.find("skipped") is None else "skipped", ""


class Sources:
    """Finds the file that a report means by a path from some folder, or by a module's or a class's dotted name."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root, self._by_stem = root, dict[str, list[str]]()
        for path in paths:
            self._by_stem.setdefault(os.path.splitext(os.path.basename(path))[0], []).append(path)

    def find(self, names: Iterable[str], near: str) -> str:
        """Return the file of the first name that has one. Of several, it is the nearest to `near`."""
        near = near.removeprefix(f"{self._root}/")
        for name in filter(None, names):
            name = name.removeprefix(f"{self._root}/").removeprefix("./")
            parts = re.split(r"\.|::|\\", name.partition("$")[0])
            for stem in (*("/".join(parts[:end]) for end in range(len(parts), 0, -1)), os.path.splitext(name)[0]):
                candidates = self._by_stem.get(stem.rpartition("/")[2], [])
                if fitting := [path for path in candidates if f"/{os.path.splitext(path)[0]}".endswith(f"/{stem}")]:
                    return max(fitting, key=lambda path: (path.endswith(name), len(os.path.commonpath([path, near]))))
        return ""
