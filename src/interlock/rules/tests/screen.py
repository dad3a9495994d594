"""Says from the text alone which of the rules about tests a change could break."""

import re
from collections.abc import Iterator

from interlock.codebase.change import Change, FileChange
from interlock.languages.edited import edited_lines
from interlock.languages.test_paths import drops_inclusion, has_inline_tests, is_snapshot_path

_ASSERTION_STARTS = ("assert", "self.assert", "expect(", "await expect(", "require.")


def suspected(change: Change) -> Iterator[str]:
    if any(_may_alter_tests(change, file) for file in change.files):
        yield from ("tests/deleted", "tests/weakened", "tests/skipped", "tests/no-assertion")
    elif not any(map(is_snapshot_path, change.touched)):
        return
    yield "tests/expectation-changed"


def _may_alter_tests(change: Change, file: FileChange) -> bool:
    sides = [facts for facts in file if facts and facts.language]
    is_test_code = any(change.new.is_test(each.path) or has_inline_tests(each.path, each.text) for each in sides)
    old, new = (facts.text if facts else "" for facts in file)
    return (is_test_code or drops_inclusion(file.path, old, new)) and not _only_adds_assertions(file)


def _only_adds_assertions(file: FileChange) -> bool:
    """Whole assertions that are put straight after another can take nothing away."""
    if file.old is None or file.new is None or file.old.path != file.new.path:
        return False
    old, new, added = file.old.lines, file.new.lines, edited_lines(file.old, file.new)
    if not added or not added.start or len(added) != len(new) - len(old):
        return False
    lines = new[added.start - 1 : added.stop]
    return len({len(line) - len(line.lstrip()) for line in lines}) == 1 and all(map(_is_whole_assertion, lines))


def _is_whole_assertion(line: str) -> bool:
    code = line.strip().removesuffix(";")
    is_closed = sum(map(code.count, "([{")) == sum(map(code.count, ")]}"))
    return code.startswith(_ASSERTION_STARTS) and is_closed and not re.search(r"[;`\\]|/\*|'''|\"\"\"|skip| = ", code)
