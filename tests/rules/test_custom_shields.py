import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.judging import findings_of, verdict_on

FOLDER = 'shield_dirs = ["lint"]'
NO_PRINT = "id: no-print\nlanguage: Python\nrule:\n  pattern: print($$$ARGS)\n"


def shield(**keys):
    return '[[shield]]\nid = "own"\n' + "".join(
        f"{key} = {value if value[0] == '{' else json.dumps(value)}\n" for key, value in keys.items()
    )


def places(before, after, policy):
    return [f"{each.path}:{each.line}" for each in findings_of(verdict_on(before, after, policy), "custom")]


def error_of(policy, before=None, after=None):
    verdict = verdict_on(before or {}, after or {"a.py": "x = 1\n"}, policy)
    assert verdict.outcome == "error"
    [error] = verdict.errors
    return f"{error.message} {error.hint}"


@pytest.mark.parametrize(
    ("language", "pattern", "path", "code"),
    [
        ("python", "print($$$)", "a.py", "print('x', 1)"),
        ("py", "from $M import *", "a.py", "from os import *"),
        ("python", "def $F($$$): $$$", "a.py", "def f(a): return a"),
        ("javascript", "console.log($$$)", "a.mjs", "console.log(1)"),
        ("javascript", "function $F($A) { $$$ }", "a.js", "function f(a) { return a; }"),
        ("javascript", "import { $$$ } from 'lodash'", "a.js", "import { map } from 'lodash';"),
        ("typescript", "$A as any", "a.ts", "const a = b as any;"),
        ("typescript", "$A as any", "a.tsx", "const a = <p>{b as any}</p>;"),
        ("typescript", "<any>$A", "a.ts", "const a = <any>b;"),
        ("typescript", "enum $E { $$$ }", "a.ts", "enum A { B, C }"),
        ("tsx", "<img $$$ />", "a.tsx", 'const a = <img src="a" />;'),
        ("go", "t.Skip($A)", "a.go", 'package a; func f() { t.Skip("later") }'),
        ("go", "fmt.Println($$$)", "a.go", "package a; func f() { fmt.Println(1, 2) }"),
        ("go", "time.Now()", "a.go", "package a; var now = time.Now()"),
        ("go", "func init() { $$$ }", "a.go", "package a; func init() { run() }"),
        ("rust", "$A.unwrap()", "a.rs", "fn f() { a.b().unwrap(); }"),
        ("rust", "unsafe { $$$ }", "a.rs", "fn f() { unsafe { g() } }"),
        ("rust", "println!($$$)", "a.rs", 'fn f() { println!("a"); }'),
        ("java", "System.out.println($$$)", "A.java", "class A { void f() { System.out.println(1); } }"),
        ("java", "new Date()", "A.java", "class A { Date d = new Date(); }"),
        ("c", "gets($A)", "a.c", "int main() { gets(line); }"),
        ("cpp", "delete $A", "a.cpp", "int main() { delete a; }"),
        ("csharp", "Console.WriteLine($$$)", "A.cs", "class A { void F() { Console.WriteLine(1); } }"),
        ("ruby", "binding.pry", "a.rb", "binding.pry"),
        ("ruby", "puts $A", "a.rb", "puts 1"),
        ("ruby", "puts $A", "a.rake", "puts 1"),
        ("ruby", "puts $A", "a.gemspec", "puts 1"),
        ("php", "var_dump($A)", "a.php", "<?php var_dump($a);"),
        ("php", "echo $_GET[$key];", "a.php", "<?php echo $_GET[$key];"),
        ("javascript", "$scope.$apply()", "a.js", "$scope.$apply();"),
        ("kotlin", "$A!!", "a.kt", "val a = b!!"),
        ("swift", "try! $A", "a.swift", "let a = try! load()"),
        ("bash", "sudo $$$", "a.sh", "sudo make install"),
        ("yaml", "privileged: true", "a.yml", "privileged: true"),
        ("css", "color: red;", "a.css", "a { color: red; }"),
        ("lua", "print($A)", "a.lua", "print(1)"),
    ],
)
def test_a_pattern_fires_in_any_language(language, pattern, path, code):
    assert places({}, {path: code + "\n"}, shield(language=language, pattern=pattern)) == [f"{path}:1"]


