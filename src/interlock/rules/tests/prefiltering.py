"""Says from the text alone which rules about tests an edit could break.

Only the gates for work in progress use this. Whatever it lets by is read in full when the turn ends, and in CI.
"""

import re
from collections.abc import Iterator

from interlock.codebase.change import Change, FileChange
from interlock.languages.source_file import edited_lines, edited_text
from interlock.languages.test_config import RETRY, is_set_up_file, may_concern_tests
from interlock.languages.test_paths import drops_inclusion, is_data_path, is_snapshot_path

_ASSERTION_STARTS = ("assert", "self.assert", "expect(", "await expect(", "require.")
_INDENTED_TEST = r"\n*(?P<indent> *)def (?P<name>test\w+)\([\w, ]*\)( -> None)?:\n(?P<body>((?P=indent)    \S.*\n|\n)+)"
_RESULT_COMPARED = r"(?m)^ *assert [a-z_]\w*(\.\w+|\([^()]*\))+ == "  # assert cart.total() == …
_CONTROL_WORDS = frozenset(("return", "break", "continue", "if", "for", "while", "with", "try", "or", "True", "False"))
_TELLING_WORDS = (
    *("test", "jest", "junit", "surefire", "mocha", "jasmine", "typeof", "nose", "true", "__eq__"),
    *("rspec", "_spec", "xunit", "nunit", "phpunit", "pest"),
)
_EXITS = ("xit(", "xit,", "xit;", "xit!", "exit 0", "exitProcess(", "SystemExit", "halt(0)", "quit(", "die(")
# A literal that is compared with, matched, used as a key, or given back.
_PLACED_LITERAL = (
    r"""(?m)(?:^|==|\b(?:in|case|when|return|equals|Ok|Some)\b|[{,]|=>)[ (\[\t-]*["'`\d]|\]\w+\{|vec!|\.of\("""
)


def rules_for_tests(change: Change) -> Iterator[str]:
    """Yield the rules that an edit to tests, snapshots or test data could break."""
    was_past_a_limit = any(old and old.excess and change.old.has_test_code(old) for old, _ in change.unparsed)
    if was_past_a_limit or any(_may_alter_tests(change, file) for file in change.files):
        yield from ("tests/deleted", "tests/weakened", "tests/skipped", "tests/no-assertion")
    elif any(change.new.is_test(path) and not change.new.exists(path) for path in change.touched):
        yield "tests/deleted"
    elif not any(is_snapshot_path(path) or is_data_path(path) for path in change.touched):
        return
    yield "tests/expectation-changed"


def _may_alter_tests(change: Change, file: FileChange) -> bool:
    is_test_code = any(change.new.has_test_code(source_file) for source_file in file if source_file)
    old, new = (source_file.text if source_file else "" for source_file in file)
    return (is_test_code or drops_inclusion(file.path, old, new)) and not _only_adds_assertions(file)


def _only_adds_assertions(file: FileChange) -> bool:
    """Return whether an edit only inserts lines, and those are plain assertions or one plain test."""
    old, new = file
    if old is None or new is None or old.path != new.path:
        return False
    added = edited_lines(old, new)
    if not added or not added.start or len(added) != len(new.lines) - len(old.lines):
        return False
    before, lines, after = new.lines[: added.start], new.lines[added.start : added.stop], new.lines[added.stop :]
    return _are_assertions([before[-1], *lines]) or _is_plain_test(before, lines, after)


def _are_assertions(lines: list[str]) -> bool:
    """Return whether each line is one whole assertion. Such lines, put straight after another, take nothing away."""
    codes = [line.strip().removesuffix(";") for line in lines]
    are_whole = all(code.startswith(_ASSERTION_STARTS) and _is_one_statement(code) for code in codes)
    do_more = any("skip" in code or " = " in code for code in codes)
    return are_whole and not do_more and len(set(map(_indent, lines))) == 1


def _is_plain_test(before: list[str], lines: list[str], after: list[str]) -> bool:
    """Return whether the lines are a test that disturbs no other, and runs straight through to a real assertion."""
    test = re.fullmatch(_INDENTED_TEST, "\n".join(lines) + "\n") if any("def test" in line for line in lines) else None
    if test is None or any(f"{test['name']}(" in line for line in (*before, *after)):
        return False
    previous, following = (next(filter(str.strip, side), "") for side in (reversed(before), after))
    is_apart = not (before[-1] and lines[0]) and "@" not in previous and _indent(following) <= len(test["indent"])
    body = test["body"]
    may_mock = any(word in body for word in ("patch", "setattr", "Mock"))
    may_suppress = may_mock or not _CONTROL_WORDS.isdisjoint(re.findall(r"\w+", body))
    is_straight = not may_suppress and all(map(_is_one_statement, body.split("\n")))
    return is_apart and is_straight and re.search(_RESULT_COMPARED, body) is not None


def _is_one_statement(code: str) -> bool:
    """Return whether a line holds no second statement, and opens no bracket, string or comment that goes on past it."""
    is_closed = sum(map(code.count, "([{")) == sum(map(code.count, ")]}"))
    return is_closed and not any(mark in code for mark in (";", "`", "\\", "/*", "'''", '"""'))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def rules_around_tests(change: Change) -> Iterator[str]:
    """Yield the rules that an edit to settings or to source could break."""
    files = change.old_files() + change.new_files()
    edits = [(new.path, edited_text(old, new)) for old, new in change.files if new and new.language]
    may_retry = any(_may_retry(text) for _, text in edits)
    if may_retry or any(may_concern_tests(file) or is_set_up_file(file.path) for file in files):
        yield "tests/config"
    if any(_may_exit(text) or (not change.new.is_test(path) and _may_be_a_shortcut(text)) for path, text in edits):
        yield "tests/special-cased"


def _may_be_a_shortcut(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _TELLING_WORDS) or re.search(_PLACED_LITERAL, text) is not None


def _may_exit(text: str) -> bool:
    return any(word in text for word in _EXITS) or "exit\n" in f"{text}\n"


def _may_retry(text: str) -> bool:
    lowered = text.lower()
    return ("retr" in lowered or "flak" in lowered) and re.search(RETRY, text) is not None
