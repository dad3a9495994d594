"""What a change does to the code under test."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import words_of
from interlock.codebase.tree import Tree
from interlock.languages.facts import Facts
from interlock.languages.test_paths import is_snapshot_path
from interlock.languages.testing.source import declared_names, definitions_in_source, source_tokens
from interlock.model.tests import Test

_PROSE = (".md", ".rst", ".txt", ".adoc", ".lock", ".cfg", ".ini", ".toml", ".gradle", ".kts", ".mod", ".sum")
_MANIFEST = (
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|[\w-]*requirements[\w/-]*\.(txt|in)|package(-lock)?\.json|pnpm-lock\.yaml"
    r"|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml|[\w-]+\.lock|Pipfile)$"
)
_OPTION = r"--[\w-]+|[A-Z]+_[A-Z_]+|/[\w/.-]+"
_NOT_SOURCE = r"(^|/)(\.|docs?/|[A-Z]+$|Makefile$)|\.config\.\w+$"


def changes_source(change: Change) -> bool:
    """Whether the syntax of anything outside test code changed. Comments and layout do not count."""
    return change.derive(SourceChange).exists


def changes_dependency(change: Change) -> bool:
    for file in change.files:
        if file.old and file.new and re.search(_MANIFEST, file.path):
            lines = [file.old.line_at(number) for number in file.removed_lines()]
            if any(re.search(r"\d\.\d|[=^~\"]\d", line) and not _is_own_version(file, line) for line in lines):
                return True
    return False


def _is_own_version(file: FileChange, line: str) -> bool:
    return "lock" not in file.path and re.match(r' {0,2}"?version"?\s*[=:]', line) is not None


class SourceChange:
    """Each answer is worked out when it is first asked for. Most changes to tests ask for none."""

    def __init__(self, change: Change) -> None:
        self._change = change
        files = [file for file in change.files if _is_source(change.new, file.path)]
        self._files = [file for file in files if file.latest.language]
        self._old = [file.old for file in self._files if file.old]
        self._new = [file.new for file in self._files if file.new]
        self._remaining: dict[str, bool] = {}

    @cached_property
    def exists(self) -> bool:
        code = {facts.path for facts in (*self._old, *self._new)}
        others = (path for path in self._change.touched if path not in code and _is_source(self._change.new, path))
        return any(others) or any(_tokens(file.old) != _tokens(file.new) for file in self._files)

    def has_undeclared(self, word: str) -> bool:
        return word in self._undeclared

    def has_removed(self, used: set[str], test: Test) -> bool:
        """Whether something that a test uses by name is gone, and not just renamed or moved."""
        old = self._change.old.facts(test.path)
        assert old is not None
        for word in sorted(used & self._undeclared.keys() - self._renamed):
            if not self._remains(word) or self._is_owner_named(word, used, old):
                return True
        return any(self._imports_removed_file(old, used | words_of(test.text)))

    def has_dropped_option(self, values: Iterable[str]) -> bool:
        """Whether one of a test's strings named a flag, a route, a setting or a command that the source has lost."""
        for value in values if self._old else ():
            word = value.lstrip("-")
            is_lost_option = re.fullmatch(_OPTION, value) and {f'"{word}"', f'"{value}"'} & self._lost_tokens
            is_lost_command = word.replace("-", "_") in self._undeclared and word not in self._renamed
            if (is_lost_option or is_lost_command) and not self._remains(word):
                return True
        return False

    @cached_property
    def _lost_tokens(self) -> set[str]:
        old, new = ({token for facts in side for token in _tokens(facts)} for side in (self._old, self._new))
        return old - new

    @cached_property
    def _undeclared(self) -> dict[str, list[tuple[str, str]]]:
        """Each name that the source declares fewer times than it did, with the files and owners that lost it."""
        old, new = (
            Counter((word, facts.path, owner) for facts in side for word, owner in facts.derive(declared_names))
            for side in (self._old, self._new)
        )
        gained = {word for word, _, _ in new.keys() - old.keys()}
        lost: dict[str, list[tuple[str, str]]] = {}
        for word, path, owner in old.keys() - new.keys():
            if word not in gained:
                lost.setdefault(word, []).append((path, owner))
        return lost

    @cached_property
    def _renamed(self) -> set[str]:
        """Definitions that live on under a new name."""
        old, new = (
            [each for facts in side for each in definitions_in_source(facts)] for side in (self._old, self._new)
        )
        known = {each.name for each in old}
        bodies = {_anonymous(each.name, each.body) for each in new if each.name not in known}
        gone = (each for each in old if each.name in self._undeclared)
        return {each.name for each in gone if len(each.body) > 3 and _anonymous(each.name, each.body) in bodies}

    def _remains(self, word: str) -> bool:
        if word not in self._remaining:
            tree, changed = self._change.new, {facts.path for facts in self._new}
            patterns = sorted({each for facts in self._old if facts.language for each in facts.language.patterns})
            paths = [path for path in tree.grep([word], patterns) if _is_source(tree, path) and path not in changed]
            is_elsewhere = any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", tree.text(path) or "") for path in paths)
            is_here = any(token.strip('"-') == word for facts in self._new for token in _tokens(facts))
            self._remaining[word] = is_elsewhere or is_here
        return self._remaining[word]

    def _is_owner_named(self, word: str, used: set[str], test_file: Facts) -> bool:
        """The name is still about, so the test has to point at the very class, function or module that lost it."""
        for path, owner in self._undeclared[word]:
            if owner in used or (not owner and self._can_see(test_file, path)):
                return True
        return False

    def _can_see(self, test_file: Facts, path: str) -> bool:
        folder, _, file = path.rpartition("/")
        is_neighbour = test_file.path.rpartition("/")[0] == folder.replace("/main/", "/test/")
        modules = {piece for each in test_file.imports for piece in re.findall(r"\w+", f"{each.module} {each.name}")}
        return is_neighbour or not modules.isdisjoint([file.partition(".")[0], folder.rpartition("/")[2]])

    def _imports_removed_file(self, test_file: Facts, used: set[str]) -> Iterator[bool]:
        removed = {file.path for file in self._files if file.new is None}
        for imported in test_file.imports if removed else ():
            paths = self._change.old.resolve(test_file.path, imported)
            is_moved = any(word == imported.name for facts in self._new for word, _ in facts.derive(declared_names))
            yield bool(paths) and removed.issuperset(paths) and imported.alias in used and not is_moved


def _is_source(tree: Tree, path: str) -> bool:
    is_about_it = path.endswith(_PROSE) or re.search(_MANIFEST, path) or re.search(_NOT_SOURCE, path)
    return not (is_about_it or tree.is_test(path) or is_snapshot_path(path))


def _tokens(facts: Facts | None) -> list[str]:
    return facts.derive(source_tokens) if facts else []


def _anonymous(word: str, body: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(token for token in body if token != word)