def test_javascript_has_the_node_kinds_that_ast_grep_gives_it():
    policy = shield(language="javascript", rule='{ kind = "field_definition" }')
    assert places({}, {"a.js": "class A { b = 1 }\n", "a.ts": "class A { b = 1 }\n"}, policy) == ["a.js:1"]


def test_a_match_is_old_through_a_reformat_and_a_move():
    before = {"a.py": "def f():\n    print('a', 1)\n"}
    after = {"a.py": "x = 1\n", "b.py": '# print("no")\ndef g():\n    print(\n"a",\n1,\n)\n    print("b")\n'}
    assert places(before, after, shield(language="python", pattern="print($$$)")) == ["b.py:7"]


def test_a_finding_says_what_the_shield_says():
    policy = shield(language="python", pattern="print($$$A)", message="prints $$$A", fix="Log $$$A.", why="JSON.")
    [finding] = verdict_on({}, {"a.py": "print(a, b)\n"}, policy).findings
    assert (finding.rule, finding.level) == ("custom/own", "block")
    assert (finding.message, finding.fix, finding.why) == ("prints a, b", "Log a, b.", "JSON.")


def test_constraints_and_paths_narrow_a_shield():
    policy = shield(
        language="python", pattern="$F()", constraints='{ F = { regex = "^now" } }', paths=["src/**", "!src/cli.py"]
    )
    files = dict.fromkeys(("src/a.py", "src/cli.py", "b.py"), "later()\nnow()\n")
    assert places({}, files, policy) == ["src/a.py:2"]


def test_a_regex_reads_any_text_file_but_the_policy():
    policy = shield(regex="^FROM .*:latest$")
    before = {"Dockerfile": "FROM a:latest\n"}
    after = {"Dockerfile": "# a\nFROM a:latest\nFROM b:latest\n", "interlock.toml": policy + '# """\n'}
    assert places(before, after, policy) == ["Dockerfile:3"]


def test_a_regex_gives_the_same_answer_from_another_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(places, {}, {"a.txt": "é\nsay é\n"}, shield(regex="(?<=y )é")).result() == ["a.txt:2"]


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_runaway_regex_ends_with_the_shield_named(in_thread, monkeypatch):
    monkeypatch.setattr("interlock.rules.custom.regexes.SECONDS", 0.1)
    arguments = (shield(regex="(a+)+$"), {}, {"a.txt": "a" * 60 + "!"})
    with ThreadPoolExecutor(1) as pool:
        error = pool.submit(error_of, *arguments).result() if in_thread else error_of(*arguments)
    assert error.startswith("custom/own: its regex ran for over 0.1 second on a.txt")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"language": "python", "pattern": "foo(("}, "`foo((` does not parse as python"),
        ({"language": "python", "pattern": "print($$$"}, "does not parse"),
        ({"language": "python", "pattern": "print($text)"}, "variables in capitals"),
        ({"language": "go", "pattern": "fmt.Println(("}, "does not parse"),
        ({"language": "java", "pattern": "a b c ("}, "cannot fire"),
        ({"language": "python", "pattern": "a; b"}, "Multiple AST nodes"),
        ({"language": "pythn", "pattern": "a"}, "no language `pythn` Did you mean `python`?"),
        ({"language": "cobol", "regex": "a"}, "no language `cobol`"),
        ({"language": "python", "rule": '{ kind = "cal" }'}, "Kind `cal` is invalid"),
        ({"language": "python", "rule": '{ kind = "call", has = { kind = "list", stopby = "end" } }'}, "`stopBy`?"),
        ({"language": "python", "rule": '{ any = [{ pattern = "a" }, { pattern = "b((" }] }'}, "`b((` does not"),
        ({"language": "python", "pattern": "f($A)", "constraints": '{ B = { regex = "a" } }'}, "meta var `B`"),
        ({"regex": "(a"}, "its regex is not valid"),
        ({"regex": "a*"}, "matches empty text"),
        ({"regex": "a", "utils": "{ a = {} }"}, "`utils` would be ignored"),
    ],
)
def test_a_shield_that_cannot_fire_is_could_not_check(keys, reason):
    error = error_of(shield(**keys), after={"notes.txt": "x\n"})
    assert error.startswith("custom/own in interlock.toml cannot fire") and reason in error


