"""Runs `go test -json`, and after a panic runs the tests that it kept from starting."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from . import ResultWriter
from .wrapping import ask, follow

_SWITCHES = r"a|v|x|race|msan|asan|cover|short|failfast|json|benchmem|trimpath|work|fullpath|modcacherw|buildvcs"
_PLACE = r"^(?:vet: )?(\S+\.go)(?=:\d+)"


def run(go: str, arguments: list[str], writer: ResultWriter) -> int:
    arguments.remove("test")
    flags, patterns, passed = _parsed(arguments)
    os.chdir(flags.pop("C", "."))
    building = [f"-{name}={flags[name]}" for name in ("tags", "mod", "modfile", "race") if name in flags]
    listed = re.split(r"(?m)^(?=\{)", ask([go, "list", "-e", "-json", *building, *patterns]))[1:]
    packages = {each["ImportPath"]: _Package(each) for each in map(json.loads, listed)}
    wants_json = "json" in flags
    flags = {"gcflags": "-e", **flags, "json": "true", "failfast": "false"}  # -e: every error
    if writer.files is not None:
        packages = {name: each for name, each in packages.items() if any(map(writer.wants, each.files))}
        patterns = patterns if "command-line-arguments" in packages else list(packages)
        flags["vet"] = "off"

    def test(targets: list[str], **more: str) -> int:
        options = (f"-{name}={value}" for name, value in (flags | more).items())
        return follow([go, "test", *targets, *options, *passed], _Events(packages, wants_json).read)

    status = test(patterns) if packages or writer.files is None else 0
    for name, package in packages.items():
        begun = 0
        while package.has_crashed and begun < len(package.tests):
            begun, done = len(package.tests), "|".join({test.partition("/")[0] for test in package.tests})
            test([name], skip="|".join(filter(None, [f"^({done})$", flags.get("skip")])))
        package.write(writer)
    if all(package.has_ended or package.error or not package.files for package in packages.values()):
        writer.write(event="end")
    return status


def _parsed(arguments: list[str]) -> tuple[dict[str, str], list[str], list[str]]:
    """Return the flags, the packages, and what is passed on to the tests."""
    flags, patterns, pending = {}, list[str](), list(arguments)
    while pending and pending[0] not in ("-args", "--args"):
        word = pending.pop(0)
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-"):
            patterns.append(word)
        elif equals or re.fullmatch(_SWITCHES, name) or not pending or pending[0].startswith(("-", "./...")):
            flags[name] = value if equals else "true"
        else:
            flags[name] = pending.pop(0)
    return flags, patterns, pending


class _Package:
    def __init__(self, listed: dict[str, Any]) -> None:
        self._name = listed["ImportPath"]
        self.files = [
            f"{listed['Dir']}/{name}" for key in ("TestGoFiles", "XTestGoFiles") for name in listed.get(key, ())
        ]
        self.tests: dict[str, str] = {}
        self.said: dict[str, list[str]] = defaultdict(list)
        self.has_ended = self.has_failed = False
        self.error = ""

    @property
    def has_crashed(self) -> bool:
        return self.has_failed and not self.has_ended

    def note(self, action: str, test: str, output: str) -> None:
        if action == "output":
            self.has_ended |= not test and output in ("PASS\n", "FAIL\n")
            self.said[test] += [] if re.match(r"\s*(===|---) |(FAIL|PASS|ok)\b", output) else [output]
        elif test and action in ("run", "pass", "fail", "skip"):  # one that never ends took the process with it
            self.tests[test] = {"pass": "passed", "skip": "skipped"}.get(action, "failed")
        elif action == "fail":
            self.has_failed = True

    def write(self, writer: ResultWriter) -> None:
        sources = {path: Path(path).read_text(errors="replace") for path in self.files}
        homes = {name: path for path, text in sources.items() for name in re.findall(r"(?m)^func (\w+)\(", text)}
        failed = [test for test, status in self.tests.items() if status == "failed"]
        parents = {test[: slash.start()] for test in failed for slash in re.finditer("/", test)}
        for test in (test for test in self.tests if test not in parents):  # those say less than their subtests
            title = test.partition("/")[0]
            detail = "".join(self.said[test] or self.said[title]).partition("\ngoroutine ")[0]
            about = {"name": test, "title": title, "printed": f"{self._name}::{test}"}
            writer.write(path=homes.get(title), status=self.tests[test], detail=detail, **about)
        if self.has_failed and not failed:
            self.error = self.error or "".join(self.said[""]) or "the package failed"
            for path in filter(writer.wants, self.files):
                writer.write(path=path, status="failed", detail=self.error, printed=self._name)


class _Events:
    def __init__(self, packages: dict[str, _Package], wants_json: bool) -> None:
        self._packages, self._wants_json = packages, wants_json
        self._building, self._errors = "", dict[str, str]()

    def read(self, line: str) -> str:
        event = json.loads(line) if line.startswith('{"') else {"Action": "build-output", "Output": line}
        output = event.get("Output", "")
        if event["Action"] == "build-output":  # before Go 1.24 it is plain text
            output = re.sub(_PLACE, lambda place: os.path.abspath(place[1]), output)
            if output.startswith("# "):
                self._building = output.split()[1].strip("[]").removesuffix("_test")
            else:
                self._errors.setdefault(self._building, output)
        elif package := self._packages.get(event.get("Package", "")):
            package.note(event["Action"], event.get("Test", ""), output)
        if (unbuilt := re.match(r"FAIL\t(\S+) \[\w+ failed\]", output)) and unbuilt[1] in self._packages:
            package = self._packages[unbuilt[1]]
            package.has_failed = True
            package.error = self._errors.get(unbuilt[1]) or next(iter(self._errors.values()), output)
        return line if self._wants_json else output
