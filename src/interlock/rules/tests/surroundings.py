"""Whether an edit around the tests, to settings or to source, concerns `tests/config` or `tests/special-cased`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.languages.source_file import edited_text
from interlock.languages.test_config import RETRY, is_set_up_file, may_concern_tests

if TYPE_CHECKING:
    from interlock.codebase.change import Change

_TELLING_WORDS = (
    *("test", "jest", "junit", "surefire", "mocha", "jasmine", "typeof", "nose", "true", "__eq__"),
    *("rspec", "_spec", "xunit", "nunit", "phpunit", "pest"),
)
_EXITS = ("xit(", "xit,", "xit;", "xit!", "exit 0", "exitProcess(", "SystemExit", "halt(0)", "quit(", "die(")
# A literal that is compared with, matched, used as a key, or given back.
_PLACED_LITERAL = (
    r"""(?m)(?:^|==|\b(?:in|case|when|return|equals|Ok|Some)\b|[{,]|=>)[ (\[\t-]*["'`\d]|\]\w+\{|vec!|\.of\("""
)


def suspected(change: "Change") -> Iterator[str]:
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
