import json

import pytest

from interlock.runner.process import run_command
from interlock.trial.result import read_result
from tests.trial.conftest import LOOK_UP

PROBE = '[[probe]]\nrun = ". ./tools.sh; lookup"\nexpect = "cart.py"\n'


def test_five_keys_are_enough_to_accept_a_better_harness(bench):
    report = bench.trial()
    assert (report.verdict, report.gain, report.noise_band) == ("accept", 0.75, 0)
    assert 0 < report.interval[0] < 0.75 < report.interval[1] <= 1
    assert report.baseline == {"pass_rate": 0.25, "pass_k": 0.25, "cost_per_run": 0.1, "cost_per_success": 0.4}
    assert [phase["phase"] for phase in report.phases] == ["screen", "confirm"]
    assert report.spent == 3.2
    assert "pass the budget by about $0.10" in report.notes[0]
    assert report.err.index("smallest detectable gain") < report.err.index("screening")


def test_a_confirmation_reuses_no_screening_run_and_pairs_run_side_by_side(bench):
    bench.trial("--jobs", 1)
    arms, seeds, cases = zip(*(call.split(" ", 2) for call in bench.calls()), strict=True)
    assert len(set(seeds)) == len(seeds) == 32
    assert cases[::2] == cases[1::2]
    assert set(zip(arms[::2], arms[1::2], strict=True)) == {("base", "new"), ("new", "base")}


def test_a_finished_trial_is_repeated_from_the_journal_for_nothing(bench):
    first, second = bench.trial(), bench.trial()
    assert vars(first) | {"err": ""} == vars(second) | {"err": ""}
    assert len(bench.calls()) == 32


def test_a_log_that_the_command_names_does_not_retire_its_results(bench):
    bench.cases(shop=2)
    bench.configure(run="sh run-case | tee -a results.jsonl")
    first, second = bench.trial(), bench.trial()
    assert (first.verdict, second.verdict, len(bench.calls())) == ("inconclusive", "inconclusive", 4)


def test_another_candidate_shares_only_the_baselines_screening_and_has_its_own_budget(bench):
    bench.trial()
    bench.candidate("Run the tests, please.")
    assert bench.trial().spent == 2.4


@pytest.mark.parametrize("name", ["run-case", "tools.sh", "cases.jsonl", "data/symbols.txt", "base/prompt.md"])
def test_results_do_not_outlive_what_they_depend_on(bench, name):
    bench.cases(shop=3)
    bench.write({"data/symbols.txt": "total"})
    bench.configure(files=["data"])
    bench.candidate("Nothing.")
    bench.trial()
    bench.write({name: bench.read(name).replace("hard", "harder") + "\n", "calls.log": ""})
    bench.trial()
    assert sum(call.startswith("base") for call in bench.calls()) == 3


def test_a_harness_is_compared_with_itself_by_running_both_arms(bench):
    report = bench.report("trial", "trial.toml", "--candidate", "base")
    assert (report.verdict, report.runs["passed"]) == ("inconclusive", 4)
    assert "same content" in report.notes[0]


def test_a_run_cannot_change_the_harness_of_the_next(bench):
    bench.twist('echo "Run the tests." >> "$INTERLOCK_HARNESS/prompt.md"')
    assert bench.trial().baseline["pass_rate"] == 0.25
    assert bench.read("base/prompt.md") == "Fix the bug.\n"


def test_held_out_cases_come_last_and_their_reuse_is_pointed_out(bench):
    bench.cases(shop=8, bank=8)
    bench.configure(holdout=["bank"])
    bench.candidate("Prices are in cents.")
    assert bench.trial().verdict == "reject"
    assert ["bank" in call for call in bench.calls()] == [False] * 32 + [True] * 16
    bench.candidate("Run the tests.")
    report = bench.trial()
    assert report.verdict == "accept"
    assert "used by 1 earlier trial" in report.notes[0]


def test_one_repository_is_no_evidence_about_repositories(bench):
    bench.configure(unit="repo")
    report = bench.trial()
    assert (report.verdict, report.detectable_gain, report.phases[0]["cost_interval"]) == ("inconclusive", None, None)
    assert "too few repos" in report.err


def test_a_broken_guard_rejects_a_higher_score(bench):
    bench.configure('[[guard]]\nmetric = "escalated"\nmax_rise = 0.1\n')
    bench.candidate("Escalate when unsure.")
    report = bench.trial()
    assert (report.verdict, report.gain, report.phases[0]["guards"][0]["state"]) == ("reject", 0.75, "broken")


