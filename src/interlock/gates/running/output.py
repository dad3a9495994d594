"""From a test runner's output to the failing tests, and the few lines that matter."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.model.text import shorten

_DETAIL_LINES = 3
_GIST_LINES = 6
_LINE_CHARACTERS = 200
_LOOK_AHEAD = 60
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
# The line with which each runner announces a failure. One with a path and no name is a file that did not load.
_ANNOUNCEMENTS = (
    r"(?:FAILED|ERROR|SUBFAIL(?:ED)?\S*(?: \(.*?\))?) (?P<path>[^:]+?\.py)"
    r"(?:::(?P<name>[^\[ ]+(?:\[.*?\])?))?(?: - (?P<detail>.*))?",
    r"(?:FAIL|ERROR): \w+ \((?P<name>[\w.]+)\).*",  # unittest
    r"\s*--- FAIL: (?P<name>\S+) \(.*",  # go test
    r"FAIL\s+(?P<path>\S+) \[(?:build|setup) failed\]",
    r"\s*FAIL\s+(?:\|\S+\|\s+)?(?P<path>\S+)(?: > (?P<name>.+)| \[ .* \])",  # Vitest
    r"\s*● (?!Console$|Validation|Deprecation)(?P<name>.+)",  # Jest
    r"---- (?P<name>.+) stdout ----",  # cargo test
    r"\s*not ok \d+ - (?P<name>[^#]+)",  # node:test
    r"\[ERROR\] +(?P<name>\w+(?:\.\w+)+):\d+\S* (?P<detail>.*)",  # Maven
    r"(?P<name>\S+ > .+) FAILED",  # Gradle
)
_JEST_FILE = r"\s*FAIL\s+(?:\S+\s+)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?"
_JEST_LOAD_FAILURE = "Test suite failed to run"
_TELLING = r"(?i)error|assert|expected|received|actual|\bwant|\bgot\b|panic|fail|left:|right:|\.\w+:\d+:"
_NOISE = r"\s*(at |File \"|Traceback|\d+ *\||> *\d+ *\||note:|make(\[\d+\])?: |failureType|npm (ERR|error))"


class FailedTest(NamedTuple):
    path: str
    name: str
    detail: str

    @property
    def label(self) -> str:
        return "::".join(filter(None, (self.path, self.name)))

    @property
    def own_name(self) -> str:
        """As it is written in the source: without its classes, suites or parameters."""
        if re.fullmatch(r"(Test|Example|Fuzz)\w*/.*", self.name):
            return self.name.partition("/")[0]
        last = re.split(r"::| [>\u203a] ", re.sub(r"(\[.*\]|\(\))$", "", self.name))[-1]
        return last if " " in last else last.rpartition(".")[2]


def failed_tests(output: str) -> list[FailedTest]:
    found = {test.label: test for test in _announced(_lines(output))}
    # A Go test fails along with its subtests, which say more.
    return [test for test in found.values() if not any(label.startswith(f"{test.label}/") for label in found)]


def gist(output: str) -> list[str]:
    """For output in which no test is named: a linter's, a compiler's or a script's."""
    lines = [line for line in _lines(output) if line.strip() and not re.match(_NOISE, line)]
    telling = [line for line in lines if re.search(_TELLING, line)]
    return [shorten(line, _LINE_CHARACTERS) for line in telling[:_GIST_LINES] or lines[-_GIST_LINES:]]


def _lines(output: str) -> list[str]:
    return [line.rstrip()[: 5 * _LINE_CHARACTERS] for line in re.sub(_COLOUR, "", output).splitlines()]


def _announced(lines: list[str]) -> Iterator[FailedTest]:
    announcements = {number: match for number, line in enumerate(lines) if (match := _announcement(line))}
    file = ""
    for number, line in enumerate(lines):
        if number not in announcements:
            file = heading[1] if "FAIL" in line and (heading := re.fullmatch(_JEST_FILE, line)) else file
            continue
        fields = announcements[number].groupdict("")
        end = next((n for n in range(number + 1, number + _LOOK_AHEAD) if n in announcements), number + _LOOK_AHEAD)
        name = fields.get("name", "").strip().removeprefix(_JEST_LOAD_FAILURE)
        detail = fields["detail"] if "detail" in fields else _detail(lines[number + 1 : end])
        yield FailedTest(fields.get("path", file), name, shorten(detail, 2 * _LINE_CHARACTERS))


def _announcement(line: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, line) for pattern in _ANNOUNCEMENTS)), None)


def _detail(lines: list[str]) -> str:
    telling = []
    for line in lines:
        if re.match(r"FAIL\b|Ran \d+ test|Test Suites:|failures:|\s*Test Files |\u23af", line):
            break
        if re.search(_TELLING, line) and not re.match(_NOISE, line):
            telling.append(line.strip())
    return "; ".join(telling[:_DETAIL_LINES])
