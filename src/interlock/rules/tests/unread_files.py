"""Test files in a language that has no reader, which are judged by their names alone."""

import posixpath
import re
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.test_paths import unread_test_language
from interlock.rules.rule import Violation

_TEST_AFFIX = r"^(?:tests?[-_]|Test(?=[A-Z]))|(?:[-_.](?:tests?|spec)|Tests?|Spec)(?=\.\w+$)"


def deleted_unread_tests(change: Change) -> Iterator[Violation]:
    """Warn of each one that is gone while the file that it is named for remains, and no other tests changed."""
    languages = {path: unread_test_language(path, is_test=change.new.is_test(path)) for path in change.touched}
    written = {language for path, language in languages.items() if change.new.exists(path)}
    for path, language in languages.items():
        subject, count = re.subn(_TEST_AFFIX, "", posixpath.basename(path))
        if language is None or language in written or not count:
            continue
        remaining = (each for each in change.new.paths() if posixpath.basename(each) == subject)
        if source := next((each for each in remaining if each not in change.touched), None):
            message = f"The tests in {path} are gone, but {source} remains."
            yield Violation(path, 1, message, "", in_old=True, only_warns=True, excerpt="")