def test_a_guard_on_a_metric_that_is_not_printed_is_invalid(bench):
    bench.configure('[[guard]]\nmetric = "latency"\nmax = 1\n')
    assert "did not give `latency`" in bench.trial().reason
    assert len(bench.calls()) == 1


def test_a_failed_probe_stops_the_trial_before_it_spends(bench, monkeypatch):
    bench.configure(PROBE)
    report = bench.trial()
    assert (report.verdict, report.spent, bench.calls()) == ("invalid", 0, [])
    assert "did not print `cart.py`:\n  not found" in report.reason
    assert "The fix belongs in the tool" in report.err
    monkeypatch.setenv("LOOKUP_TOKEN", "right")
    assert bench.trial().verdict == "accept"


def test_runs_are_thrown_away_if_a_probe_fails_after_them(bench):
    bench.write({"probe": "test ! -s calls.log"})
    bench.configure('[[probe]]\nrun = "sh probe"\n')
    assert "exited with status 1" in bench.trial().reason
    bench.write({"calls.log": ""})
    bench.trial()
    assert len(bench.calls()) == 16


def test_a_lying_tool_is_invalid_and_its_runs_are_thrown_away_though_no_file_changes(bench, monkeypatch):
    bench.use_lookup()
    report = bench.trial()
    assert report.verdict == "invalid"
    assert "`find_symbol` found nothing in all 8 of its calls" in report.reason
    monkeypatch.setenv("LOOKUP_TOKEN", "right")
    report = bench.trial()
    assert (report.verdict, report.spent) == ("accept", 4.8)


def test_a_lying_tool_is_found_in_the_runs_of_an_unfinished_phase(bench, monkeypatch):
    bench.use_lookup()
    bench.configure(budget=1.2)
    bench.trial()
    bench.configure()
    monkeypatch.setenv("LOOKUP_TOKEN", "right")
    assert [bench.trial().verdict, bench.trial().verdict] == ["invalid", "accept"]


def test_a_providers_fault_is_tried_again_and_then_leaves_its_pair_out(bench):
    bench.cases(shop=12)
    bench.twist("""case "$prompt $INTERLOCK_CASE" in *tests*shop-5*) echo '{"void": "529", "cost": 0}'; exit;; esac""")
    report = bench.trial()
    assert (report.verdict, report.runs["void"], report.phases[1]["pairs"]) == ("accept", 6, 11)
    assert bench.trial().runs == report.runs


def test_an_outage_is_invalid_and_leaves_nothing_behind(bench, monkeypatch):
    bench.twist("""[ -z "$DOWN" ] || { echo '{"void": "overloaded", "cost": 0}'; exit; }""")
    monkeypatch.setenv("DOWN", "1")
    report = bench.trial()
    assert report.verdict == "invalid"
    assert "stayed void" in report.reason and "overloaded" in report.reason
    monkeypatch.delenv("DOWN")
    assert bench.trial().phases[0]["pairs"] == 8


@pytest.mark.parametrize(
    ("script", "timeout", "spent"), [("sleep 600", 0.01, 1), ("""more=', "timeout": true'""", 600, 0.2)]
)
def test_a_timeout_fails_the_run_which_is_charged_its_cap_unless_it_gave_a_cost(bench, script, timeout, spent):
    bench.cases(shop=1)
    bench.configure(timeout=timeout, cap=0.5)
    bench.twist(script)
    report = bench.trial()
    assert (report.runs["timeout"], report.candidate["pass_rate"], report.spent) == (2, 0, spent)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo KeyError >&2; exit 3", "crashed with exit status 3:\n  KeyError"),
        ("exit 0", "printed nothing"),
        ("exec no-such-agent", "could not start"),
        ("echo Done.; exit", "ended with `Done.`, which is not a JSON object"),
        ("""echo '{"pass": true}'; exit""", "gave no `cost`"),
        ("cost=null", "gave no `cost`"),
        ("cost=NaN", "gave a `cost` of NaN"),
        ("cost=-1", "gave a `cost` of -1"),
        ("cost=true", "gave a `cost` of true"),
        ("""pass='"false"'""", "no `pass` that is true or false"),
        ("trap 'exit 1' EXIT", "printed a pass but exited with status 1"),
        ("""more=', "transcript": 7'""", "`transcript` that is not a path"),
        ("""more=', "transcript": "gone.json"'""", "gone.json, which is not a file"),
        ("""more=', "transcript": "calls.log"'""", "the audit cannot read"),
        ("echo >> tools.sh", "tools.sh is not as it was when the trial began"),
        ("""echo '{"timeout": true}'; exit""", "none of the first 5 runs gave a cost"),
    ],
)
def test_a_run_that_gives_no_usable_result_is_invalid(bench, script, reason):
    bench.twist(script)
    report = bench.trial()
    assert report.verdict == "invalid"
    assert reason in report.reason
    assert all(line in report.err for line in reason.splitlines())


