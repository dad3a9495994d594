"""Finds the tests that a change may have altered, and reads them on both sides. The rest are never lowered."""

import gc
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import CODE_PATTERNS, declarations_in, holds_tests, words_of
from interlock.codebase.test_library import TestLibrary, is_in_reach
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.extract import extract
from interlock.languages.testing.outline import Declaration, Scope, dialect_of, outline_of
from interlock.model.globs import matches
from interlock.model.tests import Test

# An edited helper or hook is judged by a sample of the unchanged tests that use it.
_MOST_CANDIDATES = 200  # unchanged files that are searched for its name
_MOST_FILES = 12  # those of them that are read
_MOST_USERS = 25  # tests in each file
_ALL_USERS = 500  # tests in all, shared out among the files of a large change
_BEFORE_BASES = r"(?:<[^>{]*>)?(?:\([^{}]*?\))?\s*: "  # in `class Name<T>(Db db) : Base`
_MOST_KEPT = 50  # with more edited files than this, each syntax tree is dropped once its tests are read
_USES_TRAITS = r"\n[ \t]+use [\w\\, ]*"
_INDEX_STEMS = ("__init__", "index", "mod")  # files that are imported by the name of their directory


class TouchedTests(NamedTuple):
    old: list[Test]
    new: list[Test]
    uncollected: list[Declaration]
    """Tests that are still written, but that the runner no longer finds."""


class Fingerprint(NamedTuple):
    text: str
    hidden: str
    context: str
    """The names, marks and hooks of the scopes around it."""


def read_tests(tree: Tree, declarations: Iterable[Declaration], assertions: Sequence[str]) -> list[Test]:
    """Return the tests with their assertions. `assertions` are the further calls that the policy says assert."""
    library = TestLibrary(tree, assertions)
    return [extract(declaration, library) for declaration in declarations]


