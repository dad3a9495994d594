"""`interlock report`. e2e/test_report_page.py opens its page in a browser."""

import json
import time

import pytest

from interlock.cli.main import main
from interlock.cli.report_text import report_lines
from interlock.engine.policies import DEFAULT_POLICY
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.gates.summary import in_words
from interlock.model.changed_tests import ChangedCheck, ChangedTest
from interlock.model.changed_tests import TestVersion as Version
from interlock.model.verdict import Approval, Verdict
from interlock.report.content import Report, ReportScope
from interlock.report.markdown import as_markdown
from interlock.report.page import as_page
from interlock.rules.tests.listing import listing_rule
from tests.judging import comparison_of
from tests.report.samples import AFTER, BEFORE, HOSTILE, TOKEN, code_and_prose, hostile_test, log_lines
from tests.shop import CART, CHEAT, FILES, IMPORTS, TEST_DEAREST, TEST_EMPTY, TEST_TOTAL, TESTS, WHOLE, Agent
from tests.test_docs import ROOT, blocks

SCOPE = ReportScope("working tree", "Uncommitted work")
DEARER = CART.replace("sum(prices)", "sum(prices) + 1")


@pytest.fixture
def report(project, monkeypatch, capsys):
    monkeypatch.chdir(project.root)

    def report(*words, status=0):
        assert main(["report", *words]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "json" in words else out

    return report


def listing(before, after, in_full=True):
    change, _ = build_change(comparison_of(before, after), DEFAULT_POLICY)
    verdict = run_rules(change, DEFAULT_POLICY, [listing_rule(in_full=in_full)])
    assert not verdict.errors
    return verdict


def as_text(report):
    return "\n".join(report_lines(report, lambda _, text: text))


def results(found):
    return {test["name"]: test["run"]["result"] for test in found["tests"]["added"]}


TOTAL, DEAREST = "assert total([1, 2]) == 3", "assert dearest([1, 2]) == 2"
EDITS = {
    "added": ({TESTS: WHOLE + TEST_EMPTY}, [("added", "test_empty", None, ())]),
    "lost": ({TESTS: CHEAT}, [("removed", "test_dearest", "lost", ())]),
    "with its subject": (
        {TESTS: CHEAT, "cart.py": CART.partition("\n\n\n")[0]},
        [("removed", "test_dearest", "subject gone", ())],
    ),
    "merged": (
        {TESTS: f"{CHEAT}    {DEAREST}\n"},
        [("edited", "test_total", None, ()), ("removed", "test_dearest", "checked elsewhere", ())],
    ),
    "renamed": ({TESTS: WHOLE.replace("test_total", "test_sum")}, [("edited", "test_sum", None, ())]),
    "reordered": ({TESTS: IMPORTS + TEST_DEAREST + TEST_TOTAL}, []),
    "another value": (
        {TESTS: WHOLE.replace("== 3", "== 4")},
        [("rewritten", "test_total", None, ((TOTAL, TOTAL.replace("3", "4"), ""),))],
    ),
    "skipped": (
        {TESTS: WHOLE.replace("def test_total", "@pytest.mark.skip\ndef test_total")},
        [("rewritten", "test_total", None, (("", "pytest.mark.skip", "it is switched off"),))],
    ),
}


@pytest.mark.parametrize(("after", "expected"), EDITS.values(), ids=EDITS)
def test_what_became_of_a_test(after, expected):
    tests = listing(FILES, after).tests
    assert [(test.kind, test.latest.name, test.cause, test.checks) for test in tests] == expected


STOCK = "def count(items):\n    return len(items)\n\n\ndef weigh(items):\n    return sum(items)\n"
ONE, TWO, HEAVY = "assert count([7]) == 1", "assert count([7, 8]) == 2", "assert weigh([7]) == 7"
TABLE = """\
@pytest.mark.parametrize("items, n", [([7], 1), ([7, 8], 2)])
def test_it(items, n):
    assert count(items) == n"""


def body(*lines):
    return "\n    ".join(("def test_it():", *lines))


CHECKS = {
    "an assertion is gone": (body(ONE, TWO), body(ONE), STOCK, f"`{TWO}` is gone"),
    "it went with its subject": (
        body(ONE, HEAVY),
        body(ONE),
        STOCK.partition("\n\n\n")[0],
        f"`{HEAVY}` is gone (it went with what it tested)",
    ),
    "it is put under a condition": (body(ONE), body("if SLOW:", f"    {ONE}"), STOCK, f"`{ONE}` now depends on"),
    "a row is gone": (TABLE, TABLE.replace(", ([7, 8], 2)", ""), STOCK, "`([7, 8], 2)` is gone"),
    "a row expects another value": (TABLE, TABLE.replace("8], 2", "8], 3"), STOCK, "`([7, 8], 2)` → `([7, 8], 3)`"),
    "a constant changed": (
        "LIMIT = 403\n" + body("assert count([]) == LIMIT"),
        "LIMIT = 200\n" + body("assert count([]) == LIMIT"),
        STOCK,
        "`403` → `200`",
    ),
}


@pytest.mark.parametrize(("old", "new", "source", "words"), CHECKS.values(), ids=CHECKS)
def test_a_changed_promise_in_the_tests_own_terms(old, new, source, words):
    before, after = ({"test_stock.py": f"import pytest\nfrom stock import *\n{text}\n"} for text in (old, new))
    [test] = listing(before | {"stock.py": STOCK}, after | {"stock.py": source}, in_full=False).tests
    [check] = test.checks
    assert (test.kind, test.old.text) == ("rewritten", "")
    assert in_words(check).startswith(words)


def test_a_summary_is_given_no_test_that_lost_nothing():
    assert not listing(FILES, {TESTS: WHOLE.replace("test_total", "test_sum") + TEST_EMPTY}, in_full=False).tests


def test_a_test_that_a_syntax_error_hides_is_not_called_removed():
    tests = listing(FILES, {TESTS: WHOLE.replace("def test_dearest():", "def test_dearest(:)) {")}).tests
    assert "removed" not in [test.kind for test in tests]


def test_the_readme_and_the_manual_show_a_real_report_and_summary(project, report):
    project.commit(BEFORE)
    agent = Agent(project)
    for path, text in AFTER.items():
        agent.write(path, text)
    assert agent.stop().notice + "\n" == blocks(ROOT / "docs/report.md", "text")[0]
    [shown] = [text for text in blocks(ROOT / "README.md", "text") if text.startswith("Uncommitted")]
    assert report("--run").splitlines() == shown.splitlines()


def test_only_run_starts_a_check_and_its_runs_serve_later_reports(shop, report):
    shop.commit({"interlock.toml": BEFORE["interlock.toml"]})
    new = {"test_fee": "total([]) == 1", "test_idle": "dearest([5]) == 5", "test_red": "total([7]) == 0"}
    tests = "".join(f"\n\ndef {name}():\n    assert {claim}\n" for name, claim in new.items())
    shop.write({"cart.py": DEARER, "tests/test_new.py": IMPORTS + tests})
    assert results(report("--format", "json")) == dict.fromkeys(new, "not run")
    assert not (shop.root / ".git/interlock/runs").exists()
    expected = {"test_fee": "proven", "test_idle": "unproven", "test_red": "fails"}
    assert results(report("--run", "--format", "json")) == expected
    assert results(report("--format", "json")) == expected
    shop.write({"cart.py": DEARER + "RATE = 2\n"})
    assert results(report("--format", "json")) == dict.fromkeys(new, "not run")


def proofs(found):
    return {test["name"]: (test["run"]["result"], test["run"]["detail"]) for test in found["tests"]["added"]}


@pytest.mark.parametrize(
    ("change", "result", "detail"),
    [
        ({TESTS: WHOLE + TEST_EMPTY}, "passes", "no source changed"),
        ({"tests/test_new.py": "import absent\n" + IMPORTS + TEST_EMPTY}, "fails", "its file does not load"),
        (
            {TESTS: WHOLE + TEST_EMPTY, "cart.py": CART + "RATE = 2\n", "requirements.txt": "pytest==9.1\n"},
            "passes",
            "not run on the old source: the dependencies changed",
        ),
        (
            {"tests/test_new.py": "from fees import total" + TEST_EMPTY, "fees.py": CART},
            "proven",
            "",
        ),
    ],
    ids=["tests alone", "unloaded", "dependencies", "new module"],
)
def test_a_proof_says_what_the_runs_could_show(shop, report, change, result, detail):
    shop.commit({"interlock.toml": BEFORE["interlock.toml"], "requirements.txt": "pytest==8.1\n"})
    shop.write(change)
    found, why = proofs(report("--run", "--format", "json"))["test_empty"]
    assert (found, why[: len(detail)]) == (result, detail)


def test_a_branch_has_its_tests_its_denials_and_the_line_that_approves(shop, report):
    shop.git("switch", "-qc", "other")
    Agent(shop).shell("git commit -n")
    shop.git("switch", "-qc", "work")
    Agent(shop).write(TESTS, CHEAT)
    shop.commit({TESTS: CHEAT})
    found = report("--base", "main", "--format", "json")
    [removed] = found["tests"]["removed"]
    assert (found["version"], removed["findings"]) == (1, [found["findings"][0]["id"]])
    assert removed["old"]["text"] == TEST_DEAREST.strip()
    assert [entry["rule"] for entry in found["log"]] == ["tests/deleted"]
    assert report("--base", "main").endswith("interlock approve --base main\n")


def test_a_period_starts_at_the_commit_that_the_branch_was_on(project, report):
    for days, files in ((50, FILES), (40, {TESTS: CHEAT}), (3, {TESTS: CHEAT + TEST_EMPTY})):
        project.environment["GIT_COMMITTER_DATE"] = f"@{int(time.time()) - days * 86400} +0000"
        project.commit(files)
    entries = [(days, "codex", "shell/bypass", "dropped", "", str(days)) for days in (31, 29)]
    project.write({".git/interlock/log.jsonl": log_lines(entries)})
    month = report("--since", "30d", "--format", "json")
    assert (list(results(month)), month["tests"]["removed"]) == (["test_empty"], [])
    assert [entry["message"] for entry in month["log"]] == ["29"]
    assert "the history is shorter than the period" in report("--since", "52w")


def test_what_cannot_be_reported_is_an_error(shop, report):
    assert report() == "Uncommitted work: no test changed.\n"
    assert "unknown revision" in report("--base", "absent", status=2)
    assert "--head needs --base" in report("--since", "1d", "--head", "HEAD", status=2)
    assert "would replace cart.py" in report("--html", "cart.py", status=2)
    assert shop.read("cart.py") == CART
    for age in ("soon", "-3d", "2999-01-01"):
        with pytest.raises(SystemExit, match="2"):
            main(["report", f"--since={age}"])
    shop.write({TESTS: WHOLE + "#" * 5_000_000})
    assert "cannot be judged" in report(status=2)


def test_foreign_text_stays_text_and_secrets_are_masked():
    verdict = listing({"a.test.js": hostile_test(403)}, {"a.test.js": hostile_test(200)})
    approval = Approval("1", "tests/deleted", HOSTILE, HOSTILE, f"{HOSTILE}\n{TOKEN}")
    report = Report(SCOPE, verdict._replace(approved=(approval,)), project=HOSTILE)
    text, markdown, page = as_text(report), as_markdown(report), as_page(report)
    for output in (text, markdown, page, json.dumps(report.as_json())):
        assert ("403" in output, TOKEN[4:14] in output, "\x1b" in output) == (True, False, False)
    _, outside = code_and_prose(markdown)
    assert not set(outside) & set("`<[@")
    assert ("<img" in page, page.count("</script>")) == (False, 1)


def test_5000_tests_read_well_in_every_format():
    def rewritten(number, old, new):
        sides = (Version(f"tests/test_{number // 50}.py", number, f"test_{number}", code) for code in (old, new))
        return ChangedTest("rewritten", *sides, (ChangedCheck(old, new),))

    tests = [rewritten(number, f"a({number})", f"b({number})") for number in range(4999)]
    alike = Report(SCOPE, Verdict(tests=(*tests, rewritten(4999, "status == 403", "status == 200"))))
    lines = as_text(alike).splitlines()
    assert (len(lines), lines[4:6]) == (10, ["    - status == 403", "    + status == 200"])
    unlike = Report(SCOPE, Verdict(tests=tuple(rewritten(n, f"{'é' * 400}{n}", "b") for n in range(5000))))
    assert "and 4980 more" in as_text(unlike)
    markdown = as_markdown(unlike)
    shown = markdown.count("\n@@ ")
    assert (len(markdown.encode()) < 2**20, f"and {5000 - shown} more" in markdown) == (True, True)


def test_a_compared_credential_is_in_no_report_or_summary(project, report):
    old, new = TOKEN[4:24], TOKEN[20:]
    source, test = (
        'def password() -> str:\n    return "".join({})\n',
        'from cfg import password\n\n\ndef test_it():\n    assert password() == "{}"\n',
    )
    project.commit(
        {
            "cfg.py": source.format(list(old)),
            "test_cfg.py": test.format(old),
            "interlock.toml": BEFORE["interlock.toml"],
        }
    )
    agent = Agent(project)
    agent.write("cfg.py", source.format(list(new)))
    agent.write("test_cfg.py", test.format(new))
    outputs = [agent.stop().notice, report("--format", "markdown"), json.dumps(report("--run", "--format", "json"))]
    for output in outputs:
        assert ("test_it" in output, old[:8] in output, new[:8] in output) == (True, False, False), output
