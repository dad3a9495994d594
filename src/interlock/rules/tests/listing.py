"""Lists what became of each test that a change touches. It finds no fault: the summary and the report show it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.model.changed_tests import ChangedCheck, ChangedTest, RemovalCause, TestVersion
from interlock.model.secrets import mask
from interlock.model.tests import Test
from interlock.policy.settings import Policy
from interlock.rules.rule import Rule
from interlock.rules.tests.diff import diff_tests
from interlock.rules.tests.findings import contrasted, difference, quoted, row_text

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss

_SUBJECT_GONE = "it went with what it tested"


def listing_rule(*, in_full: bool) -> Rule:
    """Return the rule that lists removed and rewritten tests or, `in_full`, every touched test with its text."""
    return Rule("tests/listing", "What became of each test.", "", "", lists=partial(_changed_tests, in_full))


def _changed_tests(in_full: bool, change: Change, policy: Policy) -> Iterator[ChangedTest]:
    diff = diff_tests(change, policy)
    losses: dict[Test, list[Loss]] = defaultdict(list)
    with_subject: dict[Test, list[Loss]] = defaultdict(list)
    for by_test, found in ((losses, diff.all_losses), (with_subject, diff.lost_with_subject)):
        for loss in found:
            by_test[loss.old.test].append(loss)
    before, after = (partial(_version, tree, in_full) for tree in (change.old, change.new))
    for old, new in diff.matches.items():
        if new is None:
            if losses[old] or with_subject[old] or not _may_be_unparsed(old, change):
                yield ChangedTest("removed", before(old), None, cause=_cause(losses[old], with_subject[old]))
        elif losses[old] or with_subject[old]:
            checks = [*map(_check, losses[old])]
            checks += [_check(loss)._replace(note=_SUBJECT_GONE) for loss in with_subject[old]]
            yield ChangedTest("rewritten", before(old), after(new), tuple(dict.fromkeys(checks)))
        elif in_full and (old.path, old.names, old.text) != (new.path, new.names, new.text):
            yield ChangedTest("edited", before(old), after(new))
    if in_full:
        yield from (ChangedTest("added", None, after(new)) for new in diff.added)


def _may_be_unparsed(test: Test, change: Change) -> bool:
    """Return whether a test may still be in a file that the parser cannot read all of, which the rules report."""
    file = change.new.file(change.new_paths.get(test.path, test.path))
    return file is not None and test.title in file.text and bool(file.broken_lines)


def _cause(losses: "Sequence[Loss]", with_subject: "Sequence[Loss]") -> RemovalCause:
    if losses:
        return "replaced" if all(loss.is_rewrite for loss in losses) else "lost"
    return "subject gone" if with_subject else "checked elsewhere"


def _check(loss: "Loss") -> ChangedCheck:
    old, new = loss.old, loss.new
    if loss.kind in ("skip", "conditional skip") and loss.suppressor:
        return ChangedCheck("", _code(quoted(loss.suppressor.source)), "it is switched off")
    was = _code(quoted(row_text(old.row[-1]) if loss.kind == "row" else old.call_site.source or old.written))
    if loss.suppressor:
        return ChangedCheck("", note=f"`{was}` now depends on {quoted(loss.suppressor.source)}")
    if new is not None:
        words, *terms = difference(old, new)
        pair = contrasted(*terms)
        return ChangedCheck(*map(_code, pair)) if pair[0] != pair[1] else ChangedCheck("", note=words)
    now = _code(quoted(loss.replaced_by))
    if now == was:
        return ChangedCheck("", note=f"`{was}` has moved, or the set-up or a helper behind it changed")
    return ChangedCheck(was, now)


def _code(quotation: str) -> str:
    return quotation[1:-1]


def _version(tree: Tree, with_text: bool, test: Test) -> TestVersion:
    return TestVersion(test.path, test.line, mask(test.name), _text(tree, test) if with_text else "")


def _text(tree: Tree, test: Test) -> str:
    """Return a test's code, with its later lines moved left by as much as its first one is indented."""
    file = tree.file(test.path)
    first = file.line_at(test.line) if file else ""
    return mask(re.sub(rf"\n[ \t]{{0,{len(first) - len(first.lstrip())}}}", "\n", test.text))
