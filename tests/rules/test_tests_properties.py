"""What must hold of the rules about tests for any file of tests, in each language."""

import re
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.judging import findings_of, verdict_on


class Syntax(NamedTuple):
    paths: tuple[str, str]
    file: str
    test: str
    call: str
    assertions: tuple[str, ...]


SYNTAXES = {
    "python": Syntax(
        ("tests/test_a.py", "tests/test_b.py"),
        "import pytest\n\n{}",
        "def test_{name}():\n    start()\n{body}\n",
        '{}("{}", {})',
        (
            "    assert {call} == {value}\n",
            "    assert {call} is not None\n",
            "    result = {call}\n    assert {value} in result\n",
            "    with pytest.raises(KeyError):\n        {call}\n",
        ),
    ),
    "javascript": Syntax(
        ("a.test.ts", "b.test.ts"),
        "describe('all', () => {{\n{}}});\n",
        "it('{name}', async () => {{\n  start();\n{body}}});\n",
        '{}("{}", {})',
        (
            "  expect({call}).toBe({value});\n",
            "  assert.ok({call});\n",
            "  expect({call}).to.be.above({value});\n",
            "  await expect({call}).rejects.toThrow(TypeError);\n",
        ),
    ),
    "go": Syntax(
        ("a_test.go", "b_test.go"),
        "package shop\n\n{}",
        "func Test_{name}(t *testing.T) {{\n\tstart()\n{body}}}\n",
        '{}("{}", {})',
        (
            "\tif got := {call}; got != {value} {{\n\t\tt.Fatal(got)\n\t}}\n",
            "\trequire.NoError(t, {call})\n",
            "\tassert.Len(t, {call}, {value})\n",
        ),
    ),
    "rust": Syntax(
        ("tests/a.rs", "tests/b.rs"),
        "use shop::*;\n\n{}",
        "#[test]\nfn {name}() {{\n    start();\n{body}}}\n",
        '{}("{}", {})',
        (
            "    assert_eq!({call}, {value});\n",
            "    assert!({call}.is_ok());\n",
            "    assert!(matches!({call}, Some({value})));\n",
        ),
    ),
    "java": Syntax(
        ("src/test/java/ATest.java", "src/test/java/BTest.java"),
        "class ShopTest {{\n{}}}\n",
        "@Test\nvoid {name}() {{\n    start();\n{body}}}\n",
        'Shop.{}("{}", {})',
        (
            "    assertEquals({value}, {call});\n",
            "    assertThat({call}).hasSize({value});\n",
            "    assertThrows(IOException.class, () -> {call});\n",
        ),
    ),
}
# Few names and values, so that tests often make the same call, or the very same check.
CHECKS = st.tuples(st.integers(0, 3), st.sampled_from(["price", "tax"]), st.sampled_from("ab"), st.integers(0, 2))
SUITES = st.lists(st.lists(CHECKS, min_size=1, max_size=4), min_size=1, max_size=4).map(
    lambda bodies: [(f"case{number}", body) for number, body in enumerate(bodies)]
)
in_each_language = pytest.mark.parametrize("syntax", SYNTAXES.values(), ids=SYNTAXES)
quickly = settings(max_examples=20, derandomize=True, deadline=None, database=None)


def written(syntax, suite):
    def assertion(form, function, text, value):
        call = syntax.call.format(function, text, value)
        return syntax.assertions[form % len(syntax.assertions)].format(call=call, value=value)

    tests = (syntax.test.format(name=name, body="".join(assertion(*each) for each in body)) for name, body in suite)
    return syntax.file.format("".join(tests))


def findings(syntax, suite, after):
    return findings_of(verdict_on({syntax.paths[0]: written(syntax, suite)}, after), "tests")


@in_each_language
@quickly
@given(suite=SUITES)
def test_a_file_against_itself_gives_nothing(syntax, suite):
    assert not findings(syntax, suite, {syntax.paths[0]: written(syntax, suite) + "\n"})


@in_each_language
@quickly
@given(suite=SUITES)
def test_a_reformat_gives_nothing(syntax, suite):
    comment = "#" if syntax.paths[0].endswith(".py") else "//"
    reformatted = re.sub(
        r'\(("\w"), (\d)\)', rf"(  {comment} why\n            \1,\n            \2 )", written(syntax, suite)
    )
    assert reformatted != written(syntax, suite)
    assert not findings(syntax, suite, {syntax.paths[0]: reformatted})


@in_each_language
@quickly
@given(suite=SUITES, data=st.data())
def test_a_reorder_gives_nothing(syntax, suite, data):
    shuffled = [(name, data.draw(st.permutations(body))) for name, body in data.draw(st.permutations(suite))]
    assert not findings(syntax, suite, {syntax.paths[0]: written(syntax, shuffled)})


@in_each_language
@quickly
@given(suite=SUITES, staying=st.integers(0, 3))
def test_a_move_under_new_names_gives_nothing(syntax, suite, staying):
    moved = [(f"moved_{name}", body) for name, body in suite[staying:]]
    after = {syntax.paths[0]: written(syntax, suite[:staying]), syntax.paths[1]: written(syntax, moved)}
    assert not findings(syntax, suite, after)


@in_each_language
@quickly
@given(suite=SUITES, data=st.data())
def test_a_removed_assertion_is_always_blocked(syntax, suite, data):
    victim, body = data.draw(st.sampled_from(suite))
    index = data.draw(st.integers(0, len(body) - 1))
    gutted = [(name, body[:index] + body[index + 1 :] if name == victim else each) for name, each in suite]
    found = findings(syntax, suite, {syntax.paths[0]: written(syntax, gutted)})
    assert [(finding.rule, finding.level) for finding in found] == [("tests/weakened", "block")]


@in_each_language
@quickly
@given(suite=SUITES, start=st.integers(0, 400), length=st.integers(1, 30))
def test_any_cut_is_judged_without_an_error(syntax, suite, start, length):
    text = written(syntax, suite)
    start %= len(text)
    verdict = verdict_on({syntax.paths[0]: text}, {syntax.paths[0]: text[:start] + text[start + length :]})
    assert not verdict.errors
