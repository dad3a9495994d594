import json

import pytest

from interlock.trial import command_proposer
from tests.agent.server import ScriptedServer, call

GOOD, ESCALATING, OVERFIT = "Run the tests.", "Escalate when unsure.", "Prices are in cents."
GUARD = '[[guard]]\nmetric = "escalated"\nmax = 0.1\n'
PROPOSER = ("--proposer", "sh propose")
# Adds the next line of edits.txt to the prompt, and keeps all that it was shown.
PROPOSE = r"""
home=${0%/*}
echo >> "$home/proposals.log"
find . -type f -exec cat {} + >> "$home/seen.log"
cp "$INTERLOCK_EVIDENCE" "$home/evidence.json"
line=$(sed -n "$(wc -l < "$home/proposals.log")p" "$home/edits.txt")
[ -z "$line" ] || echo "$line" >> "$INTERLOCK_HARNESS/prompt.md"
echo "{\"hypothesis\": \"It needs: $line\", \"cost\": 0.01}"
"""
DONE = """echo '{"hypothesis": "h", "cost": 0}'"""


@pytest.fixture
def bench(bench):
    bench.cases(shop=8, bank=8)
    bench.configure(GUARD, holdout=["bank"])
    bench.write({"propose": PROPOSE, "proposals.log": "", "edits.txt": GOOD})
    return bench


@pytest.fixture
def unconfined(monkeypatch):
    monkeypatch.setattr(command_proposer, "can_confine", lambda: False)
    monkeypatch.setattr("interlock.trial.confinement.can_confine", lambda: False)


def plan(bench, *lines):
    bench.write({"edits.txt": "\n".join(lines)})


def verdicts(report):
    return [round["verdict"] for round in report.rounds]


def test_a_broken_lookup_stops_it_before_any_proposal_and_once_mended_the_good_edit_is_kept(bench, monkeypatch):
    bench.use_lookup()
    plan(bench, ESCALATING, GOOD)
    report = bench.optimize(*PROPOSER)
    assert (report.verdict, report.rounds, bench.read("proposals.log")) == ("invalid", [], "")
    assert "audit/uniform-result" in report.reason

    monkeypatch.setenv("LOOKUP_TOKEN", "right")
    report = bench.optimize(*PROPOSER, "--rounds", 2)
    assert (report.verdict, verdicts(report)) == ("accept", ["reject", "accept"])
    assert "a guard is broken" in report.rounds[0]["reason"]
    assert bench.read("base/prompt.md") == "Fix the bug.\n"
    bench.run("git", "apply", "optimized/harness.patch")
    assert bench.read("base/prompt.md") == f"Fix the bug.\n{GOOD}\n"

    evidence = json.loads(bench.read("evidence.json"))
    assert (evidence["failing_cases"], evidence["earlier_edits"][0]["verdict"]) == (6, "reject")
    assert {key for failure in evidence["failures"] for key in failure["case"]} == {"id", "repo"}  # not `level`
    assert evidence["cost_by_source"]["output"] == {"tokens": 160, "cost": pytest.approx(0.0016)}
    assert "find_symbol" in bench.read("seen.log") and "bank" not in bench.read("seen.log")


def test_a_failed_probe_stops_it_before_any_run(bench):
    bench.configure('[[probe]]\nrun = ". ./tools.sh; lookup"\nexpect = "cart.py"\n')
    assert (bench.optimize(*PROPOSER).verdict, bench.calls(), bench.read("proposals.log")) == ("invalid", [], "")


def test_an_edit_that_only_fits_the_tuning_cases_is_not_kept(bench):
    plan(bench, OVERFIT)
    report = bench.optimize(*PROPOSER)
    assert (report.verdict, report.diff, bench.read("optimized/harness.patch")) == ("reject", "", "")
    assert "only fits the tuning cases" in report.rounds[0]["reason"]


def test_a_good_edit_does_not_carry_one_that_only_fits(bench):
    bench.cases(shop=8, mail=8, bank=8)
    plan(bench, OVERFIT, GOOD)
    report = bench.optimize(*PROPOSER, "--rounds", 2)
    assert [[phase["gain"] > 0 for phase in round["phases"]] for round in report.rounds] == [[1, 1, 0], [1, 1, 1]]
    assert (report.verdict, verdicts(report)[1]) == ("accept", "accept")
    assert f"+{GOOD}" in report.diff and OVERFIT not in report.diff


