"""Tests that the runner cannot reach for a reason that lies outside their own text."""

import re

from interlock.codebase.change import Change
from interlock.codebase.test_files import CODE_PATTERNS, declarations_in, holds_tests
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.outline import Declaration, Scope, dialect_of
from interlock.model.globs import matches


def why_out_of_reach(change: Change, test: Declaration) -> str:
    if test.path in change.derive(unplugged_files):
        return "nothing includes its file"
    if is_never_extended(change.new, test.scope):
        return "the runner does not collect its class, and nothing extends that"
    return "the runner does not look in a file of that name" if _has_left_pattern(change, test) else ""


def unplugged_files(change: Change) -> list[str]:
    """Files that are no longer compiled, since the line that included them is gone."""
    lost = _included(change.old_files()) - _included(change.new_files())
    return sorted(path for path in lost if change.new.exists(path))


def is_never_extended(tree: Tree, scope: Scope) -> bool:
    if not scope.is_inherited or extends(scope.file.text, scope.name):
        return False
    return not tree.derive(_is_extended_anywhere, scope.name)


def _included(files: list[SourceFile]) -> set[str]:
    return {path for file in files if file.language for path in dialect_of(file).includes(file)}


def _is_extended_anywhere(tree: Tree, name: str) -> bool:
    return any(extends(tree.text(path) or "", name) for path in tree.grep([name], CODE_PATTERNS))


def extends(text: str, name: str) -> bool:
    return re.search(rf"\b(class|interface) \w+\b[^:{{]*\b{re.escape(name)}\b", text) is not None


def _has_left_pattern(change: Change, test: Declaration) -> bool:
    """A project may have patterns of its own, so a path counts against a test only if it came from a usual one."""
    is_usual = dialect_of(test.scope.file).is_collected(test.path) or matches(test.path, change.new.test_paths)
    if is_usual or test.scope.is_inherited or declarations_in(change.old, change.old.file(test.path)):
        return False
    return test.title in change.derive(_collected_titles)


def _collected_titles(change: Change) -> set[str]:
    files = [file for file in change.old_files() if holds_tests(change.old, file)]
    usual = [file for file in files if dialect_of(file).is_collected(file.path)]
    return {test.title for file in usual for test in declarations_in(change.old, file)}
