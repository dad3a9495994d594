"""Splits a change into its test side and its source, and combines the tests of one version with the source of another.

A rename is applied to the old side too, so that the old tests of a renamed function can still be run.
"""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import tomli

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import CODE_PATTERNS, declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.definitions import Definition
from interlock.languages.mentions import has_word
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config import kind_of
from interlock.languages.test_config.documents import from_ini, from_json, from_toml, table
from interlock.languages.test_config.formats import read
from interlock.languages.test_config.model import RunnerSettings
from interlock.languages.test_paths import has_inline_tests, is_snapshot_path
from interlock.languages.testing.outline import dialect_of
from interlock.languages.testing.source import definitions_in_source
from interlock.model.paths import folders_above, join
from interlock.model.snapshot import Comparison, Overlay
from interlock.runner.runners import project_set_up_by

_ONLY_FOR_TESTS = r"(^|/)(\.?pytest\.\w+|(jest|vitest)\.[\w.-]+|\.mocharc[\w.]*|testng\.xml|nextest\.toml)$"
_MIN_SIMILARITY = 0.6
_PARSED = r"(^|/)(pyproject\.toml|Cargo\.toml|(package|composer)\.json)$"
_LISTED = (
    r"requirements[\w/-]*\.(txt|in)$|\.csproj$"
    r"|(^|/)(go\.mod|pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml|Pipfile|Gemfile|Directory\.Packages\.props)$"
)
_LOCK = r"(\.lock|-lock\.json|-lock\.yaml)$"
_VERSION = r"\d+\.\d+[\w.]*|(?<=[=^~\"])\d+\b"


class SourceVersion(NamedTuple):
    """A version of the source, as the files in which it differs from the new one."""

    name: str
    files: Mapping[str, bytes | None]
    changed_manifests: Sequence[str] = ()
    """Those from which a version of a package has gone since."""
    later_tests: Sequence[str] = ()
    """The test files that have changed since."""

    def has_other_dependencies(self, test_path: str) -> bool:
        folders = folders_above(test_path)
        return any(posixpath.dirname(path) in folders or "requirements" in path for path in self.changed_manifests)


NEW_SOURCE = SourceVersion("the new source", {})


class Sides:
    """The test side and the source of one change."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self._touched = [FileChange(change.old.file(path), change.new.file(path)) for path in change.touched]
        self.test_side = [file for file in self._touched if is_test_side(file, change.new)]
        self.inline = [file for file in self._touched if file not in self.test_side and _alters_inline_tests(file)]
        """The source files whose own tests changed."""

    @cached_property
    def old_source(self) -> SourceVersion:
        return self._source("the old source", self._touched)

    @cached_property
    def renames(self) -> dict[str, str]:
        """The names that are changed in the old tests and the old source alike, so that they are no difference."""
        return renames_in(self.change)

    @cached_property
    def edited_test_files(self) -> list[str]:
        files = (*self.test_side, *self.inline)
        return sorted(file.path for file in files if declarations_in(self.change.new, file.new))

    def earlier_source(self, name: str, comparison: Comparison) -> SourceVersion:
        """Return the source that is on the old side of a comparison which starts before the change does."""
        old, new = Tree(comparison.old), self.change.new
        paths = sorted({*comparison.paths, *self.change.touched})
        return self._source(name, [FileChange(old.file(path), new.file(path)) for path in paths])

    def corrupted(
        self, test_paths: Sequence[str], tests: Tree, sources: Sequence[SourceVersion]
    ) -> SourceVersion | None:
        """Return a source that these tests cannot load if they use it at all, or nothing if no old code differs.

        It corrupts the changed code of other packages, or else the code that they import, or else all changed code.
        """
        new = self.change.new
        changed = {path for source in sources for path, data in source.files.items() if data and language_of(path)}
        packages = {_package_of(path, new) for path in test_paths}
        files = [file for file in map(tests.file, test_paths) if file and not file.excess]
        imported = {path for file in files for each in file.imports for path in tests.resolve(file.path, each)}
        foreign = {path for path in changed if _package_of(path, new) not in packages}
        paths = sorted(foreign or {path for path in imported if not tests.is_test(path)} or changed)
        return SourceVersion(f"corrupted {paths}", dict.fromkeys(paths, b"}{ corrupted (\n")) if changed else None

    def mix(self, tests: Tree, source: SourceVersion) -> Overlay:
        """Return the test side of `tests`, which is the change's old or new tree, with a source."""
        new = self.change.new
        files = dict(source.files)
        if tests is not new:
            files |= {file.path: renamed(tests.snapshot.read(file.path), self.renames) for file in self.test_side}
        for path in {*source.files, *(file.path for file in self.inline)}:
            data, other = files.get(path, new.snapshot.read(path)), tests.file(path)
            if data is not None and other and has_inline_tests(path, other.text + SourceFile(path, data).text):
                files[path] = renamed(_with_tests_of(SourceFile(path, data), other), self.renames)
        return Overlay(new.snapshot, {path: data for path, data in files.items() if data != new.snapshot.read(path)})

    def _source(self, name: str, files: list[FileChange]) -> SourceVersion:
        tests = {file.path for file in self.test_side}
        files = [file for file in files if (file.old and file.old.data) != (file.new and file.new.data)]
        source = [file for file in files if file.path not in tests and not is_test_side(file, self.change.new)]
        contents = {file.path: renamed(file.old.data, self.renames) if file.old else None for file in source}
        later = [file.path for file in files if file not in source and declarations_in(self.change.new, file.new)]
        return SourceVersion(name, contents, changed_manifests(files), later)


