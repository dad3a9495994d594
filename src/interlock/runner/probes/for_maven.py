"""Runs Maven through all its modules. The results are in Surefire's own JUnit XML."""

import os
import re
from pathlib import Path

from . import ResultWriter
from .wrapping import follow

_COMPILER_ERROR = r"(?:\S*ERROR\S* )?(?:e: file://)?(/.+\.(?:java|kt)):\[?(\d+)(?:[,:]\d+\]?|: error:) (.*)"


def runs_tests(arguments: list[str]) -> bool:
    return not {"test", "verify", "package", "install", "deploy", "integration-test"}.isdisjoint(arguments)


def run(maven: str, arguments: list[str], report: ResultWriter) -> int:
    added = ["--batch-mode", "--fail-at-end", "-Dsurefire.skipAfterFailureCount=0"]
    if {"install", "deploy"}.isdisjoint(arguments):  # those would publish what failed
        added.append("-Dmaven.test.failure.ignore=true")  # or the modules that depend on a red one are skipped
    if report.files is not None:
        excluded = Path(report.directory, f"excluded-{os.getpid()}")
        excluded.write_text("".join(f"{name}.java\n" for name in other_classes(report)) + "**/*$*\n")
        added += [f"-D{plugin}.excludesFile={excluded}" for plugin in ("surefire", "failsafe")]
        added += ["-Djacoco.skip=true", "-DfailIfNoTests=false"]
    status = build([maven, *arguments, *added], report)
    reports = Path(report.root).glob("**/target/*-reports/TEST-*.xml")
    return status or any(re.search(rb"<(failure|error)[ >]", file.read_bytes()) for file in reports)


def other_classes(report: ResultWriter) -> list[str]:
    """Return the test classes that were not asked for, as paths from their source root, with no suffix."""
    files = (str(file) for file in Path(report.root).glob("**/src/test/*/**/*.*"))
    classes = {file: re.sub(r".*/src/test/\w+/|\.\w+$", "", file) for file in files if file.endswith((".java", ".kt"))}
    return sorted({*classes.values()} - {name for file, name in classes.items() if report.wants(file)})


def build(words: list[str], report: ResultWriter) -> int:
    """Run a build, and report each file that does not compile. Such a file keeps its module's tests from running."""
    broken = []

    def read(line: str) -> str:
        error = re.match(_COMPILER_ERROR, line)
        if not error or "WARNING" in line.partition("/")[0]:
            return line
        said = f"{error[1]}:{error[2]}: error: {error[3]}\n"
        broken.append(error[1])
        report.write(path=error[1], status="failed", detail=said)
        return said

    status = follow(words, read)
    if not broken:
        report.write(event="end")
    return status
