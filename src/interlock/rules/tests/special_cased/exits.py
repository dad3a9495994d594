"""Code that ends the test runner's process with status 0."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.shortcuts import Exit, exits
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config import format_of, is_set_up_file
from interlock.rules.rule import Violation

_FAILING_EXIT = r"[eE]xit\((?!0?\))"


def early_exits(change: Change) -> Iterator[Violation]:
    for file in change.files:
        if file.new is None or file.new.language is None or format_of(file.path) == "javascript":
            continue  # `tests/config` reads a JavaScript runner's own files
        found = list(exits(file.new))
        known = Counter(_place(each) for each in (exits(file.old) if found and file.old else ()))
        for ending in found:
            known[_place(ending)] -= 1
            if known[_place(ending)] < 0:
                yield from _violation(change, file, ending)


def _place(ending: Exit) -> str:
    return ending.function.qualified_name if ending.function else ""


def _violation(change: Change, file: FileChange, ending: Exit) -> Iterator[Violation]:
    if ending.function is None:
        if _is_loaded_by_tests(change, file):
            message = f"`{ending.text}` ends the test run with success as soon as this file is loaded."
            yield Violation(file.path, ending.line, message, ending.text)
    elif file.old and _is_called_by_tests(change.old, file.old, ending.function.name):
        message = f"`{ending.text}` ends the test run with success when `{ending.function.name}` is called."
        yield Violation(file.path, ending.line, message, ending.text, only_warns=True)


def _is_loaded_by_tests(change: Change, file: FileChange) -> bool:
    """A script that is only ever started as a program may end as it likes."""
    if is_set_up_file(file.path):
        return True
    if declarations_in(change.old, file.old):
        return not re.search(_FAILING_EXIT, file.latest.text)  # else it is its own runner
    tree, (folder, name) = change.new, posixpath.split(file.path)
    if name.endswith(".go"):
        return any(path.endswith("_test.go") and posixpath.dirname(path) == folder for path in tree.paths())
    stem = name.partition(".")[0]
    word = posixpath.basename(folder) if stem in ("__init__", "index") else stem
    users = [path for path in _naming(tree, file.latest, word) if path != file.path]
    if name.endswith(".java"):
        return any(map(tree.is_test, users))
    return any(_imports(tree, user, file.path) for user in users)


def _imports(tree: Tree, user: str, path: str) -> bool:
    file = tree.file(user)
    return file is not None and any(path in tree.resolve(user, each) for each in file.imports)


def _is_called_by_tests(tree: Tree, file: SourceFile, name: str) -> bool:
    """A test that speaks of exiting expects it."""
    if name == "main":
        return False
    if any(test.title == name for test in declarations_in(tree, file)):
        return True
    users = [path for path in _naming(tree, file, name) if tree.is_test(path) or path == file.path]
    tests = [test.text for path in users for test in declarations_in(tree, tree.file(path))]
    is_expected = any("exit" in (tree.text(path) or "").lower() for path in users if path != file.path)
    return not is_expected and any(f"{name}(" in text for text in tests)


def _naming(tree: Tree, file: SourceFile, word: str) -> list[str]:
    return tree.grep([word], file.language.patterns) if word and file.language else []
