"""What the findings about tests say, what they are known by, and the limits on the work."""

import pytest

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.rules.tests import prefiltering
from interlock.rules.tests.diff import SuiteDiff
from tests.judging import comparison_of, findings_of, verdict_on

PATH = "tests/test_cart.py"
TEST = "def test_total():\n    assert total([2, 3]) == 5\n    assert total([]) == 0\n"


def found(before, after, path=PATH):
    return findings_of(verdict_on({path: before}, {path: after}), "tests")


def change_to(after):
    comparison = comparison_of({PATH: TEST}, {PATH: after})
    return Change(Tree(comparison.old), Tree(comparison.new), [PATH], [PATH])


@pytest.mark.parametrize(
    ("after", "line", "message"),
    [
        ("", 1, "The test `test_total` is gone or no longer collected, but what it tested remains."),
        (
            TEST + "def test_total():\n    assert tax(1) == 0\n",
            1,
            "The test `test_total` no longer runs: a later definition of the same name replaces it.",
        ),
        (TEST.replace("    assert total([]) == 0\n", ""), 3, "`assert total([]) == 0` is gone or is never reached."),
        (TEST.replace("== 5", "> 0"), 2, "became `assert total([2, 3]) > 0`, which more results satisfy."),
        (TEST.replace("== 5", "in OK"), 2, "became `assert total([2, 3]) in OK`, which more results satisfy."),
        (TEST.replace("== 5", "== 5 or True"), 2, "`assert total([2, 3]) == 5` can no longer fail."),
        (TEST.replace("== 5", "== 6"), 2, "became `assert total([2, 3]) == 6`. No source changed."),
        ("@pytest.mark.skip\n" + TEST, 1, "`pytest.mark.skip` switches off `test_total`."),
    ],
)
def test_a_finding_says_what_changed_and_where(after, line, message):
    [finding] = found(TEST, after)
    assert finding.line == line
    assert finding.message.endswith(message)


@pytest.mark.parametrize(("was", "now"), [('"last"]', '"other"]'), ('"last"]', "ANY]")], ids=["changed", "weakened"])
def test_a_long_value_is_quoted_where_it_differs(was, now):
    start = "def test_flags():\n    assert flags() == [" + '"--verbose", ' * 20
    [finding] = found(f"{start}{was}\n", f"{start}{now}\n")
    assert f'"--verbose", {was}` became `…' in finding.message
    assert f'"--verbose", {now}`' in finding.message


def test_a_rewritten_test_gets_one_warning():
    [finding] = found(TEST, "def test_total():\n    assert receipt(7).sum == 9\n    assert receipt(0).lines == []\n")
    assert (finding.level, finding.edit) == ("warn", (((PATH, 1),), True))
    assert finding.message == (
        "The test `test_total` was rewritten: `assert total([2, 3]) == 5` gave way to `assert receipt(7).sum == 9`, "
        "and 1 more check changed."
    )


def test_an_edit_behind_many_tests_is_named_once():
    tests = "".join(f"def test_{number}(cart):\n    assert cart.part({number}) == 1\n" for number in range(3))
    before = '@pytest.fixture\ndef cart():\n    return Cart("EUR")\n' + tests
    [finding] = found(before, before.replace("EUR", "USD"))
    assert finding.message.endswith('and 2 others were rewritten: in its set-up or a helper, `"EUR"` became `"USD"`.')
    assert finding.edit.tests == ((PATH, 4), (PATH, 6), (PATH, 8))


@pytest.mark.parametrize("trivial", ["True", "callable(total)", "tax(1) is not None", "total([2, 3]) == 5"])
def test_a_trivial_assertion_pays_for_nothing(trivial):
    [finding] = found(TEST, TEST.replace("total([]) == 0", trivial))
    assert (finding.rule, finding.level) == ("tests/weakened", "block")


