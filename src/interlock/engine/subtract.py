"""Runs a one-file rule on both sides of a change, and keeps only what the change added."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from interlock.codebase.change import Change, FileChange
from interlock.languages.facts import Facts
from interlock.policy.settings import Policy
from interlock.rules.rule import Fault

if TYPE_CHECKING:
    from interlock.rules.rule import Scan

Sighting = tuple[Fault, str, Facts]
"""A fault, the path that its file has now, and the version that holds it."""


def new_faults(
    scan: "Scan", change: Change, files: list[FileChange], policy: Policy, reads: Callable[[Facts], bool]
) -> list[Fault]:
    now = [
        (fault, file.path, file.new)
        for file in files
        if file.new and reads(file.new)
        for fault in scan(file.new, change.new, policy)
    ]
    if not now:
        return []
    before = [
        (fault, file.path, file.old)
        for file in files
        if file.old and reads(file.old)
        for fault in scan(file.old, change.old, policy)
    ]
    # Equal faults cancel in any case. The closest likeness goes first so that the one left over is the one added.
    for likeness in (_same_surroundings, _same_line, _same_file, _same_key, _same_alias):
        now, before = _unmatched(now, before, likeness), _unmatched(before, now, likeness)
    return [fault for fault, _, _ in now]


def _unmatched(these: list[Sighting], those: list[Sighting], likeness: Callable[..., Hashable]) -> list[Sighting]:
    left = Counter(likeness(*sighting) for sighting in those)
    unmatched = []
    for sighting in these:
        left[mark := likeness(*sighting)] -= 1
        if left[mark] < 0:
            unmatched.append(sighting)
    return unmatched


def _same_surroundings(fault: Fault, path: str, facts: Facts) -> Hashable:
    return fault.key, path, tuple(facts.line_at(fault.line + step).strip() for step in (-2, -1, 0, 1))


def _same_line(fault: Fault, path: str, facts: Facts) -> Hashable:
    return fault.key, path, facts.line_at(fault.line).strip()


def _same_file(fault: Fault, path: str, facts: Facts) -> Hashable:
    return fault.key, path


def _same_key(fault: Fault, path: str, facts: Facts) -> Hashable:
    return fault.key


def _same_alias(fault: Fault, path: str, facts: Facts) -> Hashable:
    return (path, fault.alias) if fault.alias else fault.key
