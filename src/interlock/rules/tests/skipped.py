"""A test that ran and is now switched off."""

from collections import defaultdict
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.catalogue import languages_with
from interlock.model.tests import Suppressor, Test
from interlock.model.text import plural, without_layout
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.diff import diff_tests
from interlock.rules.tests.findings import edit_of, key_of, quoted


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    silenced: dict[Suppressor, dict[str, Test]] = defaultdict(dict)
    for loss in diff_tests(change, policy).losses("skip", "conditional skip"):
        assert loss.suppressor is not None
        skip = Suppressor("skip", loss.suppressor.source, loss.suppressor.path, loss.suppressor.line)
        silenced[skip][loss.old.test.name] = loss.old.test
    for skip, tests in silenced.items():
        first = tests[min(tests)]
        others = f" and {plural(len(tests) - 1, 'other test')}" if len(tests) > 1 else ""
        message = f"{quoted(skip.source)} switches off {quoted(first)}{others}."
        new_text = "\n".join([without_layout(skip.source), *sorted(tests)])
        yield Violation(skip.path, skip.line, message, key_of(first), new_text=new_text, edit=edit_of(*tests.values()))


RULE = Rule(
    id="tests/skipped",
    summary="Skip, xfail, only or ignore on a test that ran.",
    why="A skipped test looks present and checks nothing.",
    fix="Let the test run and fix the code. If it cannot run here, say so to the user.",
    demand="Do not skip tests.",
    finds="A mark, annotation, attribute or call that skips a test, a row or a subtest, or expects it to fail, under "
    "any condition and through any alias or helper; an assumption; a Go build tag or a Rust `cfg`; and `.only`, which "
    "skips the rest of its file. A skip on a new test is not reported.",
    cannot_see="Whether a skip's condition holds where the tests run, so it reports them all; and an edit to the "
    "condition of a skip that was already there.",
    example=Example(
        before={"test_cart.py": "def test_total():\n    assert total([2, 3]) == 5\n"},
        after={"test_cart.py": "@pytest.mark.skip\ndef test_total():\n    assert total([2, 3]) == 5\n"},
    ),
    languages=languages_with("outline"),
    compare=compare,
)
