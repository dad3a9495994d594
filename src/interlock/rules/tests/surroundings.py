"""Whether an edit around the tests, to settings or to source, concerns `tests/config` or `tests/special-cased`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.languages.edited import edited_text
from interlock.languages.runners import may_concern_tests

if TYPE_CHECKING:
    from interlock.codebase.change import Change

_TELLING_WORDS = ("test", "jest", "junit", "surefire", "mocha", "jasmine", "typeof", "nose", "true")
# A literal that is compared with, matched, used as a key, or given back.
_PLACED_LITERAL = r"""(?m)(?:^|==|\b(?:in|case|return|equals|Ok|Some)\b|[{,]|=>)[ (\[\t-]*["'`\d]|\]\w+\{|vec!|\.of\("""


def suspected(change: "Change") -> Iterator[str]:
    if any(map(may_concern_tests, change.old_files() + change.new_files())):
        yield "tests/config"
    source = [(old, new) for old, new in change.files if new and new.language and not change.new.is_test(new.path)]
    if any(_may_be_a_shortcut(edited_text(old, new)) for old, new in source):
        yield "tests/special-cased"


def _may_be_a_shortcut(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _TELLING_WORDS) or re.search(_PLACED_LITERAL, text) is not None
