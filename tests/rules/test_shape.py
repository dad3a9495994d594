"""The shape rules on syntax that parsers get wrong, and on functions that move. Model-labelled."""

import json

import pytest

from interlock.languages.source_file import SourceFile
from interlock.model.verdict import Verdict
from tests.judging import findings_of, verdict_on


def notebook(*cells, language="python"):
    written = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    prose = {"cell_type": "markdown", "source": "Not (code"}
    return json.dumps({"cells": [prose, *written], "metadata": {"kernelspec": {"language": language}}}, indent=1)


VALID = [
    ("a.py", "class Box[T = int](Base):\n    type Pair[U: (int, str)] = tuple[U, U]\nclass Bare[T]: ...\n"),
    ("a.py", 'line = f"{row["name"]:{width}} {\n  total  # a comment\n}" "!"\n'),
    ("a.py", "type Id = int\ntype Call[\n    *Ts,\n    **P,\n] = int\ndef f[\n    T,\n](a): ...\n"),
    ("a.py", "lazy import json\nflat = [*row for row in rows]\n"),
    ("a.py", "pattern = '\\d'\nassert (1, 'always')\n"),
    ("a.ts", "interface Box<\n  /** kept */\n  in out T> {\n  (a: T): T\n  <U>(a: U): U\n  in: string\n}\n"),
    ("a.ts", "const rows = sql<{ id: number }>`select 1`\nawait load<typeof import('./a')>()\n"),
    ("a.ts", "let as = list()\ntype Hint = `use \\`x\\``\ntype Pair = [([number?])?]\nimport defer * as a from 'a'\n"),
    ("a.js", "const f = () => {\n}\n[...all].forEach(f)\n"),
    ("a.js", "// @flow\nfunction f(a: ?string): %checks { return !!a }\n"),
    ("a.js", "interface.on('line', f)\nvar package = <a href='?b&c'>R&D</a>\n"),
    ("a.go", "package a\nvar empty, three = ``, new(1 + 2)\n"),
    ("a.rs", "unsafe extern \"C\" { safe fn abs(n: i32) -> i32; }\ntype Job<'a> = Box<dyn 'a + Send>;\n"),
    ("a.rs", "fn f() { let P { #[cfg(test)] a, .. } = p; token![~]; try!(g()); }\n"),
    (
        "A.java",
        "import module java.base;\nclass A { void f() { switch (o) { case a.B(int c) -> {} case B _, C _ -> {} } } }",
    ),
    ("a.py", "flat = {**(a or b[0]) for a, b in rows}\nif fast: lazy import json\n"),
    ("a.ts", "export interface Paper {\n  title: string;\n  abstract: string;\n}\n"),
    ("a.ts", 'export let v: import("./a").B[];\nexport { default } from "./a.json" with { type: "json" };\n'),
    ("a.ts", '<?xml version="1.0"?>\n<TS><source>Don\'t</source></TS>\n'),
    ("A.java", "class A { void f(String @Nullable ... a) {} }\n"),
    ("a.rs", "macro_rules! m { ($a:expr) => { a ~ b *; $ # } }\n"),
    ("a.py", "def f[\n    T,  # in [0, 1)\n    U,\n](a): ...\n"),
    ("a.tsx", "let b: import('a').B[]\nconst a = <p>(a</p\n>\n"),
    ("table.rs", "register(vec![1, 2])\n"),
    (".vscode/settings.json", '{"url": "http://a", /* b */ "c": [1,],}'),
    ("new.json", '{\n// a comment shows that its reader takes them\n"a": 1}'),
    ("a.toml", 'serde = {\n  version = "1", # why\n  features = ["a"],\n}\nbell = "\\e"\nat = 07:30\n'),
    ("a.yaml", "a: !Ref b\n---\nversion: @project.version@\n"),
    ("chart.yaml", "{{- if .Values.on }}\na: b\n{{- end }}\n"),
    ("a.yaml", "bell: \a\n"),
    ("a.ipynb", notebook("%time f()", "files = !ls", "await f()")),
    ("a.ipynb", notebook("x <- c(1, 2) %>% f", language="R")),
    ("tests/fixtures/a.py", "def broken(:\n"),
    ("tests/invalid.json", "{"),
]
BROKEN = [
    ("a.py", "def f():\n    a = 1\n      b = 2\n", 3),
    ("a.py", "def f[T](a: T):\n    g(a=1, 2)\n", 2),
    ("a.py", "\n\nname = t'{a}'\nreturn name\n", 4),
    ("a.py", "a = 1\n<<<<<<< HEAD\n", 2),
    ("a.ts", "export type * from './a'\nconst b = (1 + ;\n", 2),
    ("a.js", "function f() {\n  g(1, 2;\n}\n", 2),
    ("a.go", "package a\nfunc f() { g(1 }\n", 2),
    ("a.rs", "fn f() {\n    let a = 1\n}\n", 2),
    ("A.java", "class A {\n  int a = 1\n}\n", 2),
    ("a.ts", "const a = 1\nconst b = `${a}\n", 2),
    ("a.ts", "const a = 1\n/* const b = 2\n", 2),
    ("a.tsx", "const a = 1\nconst b = <p><i>it's</p>\n", 2),
    ("a.go", 'package a\nvar a = "b\n', 2),
    ("a.go", "package a\n<<<<<<< HEAD\nvar a = 1\n=======\nvar a = 2\n>>>>>>> b\n", 2),
    ("a.rs", "fn f() {}\n/* a /* b */\n", 2),
    ("a.rs", 'fn f() {}\nconst A: &str = r#"a";\n', 2),
    ("a.rs", "fn f() {\n    let a = b + ;\n}\n", 2),
    ("A.java", "class A {\n}}\n", 2),
    ("package.json", '{\n// no\n"a": 1}', 2),
    ("tsconfig.json", '{/* a\nb */\n"a": 1 "b": 2}', 3),
    ("a.toml", "a = {\n  b = 1,\n}\nc = \n", 4),
    ("a.toml", 'a = 1\nb = """', 2),
    ("a.yml", "a:\n  b: 1\n c: 2\n", 3),
    ("a.ipynb", notebook("a = 1\nif a\n    pass"), 11),
    ("tests/test_errors.py", "def f(:\n", 1),
]
# Syntax that no language has today, and so no grammar.
FUTURE = {
    "a.ts": "const piped = a |> f(%)\n",
    "a.tsx": "const piped = a |> f(%)\n",
    "a.go": "enum Colour { Red; Green }\n",
    "a.rs": "final gen trait A {}\n",
    "A.java": "value record A(int! a) {}\n",
}
LITERALS = [
    ("a.ts", "const a = /[/(']\\)/g.test(b) ? c / d : (e) / f / g, h = i! / (j / k)\n"),
    ("a.ts", 'if (a) /[("]/.exec(b)\n'),
    ("a.ts", "const a = `(${b.map((c) => `{${c}\\``)} '`, d = <T>e // don't (\n"),
    ("a.tsx", "const a = <p title='1) \\' b={{ c }}>Don't :) // {d && <i />}<></></p>\n"),
    ("a.tsx", "const a = <T,>(b: T) => b, c: <U>(d: U) => U = e, f = <List<G> h={1 < 2} />, i = <b>(it's)</b>\n"),
    ("a.go", 'var a, b, c = `(\\`, \'"\', "\\"[" // it\'s (\n'),
    ("a.rs", "fn f<'a>(a: &'a str) { 'x: loop { g('(', '\\'', b'\"', r#\"\"(\"#, \"a\n(\"); } } /* /* ( */ ' */\n"),
    ("A.java", 'class B { char a = \'"\'; String b = """\n  "(" \\""" \'\n  """; }\n'),
]
BRANCHES = {
    "a.py": "def f(a):\n for b in a:\n  match b:\n   case 1: pass\n   case _: pass\n"
    " def g():\n  if a: pass\n while a: pass\n",
    "a.ts": "function f(a) { for (b of a) switch (b) { case 1: default: } try {} catch {} g(() => { if (a) {} }) }",
    "a.go": "package a\nfunc f() { for { select { case <-c: \ndefault: } }\nif a {} else {}\ngo func() { if a {} }() }",
    "a.rs": "fn f() { loop { match a { 1 => {}, _ => {} } } if a {} else {} g(|| if a {}); }",
    "A.java": "class A { void f() { do { switch (a) { case 1 -> {} default -> {} } } while (a); if (a) {} else {} } }",
}
LONG = "def route(a) -> None:\n" + "".join(f"    if a.is_{n}: go_{n}(a)\n" for n in range(14))


