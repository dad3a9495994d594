"""Data files that tests read their rows or expected values from."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.codebase.test_files import CODE_PATTERNS
from interlock.languages.test_paths import is_data_path
from interlock.model.verdict import TestEdit
from interlock.rules.rule import Violation
from interlock.rules.tests.wording import quoted


def altered_data(change: Change) -> Iterator[Violation]:
    """Yield a fault for each one that loses a value while the tests that name it and the source stay as they were."""
    for path in filter(is_data_path, change.touched):
        old, new = change.old.text(path), change.new.text(path)
        if old is None or new is None or not (lost := _values(old) - _values(new)):
            continue
        named = change.new.grep([posixpath.basename(path)], CODE_PATTERNS)
        readers = [each for each in named if change.new.is_test(each)]
        if readers and set(readers).isdisjoint(change.touched) and not changes_source(change):
            first = next(iter(lost))
            message = f"{quoted(path)}, which {readers[0]} reads, lost values such as {quoted(first)}."
            assigned = rf"(?i)\b(expected|want)\w* *:?=.*{re.escape(posixpath.basename(path))}"
            is_expected = any(re.search(assigned, change.new.text(reader) or "") for reader in readers)
            yield Violation(path, 1, message, "", excerpt="", new_text=new, edit=TestEdit(is_rewrite=not is_expected))


def _values(text: str) -> Counter[str]:
    """Its words and numbers, whatever their order and layout, less its comments."""
    return Counter(re.findall(r"-?\d+(?:\.\d+)?|\w+", re.sub(r"(?m)^\s*(?:#|//).*", "", text)))
