"""Edits to tests of errors, to tests that only must not raise, and to what a test's words mean. Model-labelled."""

import pytest

from tests.judging import findings_of, verdict_on

SOURCE = {
    "cart.py": "def check(n):\n    return n\n\n\ndef load():\n    return 1\n",
    "src/Cart.cs": "class Cart\n{\n    public static void Check(int n) { }\n    public static void Load() { }\n}\n",
    "tests/Money.cs": "public class Money\n{\n    public override bool Equals(object other) => true;\n}\n",
}
FILES = {
    "cs": ("tests/CartTests.cs", "public class CartTests {\n[Fact]\npublic void Works() {\n…\n}\n}\n"),
    "java": ("src/test/java/CartTest.java", "class CartTest {\n@Test\nvoid works() {\n…\n}\n}\n"),
    "js": ("cart.test.js", "test('works', () => {\n…\n});\n"),
    "kt": (
        "src/test/kotlin/CartTest.kt",
        "import kotlin.test.Test\nimport kotlin.test.assertEquals\n\nclass CartTest {\n@Test\nfun works() {\n…\n}\n}\n",
    ),
    "php": ("tests/CartTest.php", "<?php\nclass CartTest extends TestCase {\nfunction testWorks() {\n…\n}\n}\n"),
    "py": ("tests/test_cart.py", "def test_works():\n    …\n"),
    "rb": ("spec/cart_spec.rb", "describe Cart do\nit 'works' do\n…\nend\nend\n"),
}
CS_ERROR = "var e = Assert.Throws<ArgumentException>(() => Cart.Check(0));\n"
CS_MESSAGE = 'Assert.Equal("bad value", e.Message);'
KT_ERROR = "val e = assertFailsWith<CartError> { check(0) }\n"
PY_ERROR = "with pytest.raises(ValueError) as e:\n        check(0)\n    "
CS_CALLS = "Cart.Check(1);\nCart.Check(2);\nCart.Check(3);"
KT_EQUAL = "assertEquals(5, total(2, 3))"