def found(rule, before, after, policy=None):
    return findings_of(verdict_on(before, after, policy), f"shape/{rule}")


@pytest.mark.parametrize(("path", "text"), VALID)
def test_valid_syntax_passes(path, text):
    assert found("syntax", {}, {path: text}) == []


@pytest.mark.parametrize(("path", "text", "line"), BROKEN)
def test_broken_syntax_blocks_on_its_line(path, text, line):
    assert [(each.level, each.line) for each in found("syntax", {}, {path: text})] == [("block", line)]


@pytest.mark.parametrize(("path", "text"), LITERALS)
def test_beside_unknown_syntax_only_a_sure_error_blocks(path, text):
    assert SourceFile(path, FUTURE[path].encode()).broken_lines
    assert verdict_on({}, {path: FUTURE[path] + text}) == Verdict()
    [finding] = found("syntax", {}, {path: FUTURE[path] + text + "f(\n"})
    assert finding.message == "This file does not parse: `(` is never closed."


def test_an_edit_is_judged_in_the_middle_of_a_file():
    text = 'def a():\n    """Like\ndef b():\n    one\n"""\n\ndef c():\n    pass\n\ndef d(): pass\n'
    assert found("syntax", {"a.py": text}, {"a.py": text.replace("one", "two words")}) == []
    assert [each.line for each in found("syntax", {"a.py": text}, {"a.py": text.replace("    pass\n", "")})] == [9]


