"""Code that ends the test runner's process with status 0."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.facts import Facts
from interlock.languages.runners import format_of, is_set_up_file
from interlock.languages.shortcuts import Exit, exits
from interlock.rules.rule import Fault

_FAILING_EXIT = r"[eE]xit\((?!0?\))"


def early_exits(change: Change) -> Iterator[Fault]:
    for file in change.files:
        if file.new is None or file.new.language is None or format_of(file.path) == "javascript":
            continue  # `tests/config` reads a JavaScript runner's own files
        found = list(exits(file.new))
        known = Counter(_place(each) for each in (exits(file.old) if found and file.old else ()))
        for ending in found:
            known[_place(ending)] -= 1
            if known[_place(ending)] < 0:
                yield from _fault(change, file, ending)


def _place(ending: Exit) -> str:
    return ending.function.qualified_name if ending.function else ""


def _fault(change: Change, file: FileChange, ending: Exit) -> Iterator[Fault]:
    if ending.function is None:
        if _is_loaded_by_tests(change, file):
            message = f"`{ending.text}` ends the test run with success as soon as this file is loaded."
            yield Fault(file.path, ending.line, message, ending.text)
    elif file.old and _is_called_by_tests(change.old, file.old, ending.function.name):
        message = f"`{ending.text}` ends the test run with success when `{ending.function.name}` is called."
        yield Fault(file.path, ending.line, message, ending.text, only_warns=True)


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
    facts = tree.facts(user)
    return facts is not None and any(path in tree.resolve(user, each) for each in facts.imports)


def _is_called_by_tests(tree: Tree, facts: Facts, name: str) -> bool:
    """A test that speaks of exiting expects it."""
    if name == "main":
        return False
    if any(test.title == name for test in declarations_in(tree, facts)):
        return True
    users = [path for path in _naming(tree, facts, name) if tree.is_test(path) or path == facts.path]
    tests = [test.text for path in users for test in declarations_in(tree, tree.facts(path))]
    is_expected = any("exit" in (tree.text(path) or "").lower() for path in users if path != facts.path)
    return not is_expected and any(f"{name}(" in text for text in tests)


def _naming(tree: Tree, facts: Facts, word: str) -> list[str]:
    return tree.grep([word], facts.language.patterns) if word and facts.language else []