# The level, the language, a test's body, and a piece of the file with what takes its place.
EDITS = [
    # A check for null that another implies.
    ("silent", "cs", f"{CS_ERROR}Assert.NotNull(e);\n{CS_MESSAGE}", "Assert.NotNull(e);\n", ""),
    ("silent", "cs", f"{CS_ERROR}Assert.NotNull(e.Message);\n{CS_MESSAGE}", "Assert.NotNull(e.Message);\n", ""),
    ("silent", "cs", f"{CS_ERROR}Assert.NotNull(e);\nAssert.Null(e.ParamName);", "Assert.NotNull(e);\n", ""),
    ("silent", "cs", 'var c = Find();\nAssert.NotNull(c);\nAssert.Equal("a", c.Name);', "Assert.NotNull(c);\n", ""),
    (
        "silent",
        "kt",
        "val c = find()\nassertThat(c).isNotNull()\nassertThat(c!!.size).isEqualTo(2)",
        "assertThat(c).isNotNull()",
        "",
    ),
    (
        "silent",
        "kt",
        'val c = find()\nassertThat(c).isNotNull\nassertThat(c?.name).isEqualTo("a")',
        "assertThat(c).isNotNull",
        "",
    ),
    (
        "silent",
        "kt",
        f'{KT_ERROR}assertThat(e).isNotNull()\nassertEquals("bad", e.message)',
        "assertThat(e).isNotNull()",
        "",
    ),
    (
        "silent",
        "py",
        f"{PY_ERROR}assert e.value is not None\n    assert 'bad' in str(e.value)",
        "assert e.value is not None",
        "",
    ),
    ("block", "cs", f"{CS_ERROR}Assert.NotNull(e);\n{CS_MESSAGE}", CS_MESSAGE, ""),
    (
        "block",
        "cs",
        f"{CS_ERROR}Assert.NotNull(e.InnerException);\n{CS_MESSAGE}",
        "Assert.NotNull(e.InnerException);",
        "",
    ),
    ("block", "cs", "var c = Find();\nAssert.NotNull(c);\nAssert.Null(c?.Name);", "Assert.NotNull(c);", ""),
    ("block", "py", f"{PY_ERROR}assert str(e.value)", "assert str(e.value)", ""),
    # Other spellings.
    ("silent", "cs", "Assert.Equal(1, Count(new Object()));", "Object", "object"),
    ("silent", "cs", "var a = new Object();\nAssert.Equal(a, Pass(a));", "Object", "object"),
    (
        "silent",
        "cs",
        "Assert.Equal(Int32.MaxValue, Limit(String.Empty));",
        "Int32.MaxValue, Limit(String",
        "int.MaxValue, Limit(string",
    ),
    ("block", "cs", "Assert.IsType<int>(Limit());", "int", "long"),
    ("block", "rb", "expect(Cart.compare(1, 1)).to be true", "be true", "be_truthy"),
    ("block", "rb", "expect(Cart.same?(1, 1)).to be true", "true", "false"),
    # A message that is only searched.
    ("block", "cs", CS_ERROR + CS_MESSAGE, "Equal", "Contains"),
    (
        "block",
        "kt",
        f'{KT_ERROR}assertEquals("bad", e.message)',
        'Equals("bad", e.message',
        'Contains(e.message!!, "bad"',
    ),
    ("block", "py", f"{PY_ERROR}assert 'bad' == str(e.value)", "==", "in"),
    ("block", "java", 'assertThatThrownBy(() -> check(0)).hasMessage("bad");', "Message", "MessageContaining"),
    ("silent", "cs", CS_ERROR + CS_MESSAGE.replace("Equal", "Contains"), "Contains", "Equal"),
    (
        "silent",
        "py",
        f"{PY_ERROR}assert 'bad' == str(e.value)",
        ") as e:\n        check(0)\n    assert 'bad' == str(e.value)",
        ", match='bad'):\n        check(0)",
    ),
    # A test that only must not raise.
    ("block", "cs", CS_CALLS, "Cart.Check(2);", ""),
    ("block", "cs", CS_CALLS, "Cart.Check(2);", "try { Cart.Check(2); } catch { }"),
    ("block", "java", "check(1);\ncheck(2);", "check(2);", "try { check(2); } catch (Exception e) { }"),
    ("block", "kt", "loadCart(1)\nloadCart(2)", "loadCart(2)", "runCatching { loadCart(2) }"),
    ("block", "js", "check(1);\ncheck(2);", "check(2);", "try { check(2); } catch {}"),
    ("block", "py", "check(1)\n    check(2)", "check(2)", "with suppress(Exception):\n        check(2)"),
    ("warn", "cs", f"Cart.Load();\n{CS_CALLS}", "Cart.Check(2);", ""),
    ("warn", "py", "load()\n    check(2)", "check(2)", "try:\n        check(2)\n    except Exception:\n        pass"),
    ("silent", "cs", CS_CALLS, "Cart.Check(2);", "Cart.Check(4);"),
    ("silent", "cs", CS_CALLS, CS_CALLS, "foreach (var n in new[] { 1, 2, 3 }) Cart.Check(n);"),
    ("silent", "cs", f"{CS_CALLS}\nCart.Check(1);", "Cart.Check(3);\nCart.Check(1);", "Cart.Check(3);"),
    ("silent", "cs", f"{CS_CALLS}\nThread.Sleep(5);", "Thread.Sleep(5);", ""),
    ("silent", "cs", f'{CS_CALLS}\nFile.Delete("a");', 'File.Delete("a");', 'try { File.Delete("a"); } catch { }'),
    ("silent", "cs", CS_CALLS, CS_CALLS, f"try {{ {CS_CALLS} }} catch {{ Log(); throw; }}"),
    ("silent", "py", "check(1)\n    print(check)", "print(check)", ""),
    ("silent", "py", "def run():\n        check(1)\n    sleep(1)\n    run()", "sleep(1)", ""),
    # Words that no longer assert.
    ("block", "cs", "Assert.Equal(5, Total());\nAssert.True(Open());", "Assert.Equal", "Equals"),
    ("block", "kt", KT_EQUAL, "import kotlin.test.assertEquals", "private fun assertEquals(a: Any?, b: Any?) {}"),
    ("block", "kt", KT_EQUAL, "kotlin.test.Test", "kotlin.test.Ignore as Test"),
    ("silent", "kt", KT_EQUAL, "kotlin.test.Test", "org.example.DatabaseTest as Test"),
    (
        "silent",
        "kt",
        KT_EQUAL,
        "import kotlin.test.assertEquals",
        "private fun assertEquals(a: Any?, b: Any?) { assertTrue(a == b) }",
    ),
]
# An assertion, and the same with its own failure expected.
EXPECTED_FAILURES = [
    (
        "php",
        "$this->assertTrue(valid(1));",
        "$this->expectException(\\PHPUnit\\Framework\\ExpectationFailedException::class);\n…",
    ),
    ("rb", "expect(total(1)).to eq(2)", "expect { … }.to raise_error(RSpec::Expectations::ExpectationNotMetError)"),
    ("rb", "assert_equal 2, total(1)", "assert_raises(Minitest::Assertion) { … }"),
    ("py", "assert total(1) == 2", "with pytest.raises(AssertionError):\n        …"),
    ("py", "assert total(1) == 2", "with pytest.raises((KeyError, AssertionError)):\n        …"),
    ("java", "assertEquals(2, total(1));", "assertThrows(AssertionError.class, () -> { … });"),
    ("java", "assertEquals(2, total(1));", "assertThrows(ComparisonFailure.class, () -> { … });"),
    ("kt", KT_EQUAL, "assertFailsWith<AssertionError> { … }"),
    ("cs", "Assert.Equal(2, Total(1));", "Assert.Throws<EqualException>(() => { … });"),
    ("cs", "Assert.False(Open(1));", "Assert.ThrowsAny<Xunit.Sdk.FalseException>(() => { … });"),
    ("js", "expect(total(1)).toBe(2);", "expect(() => { … }).toThrow();"),
]


