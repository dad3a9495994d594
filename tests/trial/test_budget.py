import select
import signal
import subprocess

import pytest

from interlock.trial.journal import open_journal
from tests.support import BIN

JOURNAL = ".interlock-trials/trial/journal.jsonl"
# After ten runs, each says so on the pipe `stuck` and hangs, for as long as that pipe is there.
GET_STUCK = "if [ -p stuck ] && [ $(wc -l < calls.log) -gt 10 ]; then echo > stuck; sleep 600; fi"


def test_the_cap_is_reserved_so_parallel_runs_cannot_pass_the_budget(bench):
    bench.configure(budget=2.4, cap=0.5)
    bench.twist("cost=$INTERLOCK_CAP")
    report = bench.trial("--jobs", 8)
    assert (report.verdict, report.spent, len(bench.calls())) == ("inconclusive", 2, 4)
    assert "the budget of $2.40 ran out" in report.reason


def test_what_a_run_did_not_use_is_freed_and_a_raised_budget_carries_on(bench):
    bench.configure(budget=2, cap=0.5)
    assert bench.trial().spent == 1.6
    bench.configure(budget=3.6, cap=0.5)
    assert bench.trial().verdict == "accept"
    assert len(bench.calls()) == 32


def test_with_no_cap_the_dearest_run_is_reserved(bench):
    bench.configure(budget=3)
    bench.twist('case "$prompt" in *tests*) cost=1;; esac')
    assert bench.trial("--jobs", 8).spent <= 3


def test_a_run_that_ignores_its_cap_ends_the_trial_and_is_charged_in_full(bench):
    bench.configure(cap=0.05)
    report = bench.trial("--jobs", 1)
    assert (report.verdict, report.spent) == ("invalid", 0.1)
    assert "over its cap" in report.reason


def test_costs_of_zero_are_pointed_out(bench):
    bench.cases(shop=1)
    bench.twist("cost=0")
    assert "Every run gave a cost of 0" in bench.trial().notes[0]


def heed_ctrl_c():
    """A shell's background job inherits SIGINT as ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_killed_and_restarted_a_trial_loses_no_result_and_stays_in_its_budget(bench, number):
    bench.configure(budget=3.2, cap=0.1)  # exactly what an unbroken trial needs
    bench.twist(GET_STUCK)
    bench.run("mkfifo", "stuck")
    command = [BIN / "interlock", "trial", "trial.toml", "--candidate", "new", "--jobs", "3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c) as trial:
        with open("stuck", "r+b", buffering=0) as pipe:
            for _ in range(3):
                assert select.select([pipe, trial.stdout], [], [])[0] == [pipe], "the trial ended by itself"
                pipe.read(1)
        trial.send_signal(number)
    bench.write({"stuck": None})

    report = bench.trial()
    assert (report.verdict, report.spent, report.runs["lost"], len(bench.calls())) == ("inconclusive", 3.2, 3, 32)
    bench.configure(budget=3.5, cap=0.1)
    assert bench.trial().verdict == "accept"
    assert len(bench.calls()) == 32 + 3


def test_a_line_that_a_kill_cut_short_is_dropped_and_its_run_stays_charged(bench):
    bench.cases(shop=2)
    bench.trial("--jobs", 1)
    bench.write({JOURNAL: bench.read(JOURNAL)[:-20]})
    assert [bench.trial().spent, bench.trial().spent] == [0.5, 0.5]  # four runs, and the last of them again


@pytest.mark.parametrize(
    ("text", "message"), [("{]\n", "journal.jsonl:1: the journal is damaged"), ('{"version": 2}\n', "another version")]
)
def test_a_journal_that_cannot_be_read_is_never_taken_for_an_empty_one(bench, text, message):
    bench.write({JOURNAL: text})
    done = bench.main("trial", "trial.toml", "--candidate", "new")
    assert (done.status, bench.calls()) == (2, [])
    assert message in done.err


def test_two_trials_cannot_share_a_journal(bench):
    bench.write({JOURNAL: ""})
    with open_journal(bench.root / JOURNAL):
        assert "another trial is running" in bench.main("trial", "trial.toml", "--candidate", "new").err