def touched_tests(change: Change, assertions: Sequence[str]) -> TouchedTests:
    """Read the touched tests file by file, so that a large change never holds all its syntax trees at once."""
    edited = [file for file in change.files if holds_tests(change.old, file.old) or holds_tests(change.new, file.new)]
    sample = min(_MOST_USERS, 1 + _ALL_USERS // (1 + len(edited)))
    unplugged = [*change.derive(_unplugged_files), *_dropped_bases(change, edited)]
    altered: dict[FileChange, set[str]] = {}
    altered_old_names: set[str] = set()

    @cache
    def read(file: FileChange, visible: frozenset[str]) -> TouchedTests:
        tests = _read_both(change, *_touched_in(change, file, visible, sample), assertions)
        if len(edited) > _MOST_KEPT and declarations_in(change.new, file.new):
            _release(file)
        return tests

    # A file is read again only if it uses a helper that changed in a later one. So the files of helpers go first.
    for file in sorted(edited, key=_is_collected):
        if words := _altered_names(change, file):
            altered[file] = words
            altered_old_names |= words & _support(change.old, file.old).keys()
        if _is_collected(file) and file.path not in unplugged:
            read(file, _visible(change, altered, file))
    old = [test for path in unplugged for test in declarations_in(change.old, change.old.file(path))]
    new = [test for path in unplugged for test in declarations_in(change.new, change.new.file(path))]
    found = [_read_both(change, old, new, assertions)]
    files = (*edited, *_users(change, altered, altered_old_names))
    found += [read(file, _visible(change, altered, file)) for file in files if file.path not in unplugged]
    return TouchedTests(
        [test for each in found for test in each.old],
        [test for each in found for test in each.new],
        [test for each in found for test in each.uncollected],
    )


def _is_collected(file: FileChange) -> bool:
    return file.latest.language is not None and dialect_of(file.latest).is_collected(file.path)


def _release(file: FileChange) -> None:
    for version in filter(None, file):
        version.release()
    gc.collect(0)  # scopes refer to one another, and a gate runs with the collector off


def _read_both(
    change: Change, old: list[Declaration], new: list[Declaration], assertions: Sequence[str]
) -> TouchedTests:
    old = [test for test in old if not test.hidden and not _is_never_extended(change, change.old, test.scope)]
    new = [test._replace(hidden=test.hidden or _why_out_of_reach(change, test)) for test in new]
    running = read_tests(change.new, [test for test in new if not test.hidden], assertions)
    return TouchedTests(read_tests(change.old, old, assertions), running, [test for test in new if test.hidden])


def _altered_names(change: Change, file: FileChange) -> set[str]:
    old, new = _support(change.old, file.old), _support(change.new, file.new)
    return {word for word in old.keys() | new.keys() if old.get(word) != new.get(word)}


def _visible(change: Change, altered: dict[FileChange, set[str]], file: FileChange) -> frozenset[str]:
    """Return the altered helpers and constants that a file may use: its own, and those of files in its reach."""
    named = _named(altered, file).items()
    return frozenset(word for home, words in named if home == file or _reaches(change, file, home) for word in words)


def _named(altered: dict[FileChange, set[str]], file: FileChange) -> dict[FileChange, set[str]]:
    """Return, by their file, the altered names that a file seems to use, going by its text alone."""
    words = words_of(file.latest.text) if altered else frozenset()
    return {
        home: used
        for home, names in altered.items()
        if (used := names & words) and (home == file or _sees(file.latest, home.latest))
    }


def _reaches(change: Change, user: FileChange, home: FileChange) -> bool:
    """Return whether imports lead from one file to another. If not, its tests read the same whatever changed there."""
    return any(
        start and goal and holds_tests(tree, start) and is_in_reach(tree, start, goal)
        for tree, start, goal in ((change.new, user.new, home.new), (change.old, user.old, home.old))
    )


def _sees(user: SourceFile, home: SourceFile) -> bool:
    directory, _, name = home.path.rpartition("/")
    dialect, stem = dialect_of(home), name.partition(".")[0]
    if name in dialect.shared_files:
        return user.path.startswith(directory)
    for shared in (each for each in dialect.shared_files if each.endswith("/") and f"/{each}" in home.path):
        return user.path.startswith(home.path.partition(f"/{shared}")[0])
    if any(fnmatchcase(name, glob) for glob in dialect.project_files):
        return True
    if dialect.shares_folder and user.path.rpartition("/")[0] == directory:
        return True
    may_go_by_directory = dialect.shares_folder or stem in _INDEX_STEMS
    names = [stem, directory.rpartition("/")[2]] if may_go_by_directory else [stem]
    return any(words_of(each) <= words_of(user.text) for each in names if each not in _INDEX_STEMS)


def _users(change: Change, altered: dict[FileChange, set[str]], wanted: set[str]) -> Iterator[FileChange]:
    """Yield the files that did not change, but name one of the `wanted` helpers, which did."""
    paths = set(change.new.grep(sorted(wanted), CODE_PATTERNS) if wanted else ()) - set(change.touched)
    directories = tuple({file.path.rpartition("/")[0] for file in altered})
    nearest = sorted(sorted(filter(change.new.is_test, paths)), key=lambda path: not path.startswith(directories))
    files = (FileChange(change.old.file(path), change.new.file(path)) for path in nearest[:_MOST_CANDIDATES])
    named = {file: _named(altered, file) for file in files if holds_tests(change.new, file.new)}
    users = {file: len(set().union(*names.values())) for file, names in named.items()}
    yield from sorted(filter(users.get, users), key=lambda file: -users[file])[:_MOST_FILES]


def _touched_in(
    change: Change, file: FileChange, altered: Set[str], sample: int
) -> tuple[list[Declaration], list[Declaration]]:
    old, new = declarations_in(change.old, file.old), declarations_in(change.new, file.new)
    if not (file.old and file.new) or _changes_reach(file.old, file.new):
        return old, new
    reached = _reached(_support(change.old, file.old), altered) | _reached(_support(change.new, file.new), altered)
    before, after = _fingerprints(old), _fingerprints(new)
    touched = _touched_texts(before, after, reached, sample)
    return (
        [test for test, mark in zip(old, before, strict=True) if mark.text in touched],
        [test for test, mark in zip(new, after, strict=True) if mark.text in touched],
    )


def _touched_texts(before: list[Fingerprint], after: list[Fingerprint], reached: set[str], sample: int) -> set[str]:
    """Return the text of every test that was edited, and of a sample of those that each other edit reaches."""
    old, new = (Counter((each.text, each.hidden) for each in side) for side in (before, after))
    unchanged = Counter(before) & Counter(after)
    by_cause = defaultdict(list)
    for each, count in Counter(after).items():
        helpers = _among(reached, each.text) | _among(reached, each.context)
        if helpers or unchanged[each] != count:
            by_cause[each.context, helpers].append(each.text)
    edited = {text for text, _ in (old - new) + (new - old)}
    return edited | {text for texts in by_cause.values() for text in texts[:sample]}


def _changes_reach(old: SourceFile, new: SourceFile) -> bool:
    """Return whether a move takes a file into the runner's pattern or out of it."""
    was, now = (file.language is not None and dialect_of(file).is_collected(file.path) for file in (old, new))
    return was != now


def _fingerprints(tests: list[Declaration]) -> list[Fingerprint]:
    contexts = {scope: _context(scope) for scope in {test.scope for test in tests}}
    return [Fingerprint(test.text, test.hidden, contexts[test.scope]) for test in tests]


def _context(scope: Scope) -> str:
    around = scope.lineage
    nodes = [node for each in around for node in (*each.marks, *each.before, *each.after)]
    is_extended = scope.is_inherited and _extends(scope.file.text, scope.name)
    headers = (f"{each.name} {each.bases} {each.is_inherited} {is_extended}" for each in around)
    return " ".join([*(node.text() for node in nodes), *headers])


def _support(tree: Tree, file: SourceFile | None) -> dict[str, str]:
    """Return the text of each helper and constant of a file. Its hooks count as their tests' context."""
    return file.derive(_read_support) if file and holds_tests(tree, file) else {}


def _read_support(file: SourceFile) -> dict[str, str]:
    texts: dict[str, str] = defaultdict(str)
    for scope in outline_of(file).scope.walk():
        hooks = {node.text() for node in (*scope.before, *scope.after)} if scope.parent else set()
        for word, nodes in scope.definitions.items():
            written = "".join(f"{text}\n" for text in (node.text() for node in nodes) if text not in hooks)
            for piece in words_of(word) if re.search("[ .-]", word) else [word]:  # a dataset's name may be a phrase
                texts[piece] += written
    return texts


def _reached(support: dict[str, str], altered: Set[str]) -> set[str]:
    """Return the altered names, and the helpers that lead to one."""
    reached = set(altered)
    more = set(altered)
    while more := {word for word, text in support.items() if word not in reached and _among(more, text)}:
        reached |= more
    return reached


def _among(names: Set[str], text: str) -> frozenset[str]:
    """Return those of the names that are words of a text. Few texts hold any, and the rest are never split."""
    return frozenset(name for name in names if name in text and name in words_of(text))


# Tests that are still written, and no longer collected.


def _why_out_of_reach(change: Change, test: Declaration) -> str:
    """Return why the runner cannot reach a test, where the reason lies outside the test's own text."""
    if test.path in change.derive(_unplugged_files):
        return "nothing includes its file"
    if _is_never_extended(change, change.new, test.scope):
        return "the runner does not collect its class, and nothing extends that"
    return "the runner does not look in a file of that name" if _has_left_pattern(change, test) else ""


def _unplugged_files(change: Change) -> list[str]:
    """Return the files that are no longer compiled, since the line that included them is gone."""
    lost = _included(change.old_files()) - _included(change.new_files())
    return sorted(path for path in lost if change.new.exists(path))


def _dropped_bases(change: Change, edited: list[FileChange]) -> list[str]:
    """Return the unchanged files of the classes that an edited class has stopped extending."""
    dropped: set[str] = set()
    for old, new in edited:
        if not (old and new and holds_tests(change.old, old) and holds_tests(change.new, new)):
            continue
        if any(header not in new.text for header in re.findall(rf"\bclass \w[^{{\n]*|{_USES_TRAITS};", old.text)):
            now = {scope.name: scope.bases for scope in outline_of(new).scope.walk()}
            kept = (scope for scope in outline_of(old).scope.walk() if scope.name in now)
            dropped |= {base for scope in kept for base in scope.bases if base not in now[scope.name]}
    headers = [f"{word} {base}" for base in sorted(dropped) for word in ("class", "interface", "trait")]
    paths = change.new.grep(headers, CODE_PATTERNS) if headers else []
    return [path for path in paths if change.new.is_test(path) and path not in change.touched]


def _is_never_extended(change: Change, tree: Tree, scope: Scope) -> bool:
    if not scope.is_inherited or _extends(scope.file.text, scope.name):
        return False
    return not change.derive(_is_extended_anywhere, tree, scope.name)


def _included(files: list[SourceFile]) -> set[str]:
    return {path for file in files if file.language for path in dialect_of(file).includes(file)}


def _is_extended_anywhere(change: Change, tree: Tree, name: str) -> bool:
    """Return whether any class on one side extends this one. One search serves both, as the rest is the same."""
    paths = {*filter(language_of, change.touched), *change.new.derive(_holding, name)}
    return any(name in (text := tree.text(path) or "") and _extends(text, name) for path in sorted(paths))


def _holding(tree: Tree, name: str) -> list[str]:
    return tree.grep([name], CODE_PATTERNS)


def _extends(text: str, name: str) -> bool:
    """Return whether a class has it as a base, or uses it as a trait."""
    before = rf"\b(class|interface|record) \w+\b(?:{_BEFORE_BASES})?[^:{{]*|{_USES_TRAITS}"
    return re.search(rf"(?:{before})\b{re.escape(name)}\b", text) is not None


def _has_left_pattern(change: Change, test: Declaration) -> bool:
    """Return whether a test moved from a usual path to an unusual one. A project may have patterns of its own."""
    is_usual = dialect_of(test.scope.file).is_collected(test.path) or matches(test.path, change.new.test_paths)
    if is_usual or test.scope.is_inherited or declarations_in(change.old, change.old.file(test.path)):
        return False
    return test.title in change.derive(_collected_titles)


def _collected_titles(change: Change) -> set[str]:
    files = [file for file in change.old_files() if holds_tests(change.old, file)]
    usual = [file for file in files if dialect_of(file).is_collected(file.path)]
    return {test.title for file in usual for test in declarations_in(change.old, file)}