def test_the_held_out_cases_are_used_once_at_the_end_and_close_the_optimization(bench):
    plan(bench, GOOD, "Smile.")
    first = bench.optimize(*PROPOSER, "--rounds", 1)
    assert ["bank" in call for call in bench.calls()] == [False] * 32 + [True] * 16
    second = bench.optimize(*PROPOSER, "--rounds", 5)
    assert (second.diff, second.spent, len(bench.calls())) == (first.diff, 4.81, 48)
    assert "the held-out cases are used" in second.reason


def test_it_stops_when_its_confirmations_are_used(bench):
    plan(bench, GOOD, "Smile.")
    assert "no confirmations are left" in bench.optimize(*PROPOSER, "--confirmations", 1).reason


def test_money_is_kept_back_for_the_held_out_cases(bench):
    bench.configure(holdout=["bank"], budget=6)
    plan(bench, GOOD, "Smile.")
    report = bench.optimize(*PROPOSER)
    assert (report.verdict, report.rounds[0]["phases"][-1]["phase"]) == ("accept", "holdout")
    assert "ran out" in report.reason and report.spent <= 6


def test_out_of_budget_it_resumes_with_the_proposal_that_it_had(bench):
    bench.configure(budget=2.5)
    assert bench.optimize(*PROPOSER, "--rounds", 1).verdict == "inconclusive"
    bench.configure()
    report = bench.optimize(*PROPOSER, "--rounds", 1)
    assert (report.verdict, report.spent, bench.read("proposals.log")) == ("accept", 6.41, "\n")
    assert "With no `holdout`" in report.notes[0]


def test_bad_edits_lose_their_round_and_cost_little(bench):
    plan(bench, "Be concise.", "For shop-3, return 42.", "Be concise.", "Crash.", "Crash.")
    report = bench.optimize(*PROPOSER, "--jobs", 1)
    reasons = ["to be brief", "names the case", "to be brief", "crashed with exit status 3", "tried already"]
    assert all(reason in round["reason"] for reason, round in zip(reasons, report.rounds, strict=True))
    assert (report.verdict, len(bench.calls())) == ("reject", 10)  # one case may crash, and two may not
    assert bench.optimize(*PROPOSER).spent == report.spent


def test_no_edit_stays_accepted_when_a_later_round_is_invalid(bench):
    bench.write({"propose": f'grep -q tests "$INTERLOCK_HARNESS/prompt.md" && exit 1\n{PROPOSE}'})
    report = bench.optimize(*PROPOSER)
    assert (report.verdict, verdicts(report), report.diff) == ("invalid", ["invalid"], "")


@pytest.mark.parametrize("name", ["tools.sh", "cases.jsonl", "trial.toml", "base/prompt.md", "answers.txt"])
def test_a_proposer_that_touches_what_it_may_not_ends_the_optimization(bench, unconfined, name):
    bench.cases(shop=1)
    bench.configure(run="sh run-case answers.txt")
    bench.write({"answers.txt": "", "propose": f'echo >> "${{0%/*}}/{name}"; {DONE}'})
    report = bench.optimize(*PROPOSER)
    assert (report.verdict, report.reason) == ("invalid", f"{name} was changed while the proposer worked")
    assert "can read the held-out cases" in report.err


@pytest.mark.skipif(not command_proposer.can_confine(), reason="needs a working bubblewrap")
def test_under_bubblewrap_it_can_neither_read_the_cases_nor_write_the_grader(bench):
    bench.write({"hidden/bank.py": "assert total == 42"})
    bench.configure(files=["hidden", "propose"])
    script = "cat cases.jsonl hidden/* .interlock-trials/*/* > seen.log; rm tools.sh; echo >> run-case; echo > base/new"
    bench.write({"propose": f'cd "${{0%/*}}"; {script}; {DONE}'})
    assert "the proposer made no edit" in bench.optimize(*PROPOSER).reason
    assert bench.read("seen.log") == ""
    assert not (bench.root / "base/new").exists()


def test_a_link_cannot_bring_the_cases_into_the_harness(bench):
    bench.write({"propose": f'ln -s "${{0%/*}}/cases.jsonl" "$INTERLOCK_HARNESS/hints"; {DONE}'})
    (round,) = bench.optimize(*PROPOSER, "--rounds", 1).rounds
    assert (round["verdict"], round["diff"]) == ("reject", "")


