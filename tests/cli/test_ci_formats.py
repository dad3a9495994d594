"""`check --base` as CI uses it: whose policy holds, and the SARIF and GitHub formats. e2e/test_ci.py has the schema."""

import json
import re

import pytest

import interlock
from interlock.cli.ci_formats import github_annotations, sarif
from interlock.cli.main import main
from interlock.cli.verdict_text import print_verdict
from interlock.model.verdict import Approval, Failure, Finding, Skipped, Verdict
from interlock.report.content import Report, ReportScope
from interlock.report.markdown import as_markdown
from tests.report.samples import code_and_prose
from tests.shop import CART, CHEAT, TESTS, WHOLE, rules_of

HOSTILE = "a`|<img src=x>[b](c) @d %0A,e::\x1b[2J\r\n::stop-commands::f\nPassed."
EVERYTHING = Verdict(
    (Finding("12345678", "custom/x", "warn", HOSTILE, 1, 1, *[HOSTILE] * 3),),
    (Approval("87654321", *[HOSTILE] * 4),),
    (Skipped(HOSTILE, HOSTILE),),
    (Failure(HOSTILE, HOSTILE),),
)
PROTECT = {"interlock.toml": "protect = ['cart.py']\n"}


def github_summary(verdict):
    return as_markdown(Report(ReportScope("branch", HOSTILE), verdict))


def results(project, *arguments):
    return json.loads(project.interlock("check", "--format", "sarif", *arguments).stdout)["runs"][0]["results"]


def test_a_sarif_fingerprint_survives_a_shift_and_a_commit(shop):
    shop.write({TESTS: CHEAT})
    [first] = results(shop)
    shop.commit({TESTS: "# moved down\n\n" + WHOLE})
    shop.commit({TESTS: CHEAT})
    [second] = results(shop, "--base", "HEAD^", "--head", "HEAD")
    assert (first["ruleId"], first["level"]) == ("tests/deleted", "error")
    assert first["partialFingerprints"] == second["partialFingerprints"]
    assert first["locations"] != second["locations"]


def test_sarif_holds_no_link_and_tells_a_failure_from_a_pass():
    [run] = sarif(EVERYTHING)["runs"]
    [result] = run["results"]
    assert re.fullmatch(r"[\w.%/-]+", result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
    assert r"\[b\](c)" in result["message"]["text"]
    assert not run["invocations"][0]["executionSuccessful"]
    assert sarif(Verdict())["runs"][0]["invocations"][0]["executionSuccessful"]


def test_github_gets_annotations_and_a_summary_that_lists_approvals(shop, tmp_path):
    shop.write({TESTS: CHEAT})
    [finding] = interlock.check(shop.root).findings
    summary = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    done = shop.interlock("check", "--format", "github", env=summary)
    assert done.returncode == 1
    assert done.stdout.startswith(f"::error file={TESTS},line=8,col=1,title=tests/deleted [{finding.id}]::")
    fields = {"rule": finding.rule, "path": TESTS, "finding": finding.message, "reason": "Nobody needs it."}
    approval = "version = 1\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
    shop.commit({f".interlock/approved/{finding.id}.toml": approval})
    assert shop.interlock("check", "--base", "HEAD^", "--format", "github", env=summary).returncode == 0
    assert "`Nobody needs it.`" in (tmp_path / "summary.md").read_text().partition("### Approved")[2]
    assert "`test_dearest`" in (tmp_path / "summary.md").read_text().partition("### Tests removed")[2]


def test_an_annotation_is_one_line_with_its_own_properties():
    *commands, _ = "\n".join(github_annotations(EVERYTHING)).splitlines()
    assert len(commands) == 4
    for command in commands:
        assert re.fullmatch(r"::\w+ (file=[^,:]*,line=1,col=1,)?title=[^,:]*::.*%250A.*", command)
        assert command.isprintable()


def test_in_the_summary_foreign_text_stays_in_its_code_span():
    _, outside = code_and_prose(github_summary(EVERYTHING))
    assert not set(outside) & set("`<[@%\x1b")


@pytest.mark.parametrize("code", ["a < 5 || b", "`a` and ``b``", r"grep 'a\|b' \\| c", "```", "a\\"])
def test_in_the_summary_quoted_code_is_as_it_was_written(code):
    finding = Finding("12345678", "custom/x", "block", "a.py", 1, 1, code, "", "")
    report = Report(ReportScope("branch", code, approve=f"approve {code}"), Verdict((finding,)))
    spans, _ = code_and_prose(as_markdown(report))
    assert spans == [code, "block", "custom/x", "a.py:1", code, "12345678", f"approve {code}"]


@pytest.mark.parametrize(
    "part",
    ["rules.tests.listing._version", "engine.proofs.with_proofs", "git.history.commit_time", "session.log.Log._events"],
)
def test_a_failure_of_the_report_is_a_note_beside_the_findings(shop, monkeypatch, tmp_path, capsys, part):
    shop.write({TESTS: CHEAT})
    monkeypatch.chdir(shop.root)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    monkeypatch.setattr(f"interlock.{part}", lambda *_: 1 / 0)
    assert main(["check", "--format", "github"]) == 1
    assert capsys.readouterr().out.count("::error") == 1
    summary = (tmp_path / "summary.md").read_text()
    assert all(words in summary for words in ("`tests/deleted`", "This report is incomplete", "ZeroDivisionError"))
    assert "no test changed" not in summary


def test_a_summary_that_cannot_be_written_changes_no_verdict(shop, tmp_path):
    done = shop.interlock("check", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(tmp_path)})
    assert (done.returncode, "The job summary could not be written" in done.stdout) == (0, True)


