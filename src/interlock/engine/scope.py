"""Decides which files of a comparison are judged, and accounts for the rest."""

from functools import cache, partial

from interlock.codebase.change import Change, FileChange
from interlock.codebase.generated import is_generated
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import declared_tests, is_sample_path, unread_test_language
from interlock.model.errors import InterlockError, as_failure
from interlock.model.globs import matches
from interlock.model.snapshot import MAX_FILE_BYTES, Comparison, whole_of
from interlock.model.verdict import Failure, Skipped, Verdict
from interlock.policy.settings import Policy


def build_change(comparison: Comparison, policy: Policy) -> tuple[Change, Verdict]:
    """Return the change, and a verdict that lists what was left out of it."""
    old, new = Tree(comparison.old, policy.test_paths), Tree(comparison.new, policy.test_paths)
    files, errors = _differing_files(old, new, comparison)
    judged, unparsed, skipped = [], [], list(comparison.skipped)
    for file in files:
        path, sides = file.path, [source_file for source_file in reversed(file) if source_file]
        if all(source_file.is_binary and not source_file.language for source_file in sides):
            continue
        if reason := _why_tests_are_unread(old, file):
            skipped.append(Skipped(path, reason, unread=True))
        if matches(path, policy.exclude):
            if _had_tests(old, file):
                skipped.append(Skipped(path, "the policy leaves it out, so its tests were not read", unread=True))
        elif is_generated(old, path):
            unparsed.append(file)
            skipped.append(Skipped(path, "marked as generated or vendored", unread=_had_tests(old, file)))
        elif excess := next((source_file.excess for source_file in sides if source_file.excess), None):
            unparsed.append(file)
            skipped.append(Skipped(path, excess.reason, unread=file.latest.language is not None))
            if _could_hide_a_loss(old, file):
                errors.append(Failure(f"{path} cannot be judged: {excess.reason}", excess.remedy, path))
        else:
            judged.append(path)
    since_commit = cache(partial(_since_commit, comparison, policy)) if comparison.uncommitted else None
    touched = [file.path for file in files]
    change = Change(old, new, judged, touched, comparison.root, unparsed, since_commit, comparison.agent_paths)
    return change, Verdict(skipped=tuple(skipped), errors=tuple(errors))


def _since_commit(turn: Comparison, policy: Policy) -> Change:
    """Return the turn with the uncommitted work before it. That matters only if it edits source or deletes a file."""
    from interlock.codebase.source_change import is_source

    assert turn.uncommitted is not None
    work, tree = turn.uncommitted(), Tree(turn.new, policy.test_paths)
    paths = sorted({*work.paths, *turn.paths})
    is_worth_reading = any(is_source(tree, path) or not tree.exists(path) for path in paths)
    return build_change(Comparison(work.old, turn.new, paths if is_worth_reading else [], turn.root), policy)[0]


def _differing_files(old: Tree, new: Tree, comparison: Comparison) -> tuple[list[FileChange], list[Failure]]:
    """Return the files that differ, and a failure for each that cannot be opened."""
    files, errors = [], []
    for path in comparison.paths:
        try:
            file = FileChange(old.file(path), new.file(path))
        except InterlockError as error:
            if not error.path:
                raise
            errors.append(as_failure(error))
        else:
            files += [file] if _differ(*file) else []
    return files, errors


def _differ(old: SourceFile | None, new: SourceFile | None) -> bool:
    if old is None or new is None:
        return old is not new
    if old.data == new.data:
        return len(old.data) > MAX_FILE_BYTES and not whole_of(old.data)[0]  # only the start of each is known
    return old.is_binary or old.text != new.text


def _why_tests_are_unread(tree: Tree, file: FileChange) -> str | None:
    language = unread_test_language(file.path, is_test=tree.is_test(file.path))
    fate = "deleted" if file.new is None else "changed" if file.old else "added"
    return language and f"this test file was {fate}, and interlock does not read tests in {language}"


def _had_tests(old: Tree, file: FileChange) -> bool:
    return file.old is not None and old.has_test_code(file.old) and not is_sample_path(file.path)


def _could_hide_a_loss(old: Tree, file: FileChange) -> bool:
    """Return whether a file that is past a limit is an error, since padding one must not be a way to pass.

    A bundle that was always past it is only skipped, and any file may be deleted or brought back under it.
    """
    if not (file.old and file.old.language and file.new and file.new.excess) or is_sample_path(file.path):
        return False
    return not file.old.excess or (_had_tests(old, file) and bool(declared_tests(file.path, file.old.text)))
