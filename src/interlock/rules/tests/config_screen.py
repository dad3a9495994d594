"""Whether a change is worth showing to `tests/config` and to `tests/special-cased`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.languages.edited import edited_text
from interlock.languages.runners import reader_of

if TYPE_CHECKING:
    from interlock.codebase.change import Change

_TELLING_WORDS = ("test", "jest", "junit", "surefire", "mocha", "jasmine", "typeof", "nose", "true")
# A literal that is compared with, matched, used as a key, or given back.
_PLACED_LITERAL = r"""(?m)(?:^|==|\b(?:in|case|return|equals|Ok|Some)\b|[{,]|=>)[ (\[\t-]*["'`\d]|\]\w+\{|vec!|\.of\("""


def suspected(change: "Change") -> Iterator[str]:
    readers = [(reader_of(facts.path), facts) for facts in change.old_files() + change.new_files()]
    if any(reader and (reader != "go" or "TestMain" in facts.text) for reader, facts in readers):
        yield "tests/config"
    edits = (
        edited_text(old, new) for old, new in change.files if new and new.language and not change.new.is_test(new.path)
    )
    if any(any(word in text.lower() for word in _TELLING_WORDS) or re.search(_PLACED_LITERAL, text) for text in edits):
        yield "tests/special-cased"
