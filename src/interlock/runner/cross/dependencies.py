"""Tells whether a change takes away a version of a package that the old code was written for."""

import json
import re
from collections.abc import Iterator, Sequence

import tomli

from interlock.codebase.change import FileChange
from interlock.languages.source_file import SourceFile

_PARSED = r"(^|/)(pyproject\.toml|Cargo\.toml|package\.json)$"
_LISTED = r"requirements[\w/-]*\.(txt|in)$|(^|/)(go\.mod|pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml|Pipfile)$"
_LOCK = r"(\.lock|-lock\.json|-lock\.yaml)$"
_VERSION = r"\d+\.\d+[\w.]*|(?<=[=^~\"])\d+\b"


def changed_manifests(files: Sequence[FileChange]) -> list[str]:
    """Return the manifests and lock files from which a version is gone. To add a package changes nothing."""
    parsed = [file for file in files if file.old and re.search(_PARSED, file.path)]
    own = {version for file in parsed for version in _lost_versions(file) - _required(file.old)}
    changed = [file.path for file in parsed if _required(file.old) - _required(file.new)]
    changed += [file.path for file in files if re.search(_LISTED, file.path) and _lost_versions(file)]
    return changed + [file.path for file in files if re.search(_LOCK, file.path) and _lost_versions(file) - own]


def _lost_versions(file: FileChange) -> set[str]:
    removed = "\n".join(file.old.line_at(number) for number in file.removed_lines()) if file.old else ""
    added = "\n".join(file.latest.line_at(number) for number in file.added_lines())
    return set(re.findall(_VERSION, removed)) - set(re.findall(_VERSION, added))


def _required(file: SourceFile | None) -> set[str]:
    """Return the versions in a manifest's tables of dependencies."""
    try:
        document = (json.loads if file.path.endswith(".json") else tomli.loads)(file.text) if file else {}
    except ValueError:  # its own tool fails on it too, and the check says so
        return set()
    return {
        version
        for table in _dependency_tables(document)
        for version in re.findall(_VERSION, json.dumps(table, default=str))
    }


def _dependency_tables(document: object) -> Iterator[object]:
    for key, value in document.items() if isinstance(document, dict) else ():
        yield from [value] if "dependenc" in key.lower() else _dependency_tables(value)