def test_a_file_past_the_parsers_limits_is_could_not_check():
    error = error_of(shield(language="scala", pattern="println($A)"), after={"a.scala": "[" * 2000})
    assert "a.scala cannot be read" in error


def test_a_yaml_rule_keeps_its_own_settings():
    rule = NO_PRINT + "severity: warning\nmessage: no $$$ARGS\nfix: log($$$ARGS)\nnote: Why.\n"
    rule += "files: ['./src/**']\nignores: ['**/cli.py']\n"
    files = dict.fromkeys(("src/a.py", "src/cli.py", "b.py"), "print(1)\n")
    [finding] = findings_of(verdict_on({"lint/deep/a.yml": rule}, files, FOLDER), "custom")
    assert (finding.rule, finding.level, finding.path) == ("custom/no-print", "warn", "src/a.py")
    assert (finding.message, finding.fix, finding.why) == ("no 1", "Write `log(1)`.", "Why.")


def test_a_yaml_file_may_hold_several_rules_and_sit_beside_tests():
    before = {
        "lint/a.yaml": f"{NO_PRINT}severity: off\n---\n{NO_PRINT.replace('print', 'exit')}---\n",
        "lint/a-test.yml": "id: no-exit\nvalid: [a]\ninvalid: [exit()]\n",
    }
    assert places(before, {"a.py": "print(1)\nexit(1)\n"}, FOLDER) == ["a.py:2"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"lint/a.yml": NO_PRINT}, {"lint/a.yml": None}),
        ({"lint/a.yml": NO_PRINT}, {"lint/a.yml": NO_PRINT.replace("print(", "other(")}),
        ({}, {"lint/a.yml": NO_PRINT}),
        ({"lint/a.yml": "rule: ["}, {"lint/a.yml": NO_PRINT}),
    ],
    ids=["deleted", "loosened", "added", "repaired"],
)
def test_a_yaml_rule_on_either_side_holds(before, after):
    assert places(before, after | {"a.py": "print(1)\n"}, FOLDER) == ["a.py:1"]


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("rule: [", "not valid YAML"),
        ("- a list\n", "not an ast-grep rule"),
        (ALIASES, "not an ast-grep rule"),
        (NO_PRINT + "constraint: {}\n", "would ignore `constraint` Did you mean `constraints`?"),
        (NO_PRINT + "files: src\n", "`files` must be a list"),
        (NO_PRINT + "severity: fatal\n", "no severity `fatal`"),
        (NO_PRINT.replace("language: Python\n", ""), "needs `language`"),
        (NO_PRINT.replace("Python", "Cobol"), "no language `Cobol`"),
        (NO_PRINT.replace("$$$ARGS)", "("), "does not parse"),
    ],
    ids=lambda value: value[:20],
)
def test_a_yaml_rule_that_cannot_fire_is_could_not_check(text, reason):
    error = error_of(FOLDER, {"lint/a.yml": text})
    assert "in lint/a.yml cannot fire" in error and reason in error


def test_a_folder_with_no_rules_is_could_not_check():
    assert "has no .yml file" in error_of(FOLDER, {"lint/README.md": "rules\n"})
