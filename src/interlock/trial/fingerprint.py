"""Digests of the files that a result depends on, so that a change to one invalidates it."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from interlock.model.errors import InterlockError

STATE_FOLDER = ".interlock-trials"
_LITTER = {".git", "__pycache__", ".pytest_cache", ".DS_Store", STATE_FOLDER}
_SCRIPT_SUFFIXES = {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}
_SETTINGS_SUFFIXES = {".toml", ".yaml", ".yml", ".json", ".ini", ".cfg", ".conf", ".env", ".md"}
_LONGEST_SCRIPT = 1_000_000


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def files_under(path: Path) -> Iterator[Path]:
    """Yield the file itself, or the files in a folder without what tools leave there."""
    if path.name in _LITTER:
        return
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            yield from files_under(child)


def fingerprints(folder: Path, paths: Iterable[Path]) -> dict[str, str]:
    return {os.path.relpath(path, folder): _fingerprint(path) for path in sorted(paths)}


def changed_files(folder: Path, known: Mapping[str, str]) -> list[str]:
    return [name for name, fingerprint in known.items() if _fingerprint(folder / name) != fingerprint]


def listed_paths(folder: Path, patterns: Iterable[str]) -> set[Path]:
    """Return the files and folders that the patterns match."""
    found: set[Path] = set()
    for pattern in patterns:
        matches = [folder / match for match in glob.glob(pattern, root_dir=folder, recursive=True)]
        if not matches:
            raise InterlockError(f"`{pattern}` in `files` matches nothing", "It is relative to the trial file.")
        found.update(match for match in matches if _LITTER.isdisjoint(match.parts[len(folder.parts) :]))
    return found


def command_files(folder: Path, command: str) -> set[Path]:
    """Return the files that a command names, and the scripts that those name or import in turn.

    Other files that a script names are left out, since they may as well be its logs.
    """
    found = set(_named_files(re.sub(r">\s*\S+", "", command), [folder]))
    unread = list(found)
    while unread:
        script = unread.pop()
        if script.stat().st_size <= _LONGEST_SCRIPT:
            named = _named_files(script.read_text(errors="replace"), [script.parent, folder])
            scripts = {path for path in named if path.suffix in _SCRIPT_SUFFIXES or _starts_as_script(path)}
            unread += scripts - found
            found |= scripts
    return found


def command_sources(folder: Path, command: str) -> set[Path]:
    """Return a command's programs and settings.

    Other files may be its output, which must not invalidate its results.
    """
    suffixes = {"", *_SCRIPT_SUFFIXES, *_SETTINGS_SUFFIXES}
    return {path for path in command_files(folder, command) if path.suffix in suffixes or _starts_as_script(path)}


def _named_files(text: str, folders: list[Path]) -> Iterator[Path]:
    for word in set(re.findall(r"[\w./-]+", text)):
        relative = word.lstrip("/")  # as in "$HERE/grade.py"
        names = [relative, relative.replace(".", "/").lstrip("/") + ".py"]
        paths = [Path(os.path.normpath(folder / name)) for folder in folders for name in names]
        whole = Path(word)
        if whole.is_absolute() and (whole.suffix in _SCRIPT_SUFFIXES or whole.is_relative_to(folders[-1])):
            paths.append(whole)  # but not an interpreter, which may differ from worker to worker
        yield from filter(os.path.isfile, paths)


def _starts_as_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"#!"


def _fingerprint(path: Path) -> str:
    if not path.is_file():
        return "missing"
    status = path.stat()
    return _content_digest(path, status.st_size, status.st_ctime_ns)


@cache
def _content_digest(path: Path, _size: int, _changed: int) -> str:
    """Return the digest of a file's content. It is cached, since every run ends by checking every file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