def is_test_side(file: FileChange, tree: Tree) -> bool:
    """Return whether it is a test, a helper, test data, or a file whose settings for a test runner have changed."""
    if tree.is_test(file.path) or is_snapshot_path(file.path) or re.search(_ONLY_FOR_TESTS, file.path):
        return True
    if project_set_up_by(file.path) is not None:
        return True
    return is_settings(file.path) and _test_settings(file.old) != _test_settings(file.new)


def is_settings(path: str) -> bool:
    """Return whether a file may say how the tests in some directory are run here."""
    return governed_directory(path) is not None


def governed_directory(path: str) -> str | None:
    """Return the directory whose tests a file sets up, if it may be a runner's settings or set-up code."""
    if (project := project_set_up_by(path)) is not None:
        return project
    kind = kind_of(path)
    return None if kind is None or kind.holds_tests or kind.format in ("ci", "github") else posixpath.dirname(path)


def _package_of(path: str, tree: Tree) -> str:
    """Return the nearest directory with a `package.json`. One package of a workspace may import another's build."""
    return next((folder for folder in folders_above(path) if tree.exists(join(folder, "package.json"))), "")


def _test_settings(file: SourceFile | None) -> list[object]:
    """Return what a file says of running tests: its test tasks, and its sections for a runner."""
    found = read(file) if file else None
    if file is None or found is None:
        return []
    tasks = [each for each in found if (each.filters if isinstance(each, RunnerSettings) else "test" in each.name)]
    return [*tasks, *filter(None, _runner_sections(file))]


def _runner_sections(file: SourceFile) -> list[object]:
    if file.path.endswith("pyproject.toml"):
        return [table(from_toml(file), "tool", "pytest")]
    if file.path.endswith(("setup.cfg", "tox.ini")):
        return [table(from_ini(file.text), name) for name in ("pytest", "tool:pytest")]
    if file.path.endswith("package.json"):
        return [table(from_json(file), name) for name in ("jest", "mocha")]
    return list(re.findall(r"(?s)\btest: *\{.*", file.text)) if "vite.config." in file.path else []


def _alters_inline_tests(file: FileChange) -> bool:
    old, new = (_inline_tests(source_file) for source_file in file)
    return old != new


def _inline_tests(file: SourceFile | None) -> list[str]:
    """Return the text of each top-level item that is compiled only for tests, and of each of its attributes."""
    if file is None or file.excess or not has_inline_tests(file.path, file.text):
        return []
    nodes = dialect_of(file).not_source(file.root)
    return [node.text() for node in nodes if not node.range().start.column]


def _with_tests_of(source: SourceFile, tests: SourceFile) -> bytes:
    own, others = _inline_tests(source), _inline_tests(tests)
    if own == others:
        return source.data
    text = source.text
    for item in reversed(own):
        text = "".join(text.rpartition(item)[::2])
    return "\n".join([text, *others, ""]).encode()


def renames_in(change: Change) -> dict[str, str]:
    """Return the new name of each definition whose old name has left all code, and whose new one was in none."""
    files = (file for file in change.files if file.old and file.new and not change.new.is_test(file.path))
    pairs = {old: new for file in files for old, new in _candidates(file)}
    pairs = {old: new for old, new in pairs.items() if list(pairs.values()).count(new) == 1}
    return {old: new for old, new in pairs.items() if not _has(change.new, old) and not _has(change.old, new)}


def renamed(data: bytes | None, names: Mapping[str, str]) -> bytes | None:
    if not data or not names:
        return data
    encoded = {old.encode(): new.encode() for old, new in names.items()}
    return re.sub(rb"\b(?:%b)\b" % b"|".join(map(re.escape, encoded)), lambda found: encoded[found[0]], data)


def restored(text: str, names: Mapping[str, str]) -> str:
    """Return a test's name as the old side spells it."""
    return (renamed(text.encode(), {new: old for old, new in names.items()}) or b"").decode() if names else text


def _candidates(file: FileChange) -> Iterator[tuple[str, str]]:
    old, new = (
        {each.name: each for each in definitions_in_source(source_file)} if source_file else {} for source_file in file
    )
    for name in sorted(old.keys() - new.keys()):
        scores = {other: _similarity(old[name], new[other]) for other in sorted(new.keys() - old.keys())}
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= _MIN_SIMILARITY:
            yield name, best


def _similarity(old: Definition, new: Definition) -> float:
    if old.kind != new.kind or (old.kind == "function" and old.signature != new.signature):
        return 0
    return SequenceMatcher(None, old.body, new.body).ratio()


def _has(tree: Tree, name: str) -> bool:
    return any(has_word(tree.text(path) or "", name) for path in tree.grep([name], CODE_PATTERNS))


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
        yield from [value] if re.search("(?i)dependenc|^require(-dev)?$", key) else _dependency_tables(value)
