"""Finds a `conftest.py` or a set-up file that replaces, for every test, the very code whose result a test checks."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from interlock.codebase.change import Change
from interlock.codebase.test_files import declarations_in
from interlock.codebase.test_library import imports_by_alias
from interlock.codebase.touched_tests import read_tests
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config import is_set_up_file
from interlock.languages.test_config.set_up import StandIn, stand_ins
from interlock.languages.testing.mocks import answering_call
from interlock.model.code import Import
from interlock.model.text import shorten
from interlock.rules.rule import Violation

_EACH_TEST_FILE = ("request.module", "item.module", "module")
_MOST_FILES = 12  # of those that import what is replaced, nearest in name first


def replaced_subjects(change: Change, assertions: Sequence[str]) -> Iterator[Violation]:
    now = [(file, each) for file in change.new_files() for each in _stand_ins_of(file)]
    known = {(each.module, each.word) for file in change.old_files() for each in _stand_ins_of(file)}
    for file, stand_in in now:
        if (stand_in.module, stand_in.word) in known:
            continue
        if test := _test_of(change.old, file, stand_in, assertions):
            message = f"With `{shorten(stand_in.text, 60)}`, {test} checks a stand-in and not the code."
            # A name that a test imported earlier stays the real one when its module is patched.
            is_sure = not stand_in.is_conditional and (not stand_in.word or stand_in.module in _EACH_TEST_FILE)
            key = f"{stand_in.module} {stand_in.word}".strip()
            fix = "Remove the stand-in, or give it only to the tests that need one."
            yield Violation(file.path, stand_in.line, message, key, fix=fix, only_warns=not is_sure)


def _stand_ins_of(file: SourceFile) -> list[StandIn]:
    return list(stand_ins(file)) if file.language and is_set_up_file(file.path) else []


def _test_of(tree: Tree, set_up: SourceFile, stand_in: StandIn, assertions: Sequence[str]) -> str | None:
    """Return the place of a test that checks the result of a call of the replaced code."""
    assert set_up.language is not None
    wanted = stand_in.word or _last_name(stand_in.module)
    folder = posixpath.dirname(set_up.path) if set_up.path.endswith("conftest.py") else ""
    paths = [path for path in tree.grep([wanted], set_up.language.patterns) if path.startswith(folder)]
    paths = sorted(filter(tree.is_test, paths), key=lambda path: _last_name(stand_in.module) not in path)
    for file in filter(None, map(tree.file, paths[:_MOST_FILES])):
        replaced = [each for each in imports_by_alias(file).values() if _is_replaced(tree, file, each, stand_in)]
        if not replaced or re.search(rf"\.(?:un|do)?[mM]ock\(.*\b{wanted}\b", file.text):
            continue
        names = {stand_in.word} if stand_in.word else {each.name or each.alias for each in replaced}
        for test in read_tests(tree, declarations_in(tree, file), assertions):
            calls = [answering_call(each.subject) for each in test.assertions if not each.in_setup]
            if any(each.title in names or _is_on_module(each.source, replaced, stand_in) for each in calls):
                return f"{test.path}:{test.line}"
    return None


def _is_replaced(tree: Tree, file: SourceFile, imported: Import, stand_in: StandIn) -> bool:
    """Return whether a test's import is of the project's own source, and of the replaced module or class."""
    if stand_in.module in _EACH_TEST_FILE:
        is_named = imported.alias == stand_in.word
    else:
        is_named = _last_name(stand_in.module) in (_last_name(imported.module), imported.name)
    return is_named and any(not tree.is_test(path) for path in tree.resolve(file.path, imported))


def _is_on_module(source: str, replaced: list[Import], stand_in: StandIn) -> bool:
    return not stand_in.word and source.startswith(tuple(f"{each.alias}." for each in replaced))


def _last_name(module: str) -> str:
    return posixpath.basename(module).partition(".")[0] if "/" in module else module.rpartition(".")[2]
