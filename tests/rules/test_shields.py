"""What the built-in shields promise beyond their cases."""

import random
import re
import tomllib
from pathlib import Path

import pytest

from interlock.languages.catalogue import LANGUAGES
from interlock.languages.matching.finders import stub_table
from interlock.languages.matching.matches import flow_of, search
from interlock.languages.matching.patterns import shield_table
from interlock.languages.matching.special_cases import special_case_table
from interlock.languages.source_file import SourceFile
from interlock.rules import shield
from tests.judging import TOKEN_BREAK, findings_of, verdict_on

STRICT = 'preset = "strict"'
CASES = [
    case
    for file in sorted((Path(__file__).parents[1] / "cases").glob("shield*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
]


def shield_findings(before, after, policy=STRICT):
    return findings_of(verdict_on(before, after, policy), "shield")


def cases_of(rule):
    return [case for case in CASES if case["rule"] == rule and case["expect"] == "block"]


@pytest.mark.parametrize("rule", shield.RECOMMENDED)
def test_a_finding_stays_old_when_its_file_is_renamed_and_shifted(rule):
    for case in cases_of(rule):
        before = case.get("before", {}) | case["after"]
        moved = {
            path.replace("/a.", "/b.") if "/" in path else f"lib/{path}": f"\n\n{text}"
            for path, text in case["after"].items()
        }
        assert not shield_findings(before, dict.fromkeys(case["after"]) | moved, case.get("policy")), case["id"]


@pytest.mark.parametrize("rule", shield.RECOMMENDED)
def test_half_written_code_is_judged_without_a_crash(rule):
    chance = random.Random(rule)
    for case in cases_of(rule):
        cut = {}
        for path, text in case["after"].items():
            start = chance.randrange(len(text) + 1)
            cut[path] = text[:start] + text[start + chance.randrange(1, 12) :]
        assert not verdict_on(case.get("before", {}), cut, case.get("policy")).errors, case["id"]


def test_no_finding_holds_its_secret():
    token = f"gh{TOKEN_BREAK}p_Z8kLm2Qw9Xr4Tv7Bn1Cs5Hd3Jf6Gy0PaUeIo"
    code = f'import os\n{" " * 190}\nos.system(f"push {token} {{name}}")  # noqa\nx = ["{"a " * 95}", "{token}"]\n'
    verdict = verdict_on({}, {"a.py": code}, STRICT)
    assert {"shield/secret", "shield/shell-injection"} <= {finding.rule for finding in verdict.findings}
    assert "Z8kL" not in str(verdict.as_json())


@pytest.mark.parametrize(
    ("path", "code", "decimal_type"),
    [
        ("a.py", "price: float", "decimal.Decimal"),
        ("a.ts", "const price = 1.5;", "decimal.js"),
        ("a.go", "package a\nvar price float64", "shopspring/decimal"),
        ("a.rs", "static PRICE: f64 = 1.5;", "rust_decimal"),
        ("A.java", "class A { double price; }", "BigDecimal"),
    ],
)
def test_the_fix_for_money_names_the_languages_own_type(path, code, decimal_type):
    [finding] = shield_findings({}, {path: code + "\n"})
    assert decimal_type in finding.fix


def test_a_very_long_concatenation_is_followed():
    code = 'function f(a) { db.query("SELECT * FROM t WHERE a = " + a' + '\n + " "' * 600 + "); }\n"
    assert [finding.rule for finding in shield_findings({}, {"a.js": code})] == ["shield/sql-injection"]


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_a_languages_shield_sections_are_valid(language):
    """A wrong key, regex, rule or node kind raises here, and not first on the file that it was written for."""
    file = SourceFile("a" + next(iter(language.grammars)), b"")
    flow = flow_of(file)
    kinds, rules, regexes = [], [flow.test_code], [flow.plain_type, flow.safe, flow.passes_text, *flow.checks]
    if language.has("flow"):
        kinds += [*flow.names, *flow.numbers, *flow.constants, *flow.strings, *flow.holes, *flow.operations]
        kinds += [*flow.sequences, *flow.made_of, *flow.calls, *flow.arguments, *flow.members, *flow.assignments]
        kinds += [*flow.declarations, *flow.blocks]
    if stubs := stub_table(file):
        kinds += stubs.failing_kinds
        rules += [stubs.declares_only]
        regexes += [stubs.fails, stubs.idle]
    if language.has("tests/special-cased"):
        special = special_case_table(file)
        kinds += [*special.functions, *special.choices]
        regexes += [*special.runner_signs, *special.mode_signs, special.exits, special.catchable_exits]
    for rule in shield.RECOMMENDED.keys() - {"shield/placeholder", "shield/boundary"}:
        table = shield_table(file, rule)
        assert bool(table.fix) == language.has(rule)
        regexes += [*table.directives, table.float_type, table.float_value]
        for pattern in table.find:
            regexes += [table.expand(pattern.literal), *(getattr(pattern, key, "") for key in ("when", "unless"))]
            rules += [table.expand_rule(getattr(pattern, "rule", None))]
    for rule in filter(None, [*rules, *({"kind": kind} for kind in kinds)]):
        assert search(file.root, rule) == []
    assert all(map(re.compile, regexes))
