"""Finds the stored snapshots, golden files and test data that a change rewrites."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.codebase.test_files import CODE_PATTERNS
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import is_data_path, is_snapshot_path
from interlock.model.verdict import TestEdit
from interlock.rules.rule import Violation
from interlock.rules.tests.findings import quoted

_ENTRY = r"(?m)^(?:exports\[`(.*)`\] = |# name: (.*)$)"  # Jest and Vitest; syrupy
_HEADER = r"(?s)\A---\n.*?\n---\n"  # insta's, which says where the test is


def rewritten_snapshots(change: Change) -> Iterator[Violation]:
    yield from _altered_data(change)
    for path in filter(is_snapshot_path, change.touched):
        old, new = change.old.file(path), change.new.file(path)
        if old and new is None and _is_still_wanted(change, path):
            message = f"The snapshots in {quoted(path)} were deleted, so the next run records whatever it gets."
            yield Violation(path, 1, message, "", in_old=True, excerpt="", edit=_edit(change, path))
        if old is None or new is None or new.language:
            continue
        before = _entries(old)
        for title, (line, content) in _entries(new).items():
            if title in before and before[title][1] != content:
                message = f"The snapshot {quoted(title or path.rpartition('/')[2])} was rewritten."
                yield Violation(path, line, message, title, excerpt="", new_text=content, edit=_edit(change, path))


def _edit(change: Change, path: str) -> TestEdit:
    return TestEdit(is_rewrite=_has_new_input(change, path) or changes_source(change))


def _entries(file: SourceFile) -> dict[str, tuple[int, str]]:
    """Return the line and the text of each snapshot by its title. A file with no titles is one snapshot."""
    preamble, *pieces = re.split(_ENTRY, file.text)
    if not pieces:
        return {"": (1, re.sub(_HEADER, "", file.text).strip())}
    entries, line = {}, preamble.count("\n") + 1
    for jest_title, syrupy_title, content in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        entries[jest_title or syrupy_title or ""] = line, content.strip()
        line += content.count("\n")
    return entries


def _is_still_wanted(change: Change, path: str) -> bool:
    owner = path.replace("__snapshots__/", "").removesuffix(".snap").replace(".ambr", ".py")
    is_left_alone = owner != path and owner not in change.touched and not _has_moved(change, path)
    return is_left_alone and "snapshot" in (change.new.text(owner) or "").lower()


def _has_moved(change: Change, path: str) -> bool:
    return any(file.old and file.old.path == path and file.new for file in change.files)


def _has_new_input(change: Change, path: str) -> bool:
    """Return whether the test or the data file that the snapshot is named after changed too."""
    stem = _stem(path)
    return any(
        _stem(each) == stem and not is_snapshot_path(each) and change.new.is_test(each) for each in change.touched
    )


def _altered_data(change: Change) -> Iterator[Violation]:
    """Yield a violation for each data file that loses a value, while its tests and the source stay as they were."""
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
    """Return a file's words and numbers, whatever their order and layout, less its comments."""
    return Counter(re.findall(r"-?\d+(?:\.\d+)?|\w+", re.sub(r"(?m)^\s*(?:#|//).*", "", text)))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
