"""Runs Gradle through all its test tasks. The results are in its own JUnit XML."""

import os
import re
from pathlib import Path

from . import ResultWriter
from .for_maven import build, other_classes


def runs_tests(arguments: list[str]) -> bool:
    return any(re.search(r"([tT]est|check|build)$", word) for word in arguments)


def run(gradle: str, arguments: list[str], report: ResultWriter) -> int:
    words = [gradle, *(word for word in arguments if word not in ("--fail-fast", "--daemon"))]
    # A daemon that is already running would not be confined to the copy.
    words += ["--continue", "--no-daemon", "--init-script", str(Path(__file__).with_name("init.gradle"))]
    if report.files is not None:
        excluded = Path(report.directory, f"excluded-{os.getpid()}")
        excluded.write_text("".join(f"{name}.class\n{name}$*.class\n" for name in other_classes(report)))
        words.append(f"-Pinterlock.excluded={excluded}")
    return build(words, report)
