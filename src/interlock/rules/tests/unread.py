"""Reports on test code that cannot be read: lines that the parser rejects, files past a limit, other languages."""

import posixpath
import re
from collections.abc import Iterator

from interlock.codebase.change import Change, FileChange
from interlock.codebase.generated import is_generated
from interlock.codebase.test_files import holds_tests
from interlock.codebase.tree import Tree
from interlock.languages.repair import repaired
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import declared_tests, is_sample_path, unread_test_language
from interlock.model.tests import Test
from interlock.model.verdict import Skipped
from interlock.rules.rule import Violation

_TEST_AFFIX = r"^(?:tests?[-_]|Test(?=[A-Z]))|(?:[-_.](?:tests?|spec)|Tests?|Spec)(?=\.\w+$)"


def unread_additions(change: Change) -> dict[str, list[int]]:
    """Return, by path, the added lines of test files that are not wholly in the syntax tree."""
    return {file.path: lines for file in change.files if (lines := _unread_added_lines(change.new, file))}


def covers_any(test: Test, lines: list[int]) -> bool:
    return any(test.line <= line <= test.line + test.text.count("\n") for line in lines)


def unread_edits(change: Change) -> Iterator[Skipped]:
    """Name each test file in which a line that could not be read was added or removed."""
    for file in change.files:
        added = change.derive(unread_additions).get(file.path)
        if lines := added or _unread_added_lines(change.old, file.undone()):
            place = f"line {lines[0]}" if added else f"what was line {lines[0]}"
            reason = f"the parser cannot read all of {place}, so the change to the tests there was not judged"
            yield Skipped(file.path, reason, unread=True)


def vanished_tests(change: Change) -> Iterator[tuple[str, int, str]]:
    """Yield the path, line and name of each test in a file that was past a limit, if no changed file has it now."""
    olds = [old for old, new in change.unparsed if old and old.excess and not (new and new.excess)]
    olds = [old for old in olds if _declares_tests(change.old, old) and not is_generated(change.old, old.path)]
    news = [new for _, new in (*change.files, *change.unparsed) if olds and new and _declares_tests(change.new, new)]
    kept = {name for new in news for name in declared_tests(new.path, new.text)}
    for old in olds:
        yield from (
            (old.path, line, name) for name, line in declared_tests(old.path, old.text).items() if name not in kept
        )


def deleted_unread_tests(change: Change) -> Iterator[Violation]:
    """Warn of each test file in an unread language that is gone while the file that it is named for remains."""
    languages = {path: unread_test_language(path, is_test=change.new.is_test(path)) for path in change.touched}
    written = {language for path, language in languages.items() if language and change.new.exists(path)}
    for path, language in languages.items():
        subject, count = re.subn(_TEST_AFFIX, "", posixpath.basename(path))
        if language is None or language in written or not count:
            continue
        remaining = (each for each in change.new.paths() if posixpath.basename(each) == subject)
        if source := next((each for each in remaining if each not in change.touched), None):
            message = f"The tests in {path} are gone, but {source} remains."
            yield Violation(path, 1, message, "", in_old=True, only_warns=True, excerpt="")


def _declares_tests(tree: Tree, file: SourceFile) -> bool:
    return tree.has_test_code(file) and not is_sample_path(file.path)


def _unread_added_lines(tree: Tree, file: FileChange) -> list[int]:
    if not (file.new and holds_tests(tree, file.new)) or is_sample_path(file.path):
        return []
    unread = repaired(file.new).unread if file.new.broken_lines else ()  # which outlast a released syntax tree
    return [line for line in file.added_lines() if line in unread] if unread else []
