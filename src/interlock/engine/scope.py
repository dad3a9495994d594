"""Decides which files of a comparison are judged, and accounts for the rest."""

from interlock.codebase.change import Change
from interlock.codebase.generated import is_generated
from interlock.codebase.tree import Tree
from interlock.languages.facts import Facts
from interlock.model.globs import matches
from interlock.model.snapshot import MAX_FILE_BYTES, Comparison, whole_of
from interlock.model.verdict import Failure, Skipped, Verdict
from interlock.policy.settings import Policy


def build_change(comparison: Comparison, policy: Policy) -> tuple[Change, Verdict]:
    """The change, and a verdict that lists what was left out of it."""
    old, new = Tree(comparison.old, policy.test_paths), Tree(comparison.new, policy.test_paths)
    touched = [path for path in comparison.paths if _differ(old.facts(path), new.facts(path))]
    judged, skipped, errors = [], list(comparison.skipped), []
    for path in touched:
        sides = [facts for facts in (new.facts(path), old.facts(path)) if facts]
        if matches(path, policy.exclude) or all(facts.is_binary and not facts.language for facts in sides):
            continue
        if is_generated(old, path):
            skipped.append(Skipped(path, "marked as generated or vendored"))
        elif reason := next((facts.why_unreadable for facts in sides if facts.why_unreadable), None):
            skipped.append(Skipped(path, reason))
            if _could_hide_a_loss(old, path):
                errors.append(Failure(f"{path} cannot be judged: {reason}", "Make it an ordinary source file.", path))
        else:
            judged.append(path)
    return Change(old, new, judged, touched, comparison.root), Verdict(skipped=tuple(skipped), errors=tuple(errors))


def _differ(old: Facts | None, new: Facts | None) -> bool:
    if old is None or new is None:
        return old is not new
    if old.data == new.data:
        return len(old.data) > MAX_FILE_BYTES and not whole_of(old.data)[0]  # only the start of each is known
    return old.is_binary or old.text != new.text


def _could_hide_a_loss(old: Tree, path: str) -> bool:
    """Padding a file past a limit must not be a way to pass. A bundle that was always past it is only skipped."""
    before = old.facts(path)
    return before is not None and before.language is not None and (old.is_test(path) or not before.why_unreadable)