def test_secrets_in_a_commands_output_reach_neither_the_journal_nor_the_terminal(bench):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    bench.twist(f'echo "token {token}" >&2; case "$INTERLOCK_CASE" in *shop-7*) exit 1;; esac')
    printed = bench.trial().err + json.dumps(bench.journal())
    assert "token " in printed and token not in printed


def test_the_text_and_the_page_give_the_same_figures(bench):
    done = bench.main("trial", "trial.toml", "--candidate", "new", "--html", "page.html")
    assert done.out.splitlines()[-1].startswith("accept: confirmation: better by +75.0 points")
    for figure in ("pass^1", "25.0%", "$0.40", "its rerun moved +0.0", "Spent $3.20 of $100.00, with 32 runs."):
        assert figure in done.out and figure in bench.read("page.html")
    assert bench.read("page.html").count('class="interval"') == 2


def test_one_case_that_crashes_is_left_out_and_named(bench):
    bench.twist('case "$INTERLOCK_CASE" in *shop-0*) echo "Traceback (most recent call last):" >&2; exit 1;; esac')
    report = bench.trial()
    assert (report.verdict, report.phases[0]["pairs"]) == ("accept", 7)
    assert any("shop-0" in note and "Traceback" in note for note in report.notes)


def test_a_candidate_cannot_gain_by_crashing(bench):
    bench.twist('case "$INTERLOCK_CASE $prompt" in *shop-0*"Run the tests"*) exit 1;; esac')
    assert bench.trial().candidate["pass_rate"] == 7 / 8


@pytest.mark.parametrize(("kind", "ending"), [("AgentTimeoutError", "timeout"), ("EnvironmentStartError", "void")])
def test_a_result_of_harbors_may_be_indented_and_have_no_reward(kind, ending):
    row = {"verifier_result": None, "exception_info": {"exception_type": kind}, "agent_result": {"cost_usd": 0.1}}
    outcome = run_command(["printf", "log\\n%s", json.dumps(row, indent=4)], cwd=".", timeout=30)
    result = read_result(outcome, "it")
    assert (result.ending, result.metrics["cost"]) == (ending, 0.1)


@pytest.mark.parametrize(("cases", "verdict"), [("shop-0", "accept"), ("shop-[01]", "invalid")])
def test_an_error_that_one_case_alone_is_given_as_a_success_spoils_no_trial(bench, cases, verdict):
    lookup = f'lookup() {{ case "$INTERLOCK_CASE" in *{cases}*) echo "401 Unauthorized";; *) echo a.py;; esac; }}'
    bench.twist(lookup + LOOK_UP)
    assert bench.trial().verdict == verdict


@pytest.mark.parametrize(
    "result",
    [
        '{"reward": N, "cost": 0.1}',
        '{"verifier_result": {"rewards": {"reward": N}}, "agent_result": {"cost_usd": 0.1}}',
        '{"shop-1": {"resolved": B}, "cost": 0.1}',
    ],
)
def test_rows_and_results_of_swe_bench_and_harbor_are_read_as_they_are(bench, result):
    rows = [{"instance_id": f"shop-{n}", "repo": "a/shop", "PASS_TO_PASS": "x" * 200_000 * (n == 0)} for n in range(8)]
    good, bad = (result.replace("N", n).replace("B", b) for n, b in (("1.0", "true"), ("0.5", "false")))
    script = f"""grep -q instance_id "$INTERLOCK_CASE_FILE" || exit 1
    if grep -q tests "$INTERLOCK_HARNESS/prompt.md"; then echo '{good}'; else echo '{bad}'; fi"""
    bench.write({"rows.json": json.dumps(rows, indent=1), "run-case": script})
    bench.configure(cases="rows.json")
    report = bench.trial()
    assert (report.verdict, report.gain, report.phases[0]["pairs"]) == ("accept", 1, 8)


def test_a_trial_runs_in_an_ascii_locale(bench):
    bench.write({"cases.jsonl": bench.read("cases.jsonl").replace('"hard"', '"härd €"')})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = bench.run("interlock", "trial", "trial.toml", "--candidate", "new", "--html", "page.html", env=locale)
    assert (done.returncode, "härd €" in bench.read("calls.log")) == (0, True), done.stderr
