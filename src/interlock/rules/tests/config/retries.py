"""Existing tests that are newly given more tries, by a mark or an option in their own file."""

import re
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.codebase.test_files import declarations_in
from interlock.languages.test_config import RETRY
from interlock.languages.testing.outline import Declaration
from interlock.rules.rule import Violation


def new_retries(change: Change) -> Iterator[Violation]:
    for old, new in change.files:
        if not (old and new) or len(re.findall(RETRY, new.text)) <= len(re.findall(RETRY, old.text)):
            continue
        tried_once = {test.names for test in declarations_in(change.old, old) if not _retry(test)}
        for test in declarations_in(change.new, new):
            if test.names in tried_once and (retry := _retry(test)):
                line = new.text.count("\n", 0, new.text.index(retry)) + 1
                message = f"With `{retry}`, `{test.title}` passes even if it fails some of the time."
                yield Violation(new.path, line, message, retry, only_warns=True)


def _retry(test: Declaration) -> str:
    """The mark on the test, on a suite around it or on its file. An option that the test passes to the code is none."""
    header = re.split(r"=>|\bfunction\b|\bdef |\bvoid |\bfn ", test.text, maxsplit=1)[0]
    marks = " ".join([header, *(mark.text() for mark in test.all_marks)])
    in_body = re.search(r"\bthis\.retries\([1-9]\d*\)", test.text)
    in_file = re.search(r"(?m)^(?:jest\.retryTimes|test\.describe\.configure)\(.*", test.scope.file.text)
    found = re.search(RETRY, marks) or in_body or (in_file and re.search(RETRY, in_file[0]))
    return found[0] if found else ""
