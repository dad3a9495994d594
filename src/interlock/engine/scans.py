"""Runs a one-file rule on both sides of a change, and keeps only what the change added."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from interlock.codebase.change import Change, FileChange
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import other_endings
from interlock.languages.source_file import SourceFile, edited_lines
from interlock.model.verdict import Skipped
from interlock.policy.settings import Policy
from interlock.rules.rule import Rule, Violation

_COMPARED = 500  # characters of a line: a minified one may be megabytes long, and hold many violations

Found = tuple[Violation, str, SourceFile]
"""A violation, the path that its file has now, and the version that holds it."""
Identity = Callable[[Violation, str, SourceFile], Hashable]


def scan_change(rule: Rule, change: Change, policy: Policy, *, prefiltered: bool) -> list[Violation | Skipped]:
    """Return the violations that the change added, and the new lines that the rule could not parse."""
    files = [*change.files, *(change.unparsed if rule.reads_any_text else ())]
    if prefiltered and rule.prefilter:
        files = [file for file in files if rule.prefilter(file, policy) or rule.prefilter(file.undone(), policy)]
    return [*_added_violations(rule, change, files, policy), *_unparsed_lines(rule, files, policy)]


def _added_violations(rule: Rule, change: Change, files: list[FileChange], policy: Policy) -> list[Violation]:
    def scan(path: str, file: SourceFile | None, tree: Tree) -> list[Found]:
        found = rule.scan(file, tree, policy) if rule.scan and file and _reads(rule, file, policy) else ()
        return [(violation, path, file) for violation in found if file]

    def may_differ(file: FileChange) -> bool:
        old, new = narrowed = file.narrowed()
        return narrowed == file or bool(scan(file.path, new, change.new) or scan(file.path, old, change.old))

    files = list(filter(may_differ, files)) if rule.is_local else files
    added: list[Found] = []
    removed: dict[str, list[Found]] = {}
    # Equal violations cancel in any case. The closest match goes first so that the one left over is the one added.
    for file in files:
        if now := scan(file.path, file.new, change.new):
            before = scan(file.path, file.old, change.old)
            now, removed[file.path] = _cancel(now, before, (_by_context, _by_line, _by_key))
            added += now
    if not added:
        return []
    # What is left may have moved from another file, so only now are the other old versions read.
    for file in (file for file in files if file.path not in removed):
        removed[file.path] = scan(file.path, file.old, change.old)
    added, _ = _cancel(added, [found for file in files for found in removed[file.path]], (_by_key, _by_alias))
    # Where only the start of the old file was kept, what lies past it may be old.
    known = {file.path: len(file.old.lines) - 1 for file in files if file.old and change.old.whole(file.old) is None}
    return [
        violation._replace(only_warns=True) if path in known and violation.line >= known[path] else violation
        for violation, path, _ in added
    ]


def _reads(rule: Rule, file: SourceFile, policy: Policy) -> bool:
    is_understood = not rule.languages or (file.language is not None and file.language.name in rule.languages)
    return (is_understood or file.path.endswith(other_endings(rule.id))) and not policy.leaves_out(rule.id, file.path)


def _unparsed_lines(rule: Rule, files: list[FileChange], policy: Policy) -> Iterator[Skipped]:
    """Name the new lines that the parser cannot read, if the rule's prefilter finds something in them."""
    prefilter = rule.prefilter
    if prefilter is None or rule.reads_any_text:
        return

    def matters(file: SourceFile, lines: Sequence[int]) -> bool:
        excerpt = file.derive(_excerpt, tuple(lines))
        return bool(excerpt.data) and prefilter(FileChange(None, excerpt), policy)

    for file in files:
        if (new := file.new) and new.language and _reads(rule, new, policy):
            edited = edited_lines(file.old, new)
            if matters(new, range(edited.start + 1, edited.stop + 1)) and new.broken_lines:  # which takes a parse
                lines = [line for line in file.added_lines() if line in new.broken_lines]
                if matters(new, lines):
                    reason = f"the parser cannot read line {lines[0]}, so the shields may have missed something there"
                    yield Skipped(file.path, reason, unread=True)


def _excerpt(file: SourceFile, lines: Iterable[int]) -> SourceFile:
    return SourceFile(file.path, "\n".join(map(file.line_at, lines)).encode())


def _cancel(now: list[Found], before: list[Found], identities: Iterable[Identity]) -> tuple[list[Found], list[Found]]:
    """Return both lists less the pairs that are the same by any of the identities."""
    for identity in identities:
        now, before = _unmatched(now, before, identity), _unmatched(before, now, identity)
    return now, before


def _unmatched(these: list[Found], those: list[Found], identity: Identity) -> list[Found]:
    left = Counter(identity(*found) for found in those)
    unmatched = []
    for found in these:
        left[key := identity(*found)] -= 1
        if left[key] < 0:
            unmatched.append(found)
    return unmatched


def _by_context(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return violation.key, tuple(file.line_at(violation.line + step)[:_COMPARED].strip() for step in (-2, -1, 0, 1))


def _by_line(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return violation.key, file.line_at(violation.line)[:_COMPARED].strip()


def _by_key(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return violation.key


def _by_alias(violation: Violation, path: str, file: SourceFile) -> Hashable:
    return (path, violation.alias) if violation.alias else violation.key
