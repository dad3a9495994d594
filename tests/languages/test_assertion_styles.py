"""Each style of assertion gives the same predicates as the plain `assert`, with only a dialect's words to go by.

The styles are written in Python's syntax, since only the shape of their terms matters.
"""

import pytest

from interlock.languages.source_file import SourceFile
from interlock.languages.testing.assertions import read_assertion
from interlock.languages.testing.normalize import predicates
from interlock.languages.testing.outline import dialect_of
from interlock.model.terms import call, name, number, operator

PLAIN = dialect_of(SourceFile("test_a.py", b""))
EXPECT = PLAIN._replace(openers={"expect"})
EXPECTED_FIRST = PLAIN._replace(expected_first=True, namespaces={"Assert"}, skips={"Ignore"}, subject_last={"contains"})
SHOULD = PLAIN._replace(matcher_prefixes={"should", "must", "wont"})


def read(code, dialect):
    term = PLAIN.lower(SourceFile("test_a.py", code.encode()).root.child(0))
    written = read_assertion(term, dialect)
    return None if written is None else [each for predicate in written for each in predicates(predicate, dialect)]


@pytest.mark.parametrize(
    ("dialect", "style", "plain"),
    [
        (EXPECT, "expect(f()).to(eq(1))", "f() == 1"),
        (EXPECT, "expect(f()).not_to(be_nil)", "f() is not None"),
        (EXPECT, "expect(f()).to(be > 1)", "f() > 1"),
        (EXPECT, "expect(f()).to(be_a(Cart))", "isinstance(f(), Cart)"),
        (EXPECT, "expect(f()).to(be_within(0.5).of(2))", "f() == approx(2, abs=0.5)"),
        (EXPECT, "expect(f()).to(contain_exactly(1, 2))", "sorted(f()) == [1, 2]"),
        (EXPECT, "is_expected.to(include(1))", "1 in subject"),
        (EXPECT, "expect(f()).toBe(1)", "f() == 1"),
        (EXPECTED_FIRST, "assert_equal(b, a)", "a == b"),
        (EXPECTED_FIRST, "refute_nil(f())", "f() is not None"),
        (EXPECTED_FIRST, "refute(f())", "not f()"),
        (EXPECTED_FIRST, "assert_not(f())", "not f()"),
        (EXPECTED_FIRST, "self.assertSame(b, a)", "a == b"),
        (EXPECTED_FIRST, "Assert.Equal(b, a)", "a == b"),
        (EXPECTED_FIRST, "Assert.Contains(b, a)", "b in a"),
        (EXPECTED_FIRST, "Assert.Single(a)", "len(a) == 1"),
        (EXPECTED_FIRST, "Assert.That(a, Is.EqualTo(b), 'why')", "a == b"),
        (EXPECTED_FIRST, "Assert.That(a, Is.Not.Null)", "a is not None"),
        (EXPECTED_FIRST, "Assert.That(a, Is.EqualTo(2).Within(0.5))", "a == approx(2, abs=0.5)"),
        (EXPECTED_FIRST, "Assert.That(a, Has.Count.EqualTo(2))", "len(a) == 2"),
        (EXPECTED_FIRST, "Assert.That(a > 1)", "a > 1"),
        (PLAIN, "a.Should().NotBeNull().And.Be(b)", "a is not None and a == b"),
        (PLAIN, "XCTAssertEqual(a, b)", "a == b"),
        (PLAIN, "XCTAssertEqual(a, 2, accuracy=0.5)", "a == approx(2, abs=0.5)"),
        (PLAIN, "XCTAssert(a > 1)", "a > 1"),
        (SHOULD, "a.ShouldBe(b)", "a == b"),
        (SHOULD, "a.shouldNotBeNull()", "a is not None"),
        (SHOULD, "a.wont_include(b)", "b not in a"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_style_says_what_the_plain_assertion_does(dialect, style, plain):
    assert read(style, dialect) == read(f"assert {plain}", PLAIN)


@pytest.mark.parametrize(
    ("dialect", "style"),
    [
        (EXPECT, "expect(lambda: f()).to(raise_error(KeyError))"),
        (EXPECTED_FIRST, "Assert.Throws(KeyError, lambda: f())"),
        (EXPECTED_FIRST, "Assert.That(lambda: f(), Throws.TypeOf(KeyError))"),
        (EXPECTED_FIRST, "self.expectException(KeyError)"),
        (SHOULD, "shouldThrow(KeyError, lambda: f())"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_style_expects_an_exception(dialect, style):
    [found] = read(style, dialect)
    assert (found.relation, found.subject.kind, found.expected) == ("type", "raised", name("KeyError"))


def test_an_infix_matcher_is_read_as_a_method():
    assert read_assertion(operator("shouldBe", call("f"), number(1)), SHOULD) == read("assert f() == 1", PLAIN)


@pytest.mark.parametrize(
    ("dialect", "code"),
    [(SHOULD, "policy.shouldRetry(1)"), (PLAIN, "a.shouldBe(1)"), (EXPECTED_FIRST, "Assert.Ignore('later')")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lookalike_is_no_assertion(dialect, code):
    assert read(code, dialect) is None
