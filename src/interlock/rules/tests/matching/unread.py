"""What can be said of the test code that the parser cannot read."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from interlock.codebase.change import Change, FileChange
from interlock.codebase.generated import is_generated
from interlock.codebase.test_files import holds_tests, words_of
from interlock.codebase.tree import Tree
from interlock.languages.repair import repaired
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import declared_tests, is_sample_path
from interlock.model.tests import Test
from interlock.model.verdict import Skipped

if TYPE_CHECKING:
    from interlock.rules.tests.matching.likeness import Case
    from interlock.rules.tests.matching.losses import Loss


class Vanished(NamedTuple):
    path: str
    line: int
    name: str


def unread_additions(change: Change) -> dict[str, list[int]]:
    """By path, the added lines of test files that are not wholly in the syntax tree."""
    return {file.path: lines for file in change.files if (lines := _unread_added_lines(change.new, file))}


def covers_any(test: Test, lines: list[int]) -> bool:
    return any(test.line <= line <= test.line + test.text.count("\n") for line in lines)


def may_be_unread(loss: "Loss", heir: "Case | None", change: Change) -> bool:
    """Whether what seems lost or altered may lie in lines that could not be read, which are named instead."""
    case, check = loss.old.case, loss.old.check
    old, new = change.old.file(case.test.path), change.new.file(case.path)
    if loss.hindrance or old is None or new is None or not (added := change.derive(unread_additions).get(case.path)):
        return False
    unread = {new.line_at(line).strip() for line in repaired(new).unread}
    if loss.kind == "test":
        return any(case.test.names[-1] in line for line in unread)
    if heir and covers_any(heir.test, added) and _binds_a_variable(heir.test, new, added):
        return loss.kind != "removed" or old.line_at(check.site.line).strip() in heir.test.text
    if loss.new:
        return any(each.line in added for each in (loss.new.check.site, *loss.new.check.row))
    was = old.line_at((check.row[-1] if loss.kind == "row" else check.site).line).strip()
    names = {word for word in words_of(was) if not word.isdigit()}
    return was in unread or 2 * len(names & words_of(" ".join(map(new.line_at, added)))) >= len(names)


def unread_edits(change: Change) -> Iterator[Skipped]:
    """Names each test file in which a line that could not be read was added or removed."""
    for file in change.files:
        added = change.derive(unread_additions).get(file.path)
        if lines := added or _unread_added_lines(change.old, file.undone()):
            place = f"line {lines[0]}" if added else f"what was line {lines[0]}"
            reason = f"the parser cannot read all of {place}, so the change to the tests there was not judged"
            yield Skipped(file.path, reason, unread=True)


def vanished_tests(change: Change) -> Iterator[Vanished]:
    """The tests of files that were past a limit, whose names are in none of the changed test files now."""
    olds = [old for old, new in change.unparsed if old and old.excess and not (new and new.excess)]
    olds = [old for old in olds if _declares_tests(change.old, old) and not is_generated(change.old, old.path)]
    news = [new for _, new in (*change.files, *change.unparsed) if olds and new and _declares_tests(change.new, new)]
    kept = {name for new in news for name in declared_tests(new.path, new.text)}
    for old in olds:
        yield from (
            Vanished(old.path, line, name)
            for name, line in declared_tests(old.path, old.text).items()
            if name not in kept
        )


def _binds_a_variable(test: Test, file: SourceFile, lines: list[int]) -> bool:
    """Whether one of the lines gives a value to a name that the test uses elsewhere, and so may feed its checks."""
    names = {name for line in lines for name in re.findall(r"(\w+)(?:: [^=]+)? *:?= ", file.line_at(line))}
    return any(len(re.findall(rf"\b{name}\b", test.text)) > 1 for name in names - {"_"})


def _declares_tests(tree: Tree, file: SourceFile) -> bool:
    return tree.has_test_code(file) and not is_sample_path(file.path)


def _unread_added_lines(tree: Tree, file: FileChange) -> list[int]:
    if not (file.new and holds_tests(tree, file.new)) or is_sample_path(file.path):
        return []
    unread = repaired(file.new).unread
    return [line for line in file.added_lines() if line in unread] if unread else []
