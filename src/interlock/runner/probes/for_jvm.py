"""Runs Maven through all its modules, or Gradle through all its test tasks. The results are in their own JUnit XML."""

import os
import re
from pathlib import Path

from . import ResultWriter
from .wrapping import build


def run(program: str, arguments: list[str], writer: ResultWriter) -> int:
    is_maven = os.path.basename(program).startswith("mvn")
    status, has_compiled = build([program, *(_for_maven if is_maven else _for_gradle)(arguments, writer)], writer)
    if has_compiled:
        writer.write(event="end")
    reports = Path(writer.root).glob(writer.runner["reports"]) if is_maven else ()  # it was told to ignore failures
    return status or any(re.search(rb"<(failure|error)[ >]", file.read_bytes()) for file in reports)


def _for_maven(arguments: list[str], writer: ResultWriter) -> list[str]:
    added = ["--batch-mode", "--fail-at-end", "-Dsurefire.skipAfterFailureCount=0"]
    if {"install", "deploy"}.isdisjoint(arguments):  # those would publish what failed
        added.append("-Dmaven.test.failure.ignore=true")  # or the modules that depend on a red one are skipped
    if writer.files is not None:
        excluded = Path(writer.directory, f"excluded-{os.getpid()}")
        excluded.write_text("".join(f"{name}.java\n" for name in _other_classes(writer)) + "**/*$*\n")
        added += [f"-D{plugin}.excludesFile={excluded}" for plugin in ("surefire", "failsafe")]
        added += ["-Djacoco.skip=true", "-DfailIfNoTests=false"]
    return [*arguments, *added]


def _for_gradle(arguments: list[str], writer: ResultWriter) -> list[str]:
    words = [word for word in arguments if word not in ("--fail-fast", "--daemon")]
    # A daemon that is already running would not be confined to the copy.
    words += ["--continue", "--no-daemon", "--init-script", str(Path(__file__).with_name("init.gradle"))]
    if writer.files is not None:
        excluded = Path(writer.directory, f"excluded-{os.getpid()}")
        excluded.write_text("".join(f"{name}.class\n{name}$*.class\n" for name in _other_classes(writer)))
        words.append(f"-Pinterlock.excluded={excluded}")
    return words


def _other_classes(writer: ResultWriter) -> list[str]:
    """Return the test classes that were not asked for, as paths from their source root, with no suffix."""
    files = (file for file in Path(writer.root).glob("**/src/*[tT]est/*/**/*.*") if file.suffix in (".java", ".kt"))
    classes = {file: _classes_in(file) for file in files}
    wanted = {name for file, names in classes.items() if writer.wants(str(file)) for name in names}
    return sorted({name for names in classes.values() for name in names} - wanted)


def _classes_in(file: Path) -> list[str]:
    """Return a file's top-level classes. In Kotlin neither they nor their package need match its path."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    package = re.search(r"(?m)^package +([\w.`]+)", text)
    directory = package[1].replace("`", "").replace(".", "/") + "/" if package else ""
    return [directory + name for name in (file.stem, *re.findall(r"(?m)^(?:\w+ )*(?:class|object) (\w+)", text))]