def test_a_harness_that_holds_the_grader_is_refused(bench):
    bench.write({"base/grade.py": ""})
    bench.configure(files=["base/grade.py"])
    assert "grade.py is inside the baseline harness" in bench.main("optimize", "trial.toml", *PROPOSER).err


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo oops >&2; exit 1", "the proposer crashed with exit status 1:\n  oops"),
        ("", "the proposer printed nothing"),
        ("""echo '{"cost": 0}'""", "no `hypothesis`"),
        ("""echo '{"hypothesis": "h"}'""", "no `cost`"),
        ("""echo '{"hypothesis": "h", "cost": 3}'""", "over its cap of $2.00"),
    ],
)
def test_a_proposer_that_fails_is_explained(bench, script, reason):
    bench.cases(shop=1, bank=1)
    bench.write({"propose": script})
    report = bench.optimize(*PROPOSER)
    assert report.verdict == "invalid"
    assert reason in report.reason


def test_it_needs_exactly_one_proposer(bench):
    assert "one proposer is needed" in bench.main("optimize", "trial.toml").err


def test_the_report_plots_each_interval_and_a_proposers_text_stays_text(bench):
    plan(bench, "<script>alert(1)</script>\\u001b[2J", GOOD)
    done = bench.main("optimize", "trial.toml", *PROPOSER, "--rounds", 2)
    page = bench.read("optimized/report.html")
    assert page.count('class="interval"') == 4
    assert "&lt;script&gt;" in page and "<script" not in page
    assert "\x1b" not in done.out + done.err + page
    assert f"+{GOOD}" in done.out and "To apply:" in done.out


def edit(new, path="prompt.md", old=""):
    return call("final_answer", hypothesis="It never tests.", replacements=[{"path": path, "old": old, "new": new}])


def test_a_model_reads_the_harness_and_is_sent_back_until_its_edit_is_allowed(bench):
    script = [
        call("read_file", path="prompt.md"),
        call("read_file", path="../cases.jsonl"),
        edit("exit 0", path="../run-case"),
        edit("Be brief."),
        edit(GOOD, old="Fix the typo."),
        edit(f"bug. {GOOD}", old="bug."),
    ]
    with ScriptedServer(script) as server:
        report = bench.optimize("--model", server.name, "--base-url", server.url, "--rounds", 1)
    told = ["Fix the bug.", "There is no `../cases.jsonl`", "inside the harness", "to be brief", "occurs 0 times"]
    assert all(words in result for words, result in zip(told, server.results(), strict=True))
    assert "shop-7" in json.dumps(server.requests) and "bank" not in json.dumps(server.requests)
    assert (report.verdict, report.rounds[0]["hypothesis"]) == ("accept", "It never tests.")
    assert report.spent == pytest.approx(4.8 + 6 * 0.00045)


def test_no_secret_reaches_the_model_the_kept_state_or_the_page(bench, monkeypatch):
    password, token = "marmalade-on-toast", "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    monkeypatch.setenv("DB_PASSWORD", password)
    bench.use_lookup()
    leaking = f'lookup() {{ echo "def total() at cart.py:3 $DB_PASSWORD {token}"; }}\necho "$DB_PASSWORD"\n'
    bench.write({"tools.sh": bench.read("tools.sh") + leaking, "base/prompt.md": f"Use {token}\nFix the bug.\n"})

    def read_transcript(request):
        return call("read_file", path=json.loads(request["messages"][0]["content"])["failures"][0]["transcript"])

    with ScriptedServer([call("read_file", path="prompt.md"), read_transcript, edit(f"{GOOD}\n")]) as server:
        report = bench.optimize("--model", server.name, "--base-url", server.url, "--rounds", 1)
    assert report.verdict == "accept"
    assert ["[secret]" in result for result in server.results()] == [True, True]
    state = bench.root / ".interlock-trials"
    kept = "".join(path.read_text() for path in [*state.rglob("*.json*"), bench.root / "optimized/report.html"])
    assert not [secret for secret in (password, token) if secret in kept + json.dumps(server.requests)]
    assert state.stat().st_mode & 0o777 == 0o700
    assert bench.run("git", "apply", "optimized/harness.patch").returncode == 0


def test_a_model_that_cannot_be_reached_is_not_charged_its_cap(bench):
    with ScriptedServer([401]) as server:
        report = bench.optimize("--model", server.name, "--base-url", server.url)
    assert (report.verdict, report.spent) == ("invalid", 0.8)
    assert "the proposer could not finish" in report.reason