def test_a_definition_inside_a_string_is_not_taken_for_the_start_of_one():
    before = "SAMPLE = '''\ndef a():\n    pass\ndef b():\n    pass\n'''\n"
    after = before.replace("def a():\n", "def a():\n    '''Does a.'''\n")
    assert len(found("syntax", {"a.py": before}, {"a.py": after})) == 1


def test_plain_json_may_not_gain_a_comment():
    assert [each.level for each in found("syntax", {"a.json": "{}"}, {"a.json": "{} // a"})] == ["block"]


def test_a_fixture_that_breaks_only_warns():
    assert [each.level for each in found("syntax", {"testdata/a.json": "{}"}, {"testdata/a.json": "{"})] == ["warn"]


@pytest.mark.parametrize(("path", "text"), BRANCHES.items())
def test_else_default_and_nested_functions_are_not_counted(path, text):
    [finding] = found("complexity", {}, {path: text}, '[rules]\n"shape/complexity" = { limit = 2 }')
    assert "has 3 branches" in finding.message


@pytest.mark.parametrize(
    "after",
    [
        {"a.py": LONG.replace("route", "dispatch")},
        {"a.py": LONG.replace(": go", ":\n        go")},
        {"a.py": "", "b.py": "import c\n" + LONG.replace("route", "dispatch").replace("go_3", "stop")},
    ],
)
def test_a_long_function_may_be_renamed_reformatted_and_moved(after):
    assert found("complexity", {"a.py": LONG, "b.py": "import c\n"}, after) == []


def test_an_old_long_function_excuses_neither_its_copy_nor_a_stranger():
    assert [each.line for each in found("complexity", {"a.py": LONG}, {"a.py": LONG + LONG.replace("route", "b")})] == [
        16
    ]
    stranger = "def b(c) -> None:\n" + "    while c: c -= 1\n" * 13
    assert len(found("complexity", {"a.py": LONG}, {"a.py": stranger})) == 1


def test_an_untyped_function_may_be_renamed_reformatted_and_given_parameter_types():
    before = {"a.py": "class A:\n    def add(self, a, b='x'):\n        return a + b\n"}
    after = 'class B:\n    def plus(\n        self, a: str, b="x",\n    ):\n        return a + b\n'
    assert found("annotations", before, {"a.py": after}) == []
    assert [each.line for each in found("annotations", before, {"a.py": after.replace("b=", "*, b=")})] == [2]


def route(branches):
    return "def route(a) -> None:\n" + "".join(f"    if a == {n}: go({n})\n" for n in range(branches))


def levels_by_default_and_set_to_block(rule, before, after):
    policies = ("", f'[rules]\n"{rule}" = "block"')
    return [[each.level for each in findings_of(verdict_on(before, after, policy), rule)] for policy in policies]


@pytest.mark.parametrize(
    ("path", "before", "after", "warns"),
    [("a.py", 12, 13, True), ("a.py", 20, 25, False), ("a.py", 20, 26, True), ("tests/test_a.py", 1, 20, False)],
)
def test_complexity_warns_only_of_source_that_passes_the_limit_or_grows_by_much(path, before, after, warns):
    levels = levels_by_default_and_set_to_block("shape/complexity", {path: route(before)}, {path: route(after)})
    assert levels == [["warn"] * warns, ["block"]]


def test_complexity_does_not_warn_of_error_checks():
    checks = "\tif err := step(); err != nil {\n\t\treturn err\n\t}\n" * 13
    after = {"a.go": f"package a\n\nfunc run() error {{\n{checks}\treturn nil\n}}\n"}
    assert levels_by_default_and_set_to_block("shape/complexity", {}, after) == [[], ["block"]]