def test_the_summary_fits_githubs_limit_and_says_what_it_left_out():
    summary = github_summary(Verdict(*(part * 3000 for part in EVERYTHING)))
    assert len(summary.encode()) < 2**20
    assert summary.count("more, which `interlock report --format json` lists.") == 4


def test_in_a_terminal_foreign_text_starts_no_line(capsys):
    print_verdict(EVERYTHING)
    printed = "".join(capsys.readouterr())
    assert not re.search(r"(?m)^(Passed|::)|[\x1b\r]", printed)


def test_an_error_is_no_way_to_a_workflow_command(shop):
    done = shop.interlock("check", "--base", "x ##[error]y\n::stop-commands::z", "--format", "github")
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (2, "", 2)


def test_a_shallow_clone_is_told_a_command_that_mends_it(shop):
    shop.git("checkout", "-qb", "topic")
    shop.commit({TESTS: CHEAT})
    shop.git("clone", "-q", "--depth=1", f"file://{shop.root}", "../shallow")
    clone = type(shop)(shop.root.parent / "shallow", shop.environment)
    [error] = clone.check("--base", "origin/main")["errors"]
    assert clone.run("sh", "-c", error["hint"].partition("Run: ")[2]).returncode == 0
    assert rules_of(interlock.check(clone.root, base="origin/main")) == ["tests/deleted"]


def test_a_branch_cannot_switch_off_the_rule_that_it_breaks(shop):
    shop.commit({TESTS: CHEAT, "interlock.toml": "[rules]\n'tests/deleted' = 'off'\n"})
    assert rules_of(interlock.check(shop.root, base="HEAD^", head="HEAD")) == ["policy/loosened", "tests/deleted"]


def test_the_bases_policy_holds_as_it_is_today(shop):
    shop.git("branch", "topic")
    shop.commit(PROTECT)
    shop.git("checkout", "-q", "topic")
    shop.commit({"cart.py": CART + "ZERO = 0\n"})
    assert rules_of(interlock.check(shop.root, base="main")) == ["policy/protected"]
    shop.commit({"interlock.toml": "protect = ['notes.txt']\n", "notes.txt": "x"})
    verdict = interlock.check(shop.root, base="main", head="HEAD")
    assert [finding.path for finding in verdict.findings] == ["cart.py", "notes.txt"]
