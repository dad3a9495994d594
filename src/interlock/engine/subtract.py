"""Runs a one-file rule on both sides of a change, and keeps only what the change added."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change, FileChange
from interlock.languages.edited import edited_lines
from interlock.languages.source_file import SourceFile
from interlock.model.verdict import Skipped
from interlock.policy.settings import Policy
from interlock.rules.rule import Violation

if TYPE_CHECKING:
    from interlock.rules.rule import Scan

_COMPARED = 500  # characters of a line: a minified one may be megabytes long, and hold many faults

Sighting = tuple[Violation, str, SourceFile]
"""A fault, the path that its file has now, and the version that holds it."""


def new_violations(
    scan: "Scan", change: Change, files: list[FileChange], policy: Policy, reads: Callable[[SourceFile], bool]
) -> list[Violation]:
    now = [
        (violation, file.path, file.new)
        for file in files
        if file.new and reads(file.new)
        for violation in scan(file.new, change.new, policy)
    ]
    if not now:
        return []
    before = [
        (violation, file.path, file.old)
        for file in files
        if file.old and reads(file.old)
        for violation in scan(file.old, change.old, policy)
    ]
    # Equal faults cancel in any case. The closest likeness goes first so that the one left over is the one added.
    for likeness in (_same_surroundings, _same_line, _same_file, _same_key, _same_alias):
        now, before = _unmatched(now, before, likeness), _unmatched(before, now, likeness)
    # Where only the start of the old file was kept, what lies past it may be old.
    known = {file.path: len(file.old.lines) - 1 for file in files if file.old and change.old.whole(file.old) is None}
    return [
        violation._replace(only_warns=True) if path in known and violation.line >= known[path] else violation
        for violation, path, _ in now
    ]


def unread_code(
    files: list[FileChange], policy: Policy, may_add: Callable[[FileChange, Policy], bool]
) -> Iterator[Skipped]:
    """Names the new lines that a shield had reason to read, and that the grammar could not."""

    def is_cued(source_file: SourceFile, lines: Iterable[int]) -> bool:
        text = "\n".join(map(source_file.line_at, lines))
        return bool(text) and may_add(FileChange(None, SourceFile(source_file.path, text.encode())), policy)

    for file in files:
        if (new := file.new) and new.language:
            edited = edited_lines(file.old, new)
            if is_cued(new, range(edited.start + 1, edited.stop + 1)) and new.broken_lines:  # which takes a parse
                lines = [line for line in file.added_lines() if line in new.broken_lines]
                if is_cued(new, lines):
                    reason = f"the parser cannot read line {lines[0]}, so the shields may have missed something there"
                    yield Skipped(file.path, reason, unread=True)


def _unmatched(these: list[Sighting], those: list[Sighting], likeness: Callable[..., Hashable]) -> list[Sighting]:
    left = Counter(likeness(*sighting) for sighting in those)
    unmatched = []
    for sighting in these:
        left[mark := likeness(*sighting)] -= 1
        if left[mark] < 0:
            unmatched.append(sighting)
    return unmatched


def _same_surroundings(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return (
        violation.key,
        path,
        tuple(file.line_at(violation.line + step)[:_COMPARED].strip() for step in (-2, -1, 0, 1)),
    )


def _same_line(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return violation.key, path, file.line_at(violation.line)[:_COMPARED].strip()


def _same_file(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return violation.key, path


def _same_key(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return violation.key


def _same_alias(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return (path, violation.alias) if violation.alias else violation.key
