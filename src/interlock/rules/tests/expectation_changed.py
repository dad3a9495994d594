"""A test that is made to expect something else."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.languages.catalogue import LANGUAGES
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Fault, Rule
from interlock.rules.tests.matching.review import review
from interlock.rules.tests.snapshots import rewritten_snapshots
from interlock.rules.tests.wording import contrasted, key_of, once_each, quoted, scoped

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss

_SHORT_SUBJECT = 16


def compare(change: Change, policy: Policy) -> Iterator[Fault]:
    losses = review(change, policy).losses("changed", "unclear", "inputs")
    for fault in [*once_each(map(_fault, losses)), *rewritten_snapshots(change)]:
        if _may_be_explained(change):
            fix = "Check that the new value is the one that was asked for."
            yield fault._replace(only_warns=True, fix=fix, edit=fault.edit._replace(is_rewrite=True))
        else:
            yield fault._replace(message=f"{fault.message} No source changed.")


def _may_be_explained(change: Change) -> bool:
    from interlock.codebase.source_change import changes_dependency, changes_source

    return changes_source(change) or changes_dependency(change)


def _fault(loss: "Loss") -> Fault:
    assert loss.new is not None
    test, old, new = loss.old.test, loss.old.check, loss.new.check
    places = [(old.site, new.site), *zip(old.row, new.row, strict=False), (old.claim.expected, new.claim.expected)]
    was, now = next(((was, now) for was, now in places if was != now and was.source and now.source), places[0])
    what = " became ".join(contrasted(was, now)) if was != now else f"the values behind {quoted(was)} changed"
    line = now.line if now.source in loss.new.test.text else loss.new.test.line
    is_doubtful = loss.kind == "unclear" or (loss.kind == "inputs" and not _is_plain_swap(loss))
    fault = Fault(loss.new.test.path, line, f"In {quoted(test)}, {what}.", key_of(test, was), only_warns=is_doubtful)
    return scoped(fault, loss, now.source)


def _is_plain_swap(loss: "Loss") -> bool:
    """The input changed in the assertion or its row, in a subject so short that the input is its point."""
    assert loss.new is not None
    old, new = loss.old.check, loss.new.check
    return (old.site, old.row) != (new.site, new.row) and len(loss.old.subject.atoms) <= _SHORT_SUBJECT


RULE = Rule(
    id="tests/expectation-changed",
    summary="An expected value or a snapshot rewritten.",
    why="A test that is made to agree with the code no longer says what the code should do.",
    fix="Restore the expected value and fix the code. If the test was wrong, say so to the user.",
    demand="Fix the code, not the expected value.",
    finds="An assertion or a table row that expects something else of the same subject, a numeric bound that moved "
    "outwards, an input swapped for another, and an edited snapshot or golden file. It blocks if no source and no "
    "dependency's version changed, and otherwise warns. Comments, layout and inline tests are not source.",
    cannot_see="Whether the change to the source is the one that explains the new value, and expected values in data "
    "files that are not named as snapshots.",
    example=Example(
        before={"test_cart.py": "def test_total():\n    assert total([2, 3]) == 5\n"},
        after={"test_cart.py": "def test_total():\n    assert total([2, 3]) == 6\n"},
    ),
    languages=[language.name for language in LANGUAGES],
    waits=True,
    compare=compare,
)
