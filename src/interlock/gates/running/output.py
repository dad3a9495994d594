"""From a test runner's output to the failing tests, and the few lines that matter."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from interlock.model.text import shorten

_DETAIL_LINES = 3
_DETAIL_CHARACTERS = 300
_LINE_CHARACTERS = 1000
_BODY_CHARACTERS = 20_000
_LAST_LINES = 6
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_SCRIPT = r"\S+\.[cm]?[jt]sx?"
_TELLING = r"(?i)error|warning|assert|expected|panic|fail|\.\w+[:(]\d+|^\s+\d+:\d+ |^[A-Z]+\d+ |would reformat"
_NOISE = r"\s*(at |File \"|Traceback|\d* *\||> *\d+ *\||note:|make(\[\d+\])?: |npm (ERR|error))"


class FailedTest(NamedTuple):
    """One with a path and no name is a file or a package that did not load."""

    path: str
    name: str
    """As the runner gives it."""
    title: str
    """As the source has it: without its classes, suites or parameters."""
    detail: str

    @property
    def label(self) -> str:
        return "::".join(filter(None, (self.path, self.name)))


def plain(output: str) -> str:
    """The text that the readers below expect: no colour, and no endless line."""
    return "\n".join(line.rstrip()[:_LINE_CHARACTERS] for line in re.sub(_COLOUR, "", output).splitlines())


def failed_tests(text: str) -> list[FailedTest]:
    """Every runner is looked for, since a command such as `make test` may start several."""
    readers = (_pytest, _unittest, _go, _vitest, _jest, _mocha, _node, _cargo, _maven)
    found: dict[str, FailedTest] = {}
    for test in (test for reader in readers for test in reader(text)):
        found.setdefault(test.label, test._replace(detail=shorten(test.detail, _DETAIL_CHARACTERS)))
    return list(found.values())


def complaints(text: str) -> list[str]:
    """What a linter, a compiler or a script objects to, or else its last words."""
    lines = [line for line in text.splitlines() if line.strip() and not re.match(_NOISE, line)]
    telling = [line for line in lines if re.search(_TELLING, line)]
    return [shorten(line, _DETAIL_CHARACTERS) for line in telling or lines[-_LAST_LINES:]]


def _pytest(text: str) -> Iterator[FailedTest]:
    """The summary has each test's file, but cuts its error to the terminal's width. The traceback has it whole."""
    errors: dict[str, list[str]] = defaultdict(list)
    for heading, body in _sections(r"_+ (?:ERROR (?:at \w+ of|collecting) )?(?!_ )(\S.*?) _+", text):
        errors[heading[1]] += re.findall(r"(?m)^(?!E |E$).*\nE +(.*)", body)[-1:]
    verdict = r"(?:FAILED|ERROR|SUBFAILED(?:\[.*?\])? ?(?:\(.*?\))?)"
    summary = re.findall(rf"(?m)^{verdict} ([^:\n]+?\.py)(?:::([^\[\s]+(?:\[.*?\])?))?(?: - (.*))?$", text)
    for path, name, cut in summary or [("", name, "") for name in errors if errors[name]]:
        function, bracket, parameters = name.partition("[")
        whole = errors[function.replace("::", ".") + bracket + parameters or path]
        yield FailedTest(path, name, re.split(r"::|\.", function)[-1], whole.pop(0) if whole else cut)


def _unittest(text: str) -> Iterator[FailedTest]:
    for heading, body in _sections(r"(?:FAIL|ERROR): (\w+) \(([\w.]+)\).*", text):
        title, owner = heading.groups()  # before Python 3.11, the brackets hold the class alone
        errors = re.findall(r"(?m)^  .*\n(\w[\w.]*(?::.*)?)$", body.partition("\nRan ")[0])
        yield FailedTest("", f"{owner.removesuffix(f'.{title}')}.{title}", title, "".join(errors[-1:]))


def _go(text: str) -> Iterator[FailedTest]:
    start = 0
    for package in re.finditer(r"(?m)^FAIL\t(\S+)(?:\t.*|( \[\w+ failed\]))$", text):
        said, start = text[start : package.start()], package.end()
        if package[2]:
            error = re.search(rf"(?m)^# {re.escape(package[1])}(?: .*)?\n(?:#.*\n)*(.*)", text)
            yield FailedTest(package[1], "", "", error[1] if error else "")
        logged = {heading[1]: body for heading, body in _sections(r"=== (?:RUN|NAME|CONT) +(\S+)", said)}  # with -v
        bodies = {heading[1]: body for heading, body in _sections(r" *--- FAIL: (\S+) \(.*", said)}
        parents = {name.rpartition("/")[0] for name in bodies}  # they fail along with their subtests, which say more
        for name in (name for name in bodies if name not in parents):
            details = (_detail(body, r"FAIL$|\s*--- |=== |goroutine ") for body in (bodies[name], logged.get(name, "")))
            yield FailedTest(package[1], name, name.partition("/")[0], next(filter(None, details), ""))


def _vitest(text: str) -> Iterator[FailedTest]:
    waiting = []  # tests that fail alike are listed together, above one error
    for heading, body in _sections(rf" FAIL  (?:.*? )??({_SCRIPT})(?::\d+)?(?: > (.+?))?(?: \[ .* \])?", text):
        waiting.append(heading.groups(""))
        if detail := _detail(body, r" \u276f |\u23af"):
            yield from (FailedTest(path, name, name.rpartition(" > ")[2], detail) for path, name in waiting)
            waiting = []


def _jest(text: str) -> Iterator[FailedTest]:
    path = ""
    for heading, body in _sections(rf" ?FAIL +(?:.+? )??({_SCRIPT})(?: \(.*\))?|  \u25cf (.+)", text):
        path = (heading[1] or path).removeprefix("./")
        if path and heading[2] not in (None, "Console"):
            name = heading[2].removeprefix("Test suite failed to run")
            detail = _detail(body, r"\s*(at |(> *)?\d+ \|)|Test Suites:|PASS ")
            yield FailedTest(path, name, name.rpartition(" \u203a ")[2], detail)


def _mocha(text: str) -> Iterator[FailedTest]:
    _, *reports = re.split(r"(?m)^  \d+ failing$", text, maxsplit=1)
    for heading, body in _sections(r"  \d+\) ((?:.*\n {7,})*.+):", "".join(reports)):
        names = [line.strip() for line in heading[1].splitlines()]
        yield FailedTest("", " > ".join(names), names[-1], _detail(body, r"\s*at "))


def _node(text: str) -> Iterator[FailedTest]:
    """`node --test` writes TAP to a pipe before version 23, and prose since."""
    for heading, body in _sections(r" *not ok \d+ - ((?:\\#|[^#\n])+)", text):
        body = re.split(r"(?m)^ *\.\.\.$", body)[0]
        place = re.search(r"location: '(?:file://)?(.*?):\d+:\d+'", body)
        if "'subtestsFailed'" not in body:
            title = heading[1].replace("\\#", "#")
            error = re.sub(r"^ (?:\|-|'(.*)')", r"\1", body.partition("  error:")[2])
            yield FailedTest(place[1] if place else "", title, title, _detail(error, r"\s*(code|stack): "))
    for heading, body in _sections(r"test at (?:file://)?(.+?):\d+:\d+\n\u2716 (.+) \([\d.]+ms\)", text):
        yield FailedTest(heading[1], heading[2], heading[2], _detail(body, r"\s*at "))


def _cargo(text: str) -> Iterator[FailedTest]:
    for heading, body in _sections(r"---- (.+) stdout ----", text):
        panic = re.split(r"(?m)^thread .* panicked at .*:$", body, maxsplit=1)[-1]
        detail = _detail(panic, r"stack backtrace:|note: |failures:")
        yield FailedTest("", heading[1], heading[1].rpartition("::")[2], detail)


def _maven(text: str) -> Iterator[FailedTest]:
    for heading, body in _sections(r"\[ERROR\] ([\w.$]+\.(\w+)(?:\(.*\)\S*)?) -* ?Time elapsed: .* <<< \w+!", text):
        yield FailedTest("", heading[1], heading[2], _detail(body, r"\s*at |\[[A-Z]+\]"))


def _sections(heading: str, text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each line that matches, with the text from there to the next."""
    for this, following in pairwise([*re.finditer(rf"(?m)^(?:{heading})$", text), None]):
        assert this is not None
        yield this, text[this.end() : following.start() if following else None][:_BODY_CHARACTERS]


def _detail(body: str, end: str) -> str:
    """Its first line, then what differs if it holds a diff, or else the lines that follow."""
    lines = [line.strip() for line in re.split(rf"(?m)^(?:{end})", body)[0].splitlines() if line.strip()]
    diff = [line for line in lines[1:] if re.match(r"[-+](?! *(Expected|Received|actual|expected)\b)", line)]
    return "; ".join([*lines[:1], *(diff or lines[1:])][:_DETAIL_LINES])
