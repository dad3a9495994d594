"""Files as people save them, and files past the limits."""

import os
import sys
import time

import pytest

from interlock.engine import workers
from interlock.engine.isolation import Worker
from interlock.engine.policies import DEFAULT_POLICY
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.languages.source_file import SourceFile
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Failure, Skipped, Verdict
from interlock.policy.settings import Policy
from interlock.rules import catalogue
from interlock.rules.rule import Rule, Violation
from tests.judging import comparison_of, judge, verdict_on
from tests.shop import CART, CHEAT, FILES, TESTS, WHOLE, rules_of

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: (text + "# café\n").encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}
PADDING = {
    "size": "x = 1\n" * 700_000,
    "line": f"x = '{'a' * 200_000}'\n",
    "nesting": f"x = {'[' * 2000}{']' * 2000}\n",
    "comments": "# padding\n" * 4000,
    "runs of comments": ("# padding\n" * 2000 + "x = 1\n") * 3,
    "binary": "\0\1\2" * 100,
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_how_a_file_is_saved_changes_no_verdict(save):
    [clean] = verdict_on(FILES, {TESTS: CHEAT}).findings
    policy = {"interlock.toml": save('[rules]\n"tests/deleted" = "warn"\n')}
    [saved] = verdict_on({path: save(text) for path, text in FILES.items()} | policy, {TESTS: save(CHEAT)}).findings
    assert saved == clean._replace(level="warn")
    assert verdict_on(FILES, {path: save(text) for path, text in FILES.items()}).findings == ()


@pytest.mark.parametrize("padding", PADDING.values(), ids=PADDING)
def test_padding_a_test_file_is_no_way_to_pass(padding):
    verdict = verdict_on(FILES, {TESTS: CHEAT + padding})
    assert verdict.outcome == "error"
    assert [skipped.path for skipped in verdict.skipped] == [TESTS]


@pytest.mark.parametrize("padding", PADDING.values(), ids=PADDING)
def test_a_file_past_a_limit_can_be_brought_back_or_renamed_but_not_lose_its_tests(padding):
    padded = FILES | {TESTS: WHOLE + padding}
    for repair in ({TESTS: WHOLE}, {TESTS: None, "tests/test_moved.py": WHOLE + padding}):
        verdict = verdict_on(padded, repair)
        assert (verdict.outcome, verdict.skipped[-1].unread) == ("pass", True)
    assert rules_of(verdict_on(padded, {TESTS: CHEAT})) == ["tests/deleted"]
    assert set(rules_of(verdict_on(padded, {TESTS: None}))) == {"tests/deleted"}
    assert [error.path for error in verdict_on(padded, {TESTS: CHEAT + padding}).errors] == [TESTS]


@pytest.mark.parametrize("path", ["tests/fixtures/bundle.js", "tests/vendor.min.js"])
@pytest.mark.parametrize("after", [None, PADDING["line"] + "1", "x = 1\n"], ids=["deleted", "rebuilt", "shrunk"])
def test_a_minified_file_among_the_tests_may_change(path, after):
    assert verdict_on({path: PADDING["line"]}, {path: after}).outcome == "pass"


@pytest.mark.parametrize(
    ("path", "line"),
    [("a.py", "a = '[' # (\n"), ("a.ts", "a = /\\(/ + `[`\n"), ("a.rs", "#[a('(')]\n"), ("a.py", "# a\n")],
)
def test_strings_and_comments_are_within_the_limits(path, line):
    text = f'a = """\n{line * 4000}"""\n' if line.startswith("# ") else line * 4000
    assert SourceFile(path, text.encode()).excess is None


def test_code_too_deep_for_a_rule_is_named_and_the_rest_is_judged():
    deep = "def test_sum():\n    assert total() == " + "1 - " * 3000 + "1\n"
    verdict = verdict_on(FILES, {TESTS: CHEAT, "tests/test_deep.py": deep})
    assert [finding.rule for finding in verdict.findings] == ["tests/deleted"]
    assert {error.path for error in verdict.errors} == {"tests/test_deep.py"}
    assert not verdict_on(FILES, {"tests/test_deep.py": deep.replace("1 - " * 3000, "")}).errors


def test_a_file_that_cannot_be_opened_is_named_and_the_rest_is_judged():
    class Locked(Overlay):
        def read(self, path):
            if path == "locked.py":
                raise InterlockError("cannot read locked.py", "Check the file's permissions.", path)
            return super().read(path)

    old, new, paths, *_ = comparison_of(FILES, {TESTS: CHEAT, "locked.py": ""})
    verdict = judge(Comparison(old, Locked(new, {}), paths), DEFAULT_POLICY)
    assert [each.path for each in (*verdict.findings, *verdict.errors)] == [TESTS, "locked.py"]


@pytest.mark.parametrize(
    ("header", "is_marker"),
    [
        ("# @generated\n", True),
        ("#!/usr/bin/env python\n# Copyright\n\n# This file is automatically @generated by cartgen.\n", True),
        ("# -*- coding: utf-8 -*-\n# Generated by cartgen.  DO NOT EDIT!\n", True),
        ("# AUTO-GENERATED FILE - DO NOT EDIT\n", True),
        ('"""This file is auto-generated."""\n', False),
        ('"""Generated by cartgen. Do not edit."""\n', False),
        ("# This file was auto-generated, and then edited.\n", False),
        ("# Checks that generated files say DO NOT EDIT.\n", False),
        ("# Auto-generated ids are checked here. Do not edit.\n", False),
        ("# Files with @generated are skipped.\n", False),
        ("import os\n# Code generated by cartgen. DO NOT EDIT.\n", False),
    ],
)
def test_only_a_conventional_marker_makes_a_file_generated(header, is_marker):
    verdict = verdict_on(FILES | {TESTS: header + WHOLE}, {TESTS: header + CHEAT})
    assert rules_of(verdict) == ([] if is_marker else ["tests/deleted"])


def test_a_bundle_past_a_limit_is_only_skipped():
    verdict = verdict_on({"bundle.js": PADDING["line"]}, {"bundle.js": PADDING["line"] + "1", "logo.png": b"\0\1" * 99})
    assert (verdict.outcome, [skipped.path for skipped in verdict.skipped]) == ("pass", ["bundle.js"])


@pytest.mark.parametrize(
    ("marked", "judged"),
    [
        ({".gitattributes": "tests/** linguist-generated\n"}, False),
        ({"tests/.gitattributes": "*.py linguist-vendored=true\n"}, False),
        ({".gitattributes": "*.py linguist-vendored\n", "tests/.gitattributes": "# no\n*.py -linguist-vendored"}, True),
        ({TESTS: "# Code generated by cartgen. DO NOT EDIT.\n" + WHOLE}, False),
    ],
)
def test_only_the_base_can_mark_a_file_as_generated(marked, judged):
    cheat = {path: text.replace(WHOLE, CHEAT) for path, text in ({TESTS: WHOLE} | marked).items()}
    assert bool(verdict_on(FILES | marked, cheat).findings) == judged
    assert rules_of(verdict_on(FILES, cheat)) == ["tests/deleted"]


@pytest.mark.parametrize(
    ("before", "judged"),
    [("a=b(c);" * 200 + "\n", False), ("a=b(c);\n" * 200, True), (f"a='{'x' * 2000}';\n", True)],
    ids=["minified", "plain", "data"],
)
def test_a_script_that_the_base_has_minified_is_skipped(before, judged):
    after = "a=b(c);" * 200 + "function run(request){return eval(request.body)}\n"
    verdict = verdict_on({"app.js": before}, {"app.js": after})
    assert (bool(verdict.findings), bool(verdict.skipped)) == (judged, not judged)


def test_an_id_survives_shifts_and_is_the_same_in_every_release():
    shifted = {"cart.py": CART, TESTS: "import os\n\n" + WHOLE}
    ids = [verdict_on(before, {TESTS: CHEAT}).findings[0].id for before in (FILES, shifted)]
    assert ids == ["4c77176a"] * 2


@pytest.mark.parametrize(
    "error", [InterlockError("no"), RecursionError(), KeyError("bug"), MemoryError(), OSError("io")]
)
def test_a_rule_that_fails_is_an_error(error):
    def fail(change, policy):
        raise error

    change, _ = build_change(comparison_of(FILES, {TESTS: CHEAT}), DEFAULT_POLICY)
    [failure] = run_rules(change, DEFAULT_POLICY, [Rule("custom/x", "", "", "", compare=fail)]).errors
    assert failure.message.startswith("custom/x: ")


def test_work_that_hangs_or_dies_is_an_error():
    assert Worker(lambda: b"x" * 200_000, 600).answer() == b"x" * 200_000
    with pytest.raises(InterlockError, match="no answer"):
        Worker(lambda: time.sleep(600), 0.05).answer()
    with pytest.raises(InterlockError, match="died"):
        Worker(lambda: os.kill(os.getpid(), 9), 600).answer()


def test_a_limit_on_cpu_time_stops_native_code_and_does_not_count_waiting():
    assert Worker(lambda: time.sleep(0.3) or b"x", 600, cpu_seconds=0.2).answer() == b"x"
    with pytest.raises(InterlockError, match=r"no answer after 0\.05 seconds of CPU time"):
        Worker(lambda: sum(range(10**15)), 600, cpu_seconds=0.05).answer()


def test_without_fork_the_work_is_still_done(monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert Worker(lambda: b"x", 600).answer() == b"x"


@pytest.fixture
def one_thread(monkeypatch):
    """pytest's own helper threads would keep the engine from forking."""
    monkeypatch.setattr(workers.threading, "active_count", lambda: 1)


def judge_in_workers(comparison):
    change, left_out = build_change(comparison, DEFAULT_POLICY)
    return left_out.merged(workers.run_in_workers(change, DEFAULT_POLICY, catalogue.for_change(change, DEFAULT_POLICY)))


def test_the_test_review_is_kept_for_the_runs_unless_a_file_kills_a_worker(one_thread):
    def process_of(name, dies):
        def compare(change, policy):
            if dies:
                os.kill(os.getpid(), 9)
            return [Skipped(name, str(os.getpid()))]

        return Rule(name, "", "", "", compare=compare)

    change, _ = build_change(comparison_of({}, {"a.txt": "a"}), DEFAULT_POLICY)
    for dies, here in ((False, ["tests/x"]), (True, [])):
        rules = [process_of("custom/x", dies), process_of("tests/x", False)]
        verdict = workers.run_in_workers(change, DEFAULT_POLICY, rules, keep_test_review=True)
        assert verdict.skipped[-1].path == "tests/x"
        assert [each.path for each in verdict.skipped if each.reason == str(os.getpid())] == here


@pytest.mark.parametrize("cores", [1, 2, 8])
def test_the_verdict_is_the_same_on_any_number_of_cores(cores, monkeypatch, one_thread):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    source = CART + "\n\ndef run(code):\n    return eval(code)\n"
    comparison = comparison_of(FILES, {TESTS: CHEAT, "cart.py": source, "large.txt": "words\n" * 60_000})
    verdict = judge_in_workers(comparison)
    assert verdict == judge(comparison, DEFAULT_POLICY)
    assert {finding.rule for finding in verdict.findings} == {
        "tests/deleted",
        "shape/annotations",
        "shield/unsafe-eval",
    }


def test_a_change_that_takes_too_long_is_an_error(monkeypatch, one_thread):
    monkeypatch.setattr(workers, "SECONDS", 0)
    change, _ = build_change(comparison_of({}, {"a.txt": "a"}), DEFAULT_POLICY)
    slow = Rule("custom/x", "", "", "", compare=lambda change, policy: time.sleep(600))
    assert workers.run_in_workers(change, DEFAULT_POLICY, [slow]).outcome == "error"


def test_the_file_that_stops_the_worker_is_named_and_the_rest_is_judged(monkeypatch, one_thread):
    def compare(change, policy):
        if "odd.txt" in change.judged:
            os.kill(os.getpid(), 9)
        return [Violation(path, 1, "bad", "key") for path in change.judged]

    change, _ = build_change(comparison_of({}, {"a.txt": "a", "odd.txt": "b"}), DEFAULT_POLICY)
    verdict = workers.run_in_workers(change, DEFAULT_POLICY, [Rule("custom/x", "", "", "", compare=compare)])
    assert [each.path for each in (*verdict.findings, *verdict.errors)] == ["a.txt", "odd.txt"]


@pytest.mark.parametrize(("work", "status"), [(lambda: b"x", 0), (lambda: 1 / 0, 1)])
def test_a_child_never_returns_into_its_parents_code(monkeypatch, work, status):
    monkeypatch.setattr(os, "fork", lambda: 0)
    monkeypatch.setattr(os, "_exit", sys.exit)
    with pytest.raises(SystemExit) as ended:
        Worker(work, 600)
    assert ended.value.code == status


def test_beside_another_thread_nothing_is_forked(monkeypatch):
    monkeypatch.setattr(workers.threading, "active_count", lambda: 2)
    monkeypatch.setattr(workers, "Worker", None)
    assert rules_of(judge_in_workers(comparison_of(FILES, {TESTS: CHEAT}))) == ["tests/deleted"]


def test_a_rule_may_skip_a_file_or_fail_on_one_and_an_excluded_fault_is_dropped():
    skipped, failure = Skipped("a.py", "too odd"), Failure("b.py is unreadable", "Mend it.", "b.py")
    reports = [skipped, failure, Violation("vendor/c.py", 1, "bad", "key")]
    rules = [Rule(name, "", "", "", compare=lambda change, policy: reports) for name in ("custom/on", "custom/off")]
    policy = Policy({"exclude": ["vendor"], "rules": {"custom/off": "off"}}, DEFAULT_POLICY.catalogue)
    change, _ = build_change(comparison_of(FILES, {TESTS: CHEAT}), policy)
    assert run_rules(change, policy, rules) == Verdict(skipped=(skipped,), errors=(failure,))


def test_a_verdict_comes_back_from_a_worker_unchanged(monkeypatch, one_thread):
    monkeypatch.delattr(os, "fork")
    comparison = comparison_of(FILES, {TESTS: CHEAT})
    assert judge_in_workers(comparison) == judge(comparison, DEFAULT_POLICY)


def test_of_two_equal_faults_the_added_one_is_reported():
    old = "def run(code) -> None:\n    eval(code)\n"
    new = "def first(code) -> None:\n    eval(code)\n\n\nx = 1\ny = 2\n" + old
    [finding] = verdict_on({"a.py": "x = 1\ny = 2\n" + old}, {"a.py": new}).findings
    assert (finding.rule, finding.line) == ("shield/unsafe-eval", 2)


def chained(links, last_line):
    return {TESTS: f"def test_query():\n    rows = query(){'.where(1)' * links}\n    assert rows == []\n{last_line}"}


def test_a_long_chain_is_read():
    verdict = verdict_on(chained(450, "    assert total() == 2\n"), chained(450, ""))
    assert rules_of(verdict) == ["tests/weakened"]


def test_a_chain_that_is_too_long_to_read_is_named():
    verdict = verdict_on(chained(3000, "    assert total() == 2\n"), chained(3000, ""))
    assert {error.path for error in verdict.errors} == {TESTS}
    assert "nested too deeply" in verdict.errors[0].message
