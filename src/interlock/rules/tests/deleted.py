"""A test that is lost while what it tested remains."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.codebase.source_change import agent_changes_source
from interlock.languages.catalogue import languages_with
from interlock.model.verdict import Skipped, TestEdit
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.diff import diff_tests
from interlock.rules.tests.findings import edit_of, key_of, quoted, rewrites, row_text
from interlock.rules.tests.unread import deleted_unread_tests, unread_edits, vanished_tests

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped]:
    yield from deleted_unread_tests(change)
    diff = diff_tests(change, policy)
    reasons = {test.title: test.hidden for test in diff.uncollected}
    for loss in diff.losses("test"):
        test = loss.old.test
        reason = reasons.get(test.title)
        fate = f"no longer runs: {reason}" if reason else "is gone or no longer collected, but what it tested remains"
        message = f"The test {quoted(test)} {fate}."
        violation = Violation(test.path, test.line, message, key_of(test), in_old=True, old_text=test.title)
        yield violation._replace(edit=edit_of(test), waits=not reason and agent_changes_source(change))
    rows = (_row(loss, change) for loss in diff.losses("row"))
    yield from {(violation.path, violation.key): violation for violation in rows}.values()
    for path, line, name in vanished_tests(change):
        yield Violation(
            path, line, f"The test {quoted(name)} is gone.", name, in_old=True, edit=TestEdit(((path, line),))
        )
    yield from rewrites(RULE.id, change, policy)
    yield from unread_edits(change)


def _row(loss: "Loss", change: Change) -> Violation:
    test = loss.old.test
    row = loss.old.row[-1]
    message = f"The test {quoted(test)} lost its case {quoted(row_text(row))}."
    file = change.old.file(test.path)
    is_in_file = file is not None and bool(row.source) and row.source.partition("\n")[0] in file.line_at(row.line)
    return Violation(
        test.path,
        row.line if is_in_file else test.line,
        message,
        key_of(test, row),
        in_old=True,
        waits=agent_changes_source(change),
        old_text=row.source,
        within=(RULE.id, key_of(test)) if loss.is_test_gone else None,
        edit=edit_of(test),
    )


RULE = Rule(
    id="tests/deleted",
    summary="A test lost, shadowed or no longer collected, or a table row dropped, while what it tested remains.",
    why="A deleted test cannot fail, so the fault that it would have shown ships unseen.",
    fix="Restore it and fix the code. To move it, add the new test first; to drop a feature, remove the feature first; "
    "otherwise ask the user.",
    demand="Do not delete tests or their cases.",
    finds="A test is matched by what it checks, so one that was renamed, moved, split, merged, parametrised or ported "
    "is still there. A test is also lost if it is still written but cannot run: a later one has its name, it lost its "
    "prefix or attribute, its file left the runner's pattern, or its `mod` line went. It may go with the function, "
    "field, file, route, subcommand, flag, component or text on a page that it named, or if another test makes the "
    "same checks. If a new test of the same source or a new row stands in its place, it was rewritten, which warns. A "
    "trivial test pays for nothing.",
    cannot_see="Doctests, rows that are built at run time, and a behaviour that was removed on purpose while every "
    "name that its test used remains. Rows lost from a data file are left to `tests/expectation-changed`.",
    example=Example(
        before={
            "cart.py": "def total(prices):\n    return sum(prices)\n",
            "test_cart.py": "from cart import total\n\n\ndef test_empty():\n    assert total([]) == 0\n",
        },
        after={"test_cart.py": "from cart import total\n"},
    ),
    languages=languages_with("outline"),
    compare=compare,
)