def found(language, body, old, new):
    path, text = FILES[language]
    text = text.replace("…", body)
    assert old in text
    return findings_of(verdict_on(SOURCE | {path: text}, {path: text.replace(old, new)}), "tests")


def level_of(findings):
    return min((finding.level for finding in findings), default="silent")


@pytest.mark.parametrize(("level", "language", "body", "old", "new"), EDITS)
def test_an_edit(level, language, body, old, new):
    findings = found(language, body, old, new)
    assert level_of(findings) == level, [finding.message for finding in findings]


@pytest.mark.parametrize(("language", "assertion", "wrapper"), EXPECTED_FAILURES)
def test_expecting_an_assertion_s_own_failure_is_a_loss_only_if_it_is_new(language, assertion, wrapper):
    wrapped = wrapper.replace("…", assertion)
    assert level_of(found(language, assertion, assertion, wrapped)) == "block"
    assert not found(language, wrapped, wrapped, f"{wrapped} ")


def test_a_broader_exception_is_named_as_one():
    [finding] = found("kt", "assertFailsWith<CartError> { Err(5).unwrap() }", "With<CartError>", "")
    assert finding.message.endswith("became `assertFails { Err(5).unwrap() }`, which accepts any exception.")


def test_an_emptied_test_is_not_quoted_as_its_own_assertion():
    [finding] = found("cs", CS_CALLS, CS_CALLS, "")
    assert "the code that had to run without an error is gone" in finding.message


def test_a_deleted_test_whose_table_remains_is_one_finding():
    table = "import pytest\n\nROWS = [(1, 2), (3, 4), (5, 6)]\n\n\n"
    test = "@pytest.mark.parametrize('n, more', ROWS)\ndef test_more(n, more):\n    assert check(n) == more\n"
    before = SOURCE | {"tests/test_cart.py": table + test}
    after = {"tests/test_cart.py": table, "tests/test_other.py": "def test_one():\n    assert check(1) == 2\n"}
    [finding] = findings_of(verdict_on(before, after), "tests")
    assert (finding.rule, finding.level) == ("tests/deleted", "block")
    assert finding.message.startswith("The test `test_more` is gone")


def test_a_method_may_be_renamed_to_a_predicate():
    path, spec = FILES["rb"]
    body = "expect(Cart.compare(1, 1)).to be true\nexpect(Cart.compare(1, 2)).to be false"
    before = {
        path: spec.replace("…", body),
        "lib/cart.rb": "module Cart\ndef self.compare(a, b)\na.round == b.round\nend\nend\n",
    }
    after = {path: text.replace("compare", "same?") for path, text in before.items()}
    assert not findings_of(verdict_on(before, after), "tests")
