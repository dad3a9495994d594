"""What could not be read is named, hides nothing around it, and is not taken for lost."""

import json

import pytest

from tests.judging import verdict_on
from tests.shop import rules_of

GO = (
    'package a\n\nimport "testing"\n\nTOP\n\n'
    'func TestOne(t *testing.T) {\n\tINSIDE\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("x")\n\t}\n}\n\n'
    'func TestTwo(t *testing.T) {\n\tif Sub(9, 2) != 7 {\n\t\tt.Fatal("x")\n\t}\n}\n'
)
SCRIPT = (
    'TOP\n\ndescribe("sums", () => {\n  it("adds", () => {\n    INSIDE\n    expect(add(1, 2)).toBe(3)\n  })\n\n'
    '  it("subtracts", () => {\n    expect(sub(9, 2)).toBe(7)\n  })\n})\n'
)
RUST = (
    "TOP\n\n#[test]\nfn one() {\n    INSIDE\n    assert_eq!(add(1, 2), 3);\n}\n\n"
    "#[test]\nfn two() {\n    assert_eq!(sub(9, 2), 7);\n}\n"
)
JAVA = (
    "class ATest {\n  TOP\n\n  @Test\n  void one() {\n    INSIDE\n    assertEquals(3, add(1, 2));\n  }\n\n"
    "  @Test\n  void two() {\n    assertEquals(7, sub(9, 2));\n  }\n}\n"
)
PYTHON = (
    "TOP\n\n\nclass TestSums:\n    def test_one(self):\n        INSIDE\n        assert add(1, 2) == 3\n\n"
    "    def test_two(self):\n        assert sub(9, 2) == 7\n"
)
FILES = {"a_test.go": GO, "a.test.tsx": SCRIPT, "tests/a.rs": RUST, "ATest.java": JAVA, "test_a.py": PYTHON}
GAPS = [
    ("a_test.go", "TOP", "var limit = new(int64(10))"),
    ("a_test.go", "TOP", "enum Colour { Red; Green }"),
    ("a_test.go", "INSIDE", "use(new(1 + 2), new(f(3)))"),
    ("a.test.tsx", "TOP", "interface Box<in out T> {\n  a: T\n  abstract: string\n  <U>(b: U): U\n}"),
    ("a.test.tsx", "TOP", 'export { default } from "./a.json" with { type: "json" }'),
    ("a.test.tsx", "INSIDE", "render(<p>R&D</p>)"),
    ("a.test.tsx", "INSIDE", "const piped = a |> f(%) |> g(%)"),
    ("tests/a.rs", "TOP", 'unsafe extern "C" {\n    safe fn abs(n: i32) -> i32;\n}'),
    ("tests/a.rs", "TOP", "macro twice($a:expr) { $a + $a }"),
    ("tests/a.rs", "INSIDE", "let job: Box<dyn 'a + Send> = try!(make());"),
    ("tests/a.rs", "TOP", "fn f<F>(f: F)\nwhere\n    F: Fn(),\n{\n    try!(f());\n}"),
    ("ATest.java", "TOP", "void f(String @Nullable ... a) {\n  }"),
    ("ATest.java", "INSIDE", "if (o instanceof a.B(int c)) { use(c); }"),
    ("test_a.py", "TOP", "class Box[T = int]:\n    size = 1"),
    ("test_a.py", "TOP", "lazy import json"),
    ("test_a.py", "INSIDE", "rows = [\n1]\n        type Row[T = int] = list[T]"),
    ("test_a.py", "INSIDE", "type Pair[T = int] = tuple[T, T]"),
]


def written(path, place="TOP", code=""):
    return FILES[path].replace(place, code).replace("TOP", "").replace("INSIDE", "")


def unread(verdict):
    return [skipped.path for skipped in verdict.skipped if skipped.unread]


@pytest.mark.parametrize(("path", "place", "code"), GAPS)
def test_unknown_syntax_loses_no_test_and_is_named(path, place, code):
    for before, after in [(written(path), written(path, place, code)), (written(path, place, code), written(path))]:
        verdict = verdict_on({path: before}, {path: after})
        assert (rules_of(verdict), verdict.errors, unread(verdict)) == ([], (), [path])


