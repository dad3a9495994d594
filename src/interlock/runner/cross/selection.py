"""Picks the old test files whose results a change to the test side may have altered."""

import posixpath
import re
from collections.abc import Iterator

from interlock.codebase.change import FileChange
from interlock.codebase.test_files import declarations_in, holds_tests, words_of
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.mentions import has_word
from interlock.languages.nodes import Node
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import is_sample_path
from interlock.runner.cross.sides import Sides, governed_directory, is_settings
from interlock.runner.reports import classes_in

# A runner calls these, though no test names them.
_HOOK = r"\bautouse\b|\b(?:def|func) (?:pytest_\w+|load_tests|set[uU]p\w*|tear[dD]own\w*|init|TestMain)\("
_NAMED_FOR_THEIR_DIRECTORY = ("index", "mod")


def affected_files(sides: Sides) -> list[str]:
    """Return the files of the old tree to run. To add a test or a helper affects no other test."""
    old, new = sides.change.old, sides.change.new
    paths: set[str] = set()
    for file in (*sides.test_side, *sides.inline):
        if not _only_adds(file, old, new):
            paths.update([file.path] if file in sides.inline else _users(file, old))
    return sorted(path for path in paths if old.exists(path))


def _users(file: FileChange, tree: Tree) -> Iterator[str]:
    """Yield the file itself if it holds tests, and each test file that uses it, through any number of helpers."""
    if file.old is None and _directory_set_up_by(file.path) is None and "__mocks__/" not in file.path:
        return
    pending, seen = [file.path], {file.path}
    while pending:
        path = pending.pop()
        if (directory := _directory_set_up_by(path)) is not None:
            yield from _test_files_under(directory, tree)
            continue
        if declarations_in(tree, tree.file(path)):
            yield path
        users = set(_direct_users(path, tree, is_changed=path == file.path)) - seen
        pending += users
        seen |= users


def _directory_set_up_by(path: str) -> str | None:
    return posixpath.dirname(path) if path.endswith("/__init__.py") else governed_directory(path)


def _direct_users(path: str, tree: Tree, *, is_changed: bool) -> list[str]:
    """Return the test code and settings that name a file or, if none does, the nearest directory above it."""
    if path.endswith("_test.go") or "/testdata/" in f"/{path}":  # a package's files see each other unasked
        package = f"/{posixpath.dirname(path)}/".partition("/testdata/")[0].strip("/")
        files = (each for each in _test_files_under(package, tree) if posixpath.dirname(each) == package)
        return list(files) if is_changed else []
    *directories, name = path.split("/")
    stem = name.partition(".")[0] if language_of(path) is None else name.rpartition(".")[0]
    if declarations_in(tree, tree.file(path)):  # another file may inherit its tests, or borrow its helpers
        return _naming(stem, tree, imported=path) if is_changed else []
    if "__snapshots__" in directories:
        return [each for each in _test_files_under(path.partition("__snapshots__")[0], tree) if stem in each]
    words = [*([] if stem in _NAMED_FOR_THEIR_DIRECTORY else [stem]), *reversed(directories[1:])]
    return next(filter(None, (_naming(word, tree) for word in words if word)), [])


def _naming(word: str, tree: Tree, imported: str = "") -> list[str]:
    paths = [path for path in tree.grep([word]) if (tree.is_test(path) and language_of(path)) or is_settings(path)]
    paths = [path for path in paths if has_word(tree.text(path) or "", word)]
    return [path for path in paths if not imported or _imports(tree, path, imported)]


def _imports(tree: Tree, path: str, target: str) -> bool:
    file = tree.file(path)
    if file is None or not holds_tests(tree, file):
        return False
    if any(target in tree.resolve(path, each) for each in file.imports):
        return True
    # Where a file is named after its class, another may use that class with no import.
    stem = posixpath.basename(target).partition(".")[0]
    return stem in classes_in(tree.text(target) or "") and stem not in classes_in(file.text)


def _test_files_under(directory: str, tree: Tree) -> list[str]:
    prefix = f"{directory.strip('/')}/".lstrip("/")
    paths = (path for path in tree.paths() if path.startswith(prefix) and tree.is_test(path))
    return [path for path in paths if language_of(path) and not is_sample_path(path)]


def _only_adds(file: FileChange, old: Tree, new: Tree) -> bool:
    """Return whether the file is as it was, but for comments and for tests, helpers and imports under new names."""
    before = file.old or SourceFile(file.path, b"")
    if file.new is None or not holds_tests(new, file.new) or before.excess:
        return False
    was, now = ({each[:3] for each in source_file.imports} for source_file in (before, file.new))
    may_shadow = any(name == "*" or not alias or has_word(before.text, alias) for _, name, alias in now - was)
    if was - now or (file.old and may_shadow):
        return False
    additions = [*_new_tests(before, file.new, old, new), *_new_helpers(before, file.new, old)]
    return _lines_outside(file.new, additions) == _lines_outside(before, [])


def _new_tests(before: SourceFile, after: SourceFile, old: Tree, new: Tree) -> Iterator[Node]:
    """Yield each new test, or the whole of the new class or suite that it is in."""
    known = {test.names for test in declarations_in(old, before)}
    tests = declarations_in(new, after)
    kept = [test.node.range().start.index for test in tests if test.names in known]
    for test in (test for test in tests if test.names not in known):
        around = [test.node, *test.node.ancestors()[:-1]]
        yield [node for node in around if not any(_covers(node, index) for index in kept)][-1]
        yield from test.marks


def _new_helpers(before: SourceFile, after: SourceFile, old: Tree) -> Iterator[Node]:
    """Yield the top-level definitions whose names no old test code has."""
    statements = {node.range().end.index: node for node in after.root.children()}
    for definition in after.definitions:
        statement = statements.get(definition.node.range().end.index)
        if statement and definition.name and definition.name not in words_of(before.text):
            is_shared = is_settings(after.path) and any(map(old.is_test, old.grep([definition.name])))
            if not is_shared and not re.search(_HOOK, statement.text()):
                yield statement


def _lines_outside(file: SourceFile, left_out: list[Node]) -> list[str]:
    """Return a file's lines, less its imports, the given nodes, and blank lines and comments."""
    starts = {each.line - 1 for each in file.imports}
    defined = [each.node.range().start.index for each in file.definitions]
    imports = [
        node
        for node in file.root.children()
        if not starts.isdisjoint(_indexes(node)) and not any(_covers(node, index) for index in defined)
    ]
    skipped = {index for node in (*left_out, *imports) for index in _indexes(node)}
    lines = (line for index, line in enumerate(file.lines) if index not in skipped)
    return [line for line in lines if line.strip() and not line.lstrip().startswith(("# ", "// "))]


def _indexes(node: Node) -> range:
    span = node.range()
    return range(span.start.line, span.end.line + bool(span.end.column))


def _covers(node: Node, index: int) -> bool:
    span = node.range()
    return span.start.index <= index < span.end.index
