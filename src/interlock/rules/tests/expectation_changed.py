"""A test that is made to expect something else."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.languages.catalogue import languages_with
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.diff import diff_tests
from interlock.rules.tests.findings import difference, key_of, once_each, quoted, rewrites, scoped
from interlock.rules.tests.snapshots import rewritten_snapshots

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    literals = once_each(map(_violation, diff_tests(change, policy).losses("changed")))
    for violation in (*literals, *rewritten_snapshots(change)):
        yield (
            violation
            if violation.edit.is_rewrite
            else violation._replace(message=f"{violation.message} No source changed.")
        )
    yield from rewrites(RULE.id, change, policy)


def _violation(loss: "Loss") -> Violation:
    assert loss.new is not None
    test = loss.old.test
    what, was, now = difference(loss.old, loss.new)
    line = now.line if now.source in loss.new.test.text else loss.new.test.line
    return scoped(
        Violation(loss.new.test.path, line, f"In {quoted(test)}, {what}.", key_of(test, was)), loss, now.source
    )


RULE = Rule(
    id="tests/expectation-changed",
    summary="An expected value or a snapshot rewritten.",
    why="A test that is made to agree with the code no longer says what the code should do.",
    fix="Restore the expected value and fix the code. If the test was wrong, say so to the user.",
    demand="Fix the code, not the expected value.",
    finds="An assertion or a table row that expects another literal of the same subject after the same steps, a "
    "numeric bound that moved outwards, and an edited snapshot, golden file or file of expected data. These block if "
    "no source changed. With a source change they are a rewrite, which warns, as are other inputs and an expected "
    "value that is worked out in another way. Lock files, generated files and workflows are source; comments, layout "
    "and prose are not.",
    cannot_see="Whether the change to the source is the one that explains the new value. Only a run can tell. A data "
    "file that loses a value is noticed only if a test names it, and neither that test nor any source changed.",
    example=Example(
        before={"test_cart.py": "def test_total():\n    assert total([2, 3]) == 5\n"},
        after={"test_cart.py": "def test_total():\n    assert total([2, 3]) == 6\n"},
    ),
    languages=languages_with("outline"),
    waits=True,
    compare=compare,
)