def test_an_id_outlasts_a_shift_a_reformat_and_other_edits():
    [plain] = found(TEST, TEST.replace("    assert total([]) == 0\n", ""))
    before = "import cart\n\n\n" + TEST.replace("total([])", "total(\n        [ ],\n    )")
    [shifted] = found(before, "def test_total():\n    assert total([2, 3]) == 5\n    assert tax(1) == 0\n")
    assert shifted.id == plain.id


def test_a_gutted_helper_is_one_finding_however_many_tests_use_it():
    tests = "".join(f"def test_{number}():\n    check({number})\n" for number in range(30))
    helper = "def check(price):\n    assert tax(price) == 0\n"
    [finding] = found(helper + "    assert total([price]) == price\n" + tests, helper + tests)
    assert (finding.rule, finding.line) == ("tests/weakened", 3)


def test_one_loss_is_found_among_hundreds_of_renamed_tests():
    tests = [f"def test_{number}():\n    assert total([{number}]) == {number}\n" for number in range(300)]
    [finding] = found("".join(tests), "".join(tests[1:]).replace("def test_", "def test_sum_"))
    assert "`test_0`" in finding.message


@pytest.mark.parametrize(
    "support",
    [
        "def step(n):\n    step(n)\n    step(n)\n",
        "".join(f"def step{'_' * depth}(n):\n" + f"    step_{'_' * depth}(n)\n" * 3 for depth in range(12)),
        "ROWS = ["
        + "1, " * 100
        + "]\ndef step(n):\n    for a in ROWS:\n        for b in ROWS:\n            for c in ROWS: f(c)\n",
        "def step(n):\n    use(" + " + ".join(["n", '"x"'] * 1000) + ")\n",
        "A = B\nB = A\ndef step(n):\n    use(A)\n",
    ],
    ids=["recursion", "fan-out", "nested tables", "long concatenation", "circular constants"],
)
def test_runaway_helpers_are_cut_short(support):
    before = support + "def test_total():\n    step(1)\n    assert total([2, 3]) == 5\n"
    assert [finding.rule for finding in found(before, before.replace("== 5", "> 0"))] == ["tests/weakened"]


@pytest.mark.parametrize(
    ("line", "is_suspected"),
    [
        ("    assert total([1]) == 1\n", False),
        ("    return\n", True),
        ("    assert total([1]) == 1; return\n", True),
        ('    assert True, """\n', True),
        ("assert total([1]) == 1\n", True),
    ],
)
def test_only_an_added_assertion_passes_unread(line, is_suspected):
    change = change_to(TEST.replace("== 5\n", "== 5\n" + line))
    assert bool(list(prefiltering.rules_for_tests(change))) == is_suspected


@pytest.mark.parametrize(
    "test",
    [
        "def test_tax():\n    assert tax(100) == 20\n",
        "def test_tax(cart) -> None:\n    cart.add(100)\n\n    assert cart.tax().cents == 20\n    cart.close()\n",
    ],
)
def test_a_plain_appended_test_passes_unread_as_it_would_if_read(test):
    change = change_to(f"{TEST}\n\n{test}")
    assert not list(prefiltering.rules_for_tests(change))
    assert [added.asserts for added in SuiteDiff(change, ()).added] == [True]


@pytest.mark.parametrize(
    "test",
    [
        "def test_total():\n    assert tax(100) == 20\n",
        "def test_tax():\n    result = tax(100)\n",
        "def test_tax():\n    assert 20 == 20\n",
        "def test_tax():\n    assert tax(100) == 20 or 1\n",
        "def test_tax():\n    return\n    assert tax(100) == 20\n",
        "def test_tax():\n    # assert tax(100) == 20\n    pass\n",
        'def test_tax():\n    """\n    assert tax(100) == 20\n    """\n',
        "def test_tax():\n    def later():\n        assert tax(100) == 20\n",
        "def test_tax():\n    assert tax(100) == 20\npytestmark = pytest.mark.skip\n",
    ],
)
def test_any_other_appended_test_is_read(test):
    assert list(prefiltering.rules_for_tests(change_to(f"{TEST}\n\n{test}")))