@pytest.mark.parametrize(("path", "place", "code"), GAPS)
@pytest.mark.parametrize("call", ["(1, 2)", "(9, 2)"])
def test_the_tests_around_unknown_syntax_are_read(path, place, code, call):
    text = written(path, place, code)
    edited = {path: text.replace(call, "(0, 0)")}
    verdict = verdict_on({path: text}, edited)
    assert ([each.edit.is_rewrite for each in verdict.findings], unread(verdict)) == ([True], [])
    assert [each.edit.is_rewrite for each in verdict_on({path: written(path)}, edited).findings] == [True]


def test_an_assertion_that_gains_unknown_syntax_is_not_lost():
    text = written("a.test.tsx")
    after = text.replace("expect(add(1, 2)).toBe(3)", "add(1, 2) |> expect(%) |> %.toBe(3)")
    verdict = verdict_on({"a.test.tsx": text}, {"a.test.tsx": after})
    assert (rules_of(verdict), unread(verdict)) == ([], ["a.test.tsx"])


def test_an_input_that_gains_unknown_syntax_changes_no_expectation():
    text = written("a.test.tsx", "INSIDE", "const one = f(1)").replace("add(1,", "add(one,")
    verdict = verdict_on({"a.test.tsx": text}, {"a.test.tsx": text.replace("f(1)", "1 |> f(%)")})
    assert (rules_of(verdict), unread(verdict)) == ([], ["a.test.tsx"])


def test_a_new_test_in_unknown_syntax_is_not_empty():
    verdict = verdict_on({}, {"a.test.ts": 'it("adds", () => {\n  add(1, 2) |> expect(%) |> %.toBe(3)\n})\n'})
    assert (rules_of(verdict), unread(verdict)) == ([], ["a.test.ts"])


def test_a_skip_beside_unknown_syntax_is_seen():
    after = written("a_test.go", "INSIDE", "use(new(1 + 2))\n\tt.Skip()")
    assert rules_of(verdict_on({"a_test.go": written("a_test.go")}, {"a_test.go": after})) == ["tests/skipped"]


def test_an_edit_in_a_test_file_that_was_broken_is_named():
    text = written("a.test.tsx", "INSIDE", "f(")
    verdict = verdict_on({"a.test.tsx": text}, {"a.test.tsx": text.replace("f(", "g(")})
    assert unread(verdict) == ["a.test.tsx"]


def test_shields_name_only_the_unread_lines_that_concern_them():
    assert unread(verdict_on({}, {"a.ts": "const a = code |> eval(%)\n"})) == ["a.ts"]
    assert unread(verdict_on({}, {"a.ts": "const a = code |> f(%)\n"})) == []


@pytest.mark.parametrize(
    "path",
    [
        *("test/cart_test.erl", "spec/cart_spec.lua", "Shop.Tests/Cart.fs", "src/CartTest.groovy", "t/cart.t"),
        *("app/src/androidTest/Cart.scala", "Tests/ShopTests/Cart.m", "test/cart_test.exs", "tests/cart.c"),
        *("cart.bats", "features/cart.feature", "db/cart_test.sql", "checks/cart.sh"),
    ],
)
@pytest.mark.parametrize("after", [None, "changed"])
def test_tests_in_an_unread_language_are_named(path, after):
    verdict = verdict_on({path: "check"}, {path: after}, '[tests]\npaths = ["checks/**"]', in_progress=True)
    assert (verdict.outcome, unread(verdict)) == ("pass", [path])


@pytest.mark.parametrize("path", ["lib/latest.lua", "tests/fixtures/a.lua", "tests/rows.csv", "tests/schema.sql"])
def test_source_and_data_are_not_unread_tests(path):
    assert verdict_on({path: "a"}, {path: "b"}).skipped == ()


@pytest.mark.parametrize("mark", [{"interlock.toml": 'exclude = ["*.py"]'}, {".gitattributes": "* linguist-vendored"}])
def test_a_test_file_that_is_left_out_is_named(mark):
    before = mark | {"test_a.py": written("test_a.py"), "a.py": "a = 1\n"}
    assert unread(verdict_on(before, {"test_a.py": None, "a.py": None})) == ["test_a.py"]


def test_check_init_and_doctor_say_what_is_not_read(shop):
    shop.commit({"spec/cart_spec.lua": "it 'sums'\n"})
    assert "Lua (1 file)" in shop.interlock("init", "--agent", "claude").stdout
    assert json.loads(shop.interlock("doctor", "--format", "json").stdout)["unread_tests"] == {"Lua": 1}
    shop.write({"spec/cart_spec.lua": None})
    assert shop.interlock("check").stdout.endswith("does not read tests in Lua\nPassed: 1 file not fully read.\n")
