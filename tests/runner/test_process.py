import itertools
import os
import select
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from interlock.model.errors import InterlockError
from interlock.runner.process import CommandOutcome, run_command

# Leaves a grandchild that holds the pipe `alive` open for as long as it lives, then says so.
LINGER = "exec 3> alive; sleep 600 & echo started >&3;"


@pytest.fixture
def alive(tmp_path):
    os.mkfifo(tmp_path / "alive")
    pipe = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield pipe
    os.close(pipe)


def next_from(pipe):
    """What is written next, or nothing once every writer has died."""
    assert select.select([pipe], [], [], 60)[0]
    return os.read(pipe, 100)


def test_a_string_runs_in_a_shell_with_its_folder_environment_and_input(tmp_path):
    command = 'echo "$WORD $HOME"; pwd -P; cat >&2; exit 3'
    outcome = run_command(command, cwd=tmp_path, timeout=60, environment={"WORD": "hi"}, stdin="é")
    assert outcome == CommandOutcome("exited", 3, f"hi \n{tmp_path.resolve()}\n", "é")


def test_a_list_is_not_expanded(tmp_path):
    assert run_command(["echo", "$HOME", "*"], cwd=tmp_path, timeout=60) == CommandOutcome("exited", 0, "$HOME *\n", "")


def test_merged_streams_keep_their_order(tmp_path):
    outcome = run_command("echo 1; echo 2 >&2; echo 3", cwd=tmp_path, timeout=60, merge_stderr=True)
    assert (outcome.stdout, outcome.stderr) == ("1\n2\n3\n", "")


@pytest.mark.parametrize("command", ["no-such-program", ["no-such-program"], "./plain", ["./plain"]])
def test_a_program_that_cannot_start_is_missing(tmp_path, command):
    (tmp_path / "plain").write_text("echo hi")
    outcome = run_command(command, cwd=tmp_path, timeout=60)
    assert outcome.ending == "missing"
    assert "".join(command) in outcome.stderr


def test_a_missing_folder_is_not_blamed_on_the_program(tmp_path):
    with pytest.raises(InterlockError, match="no such folder"):
        run_command(["true"], cwd=tmp_path / "gone", timeout=60)


def test_death_by_signal_has_the_status_that_a_shell_gives(tmp_path):
    assert run_command("kill -s KILL $$", cwd=tmp_path, timeout=60)[:2] == ("exited", 137)


def test_long_output_keeps_both_ends(tmp_path):
    outcome = run_command("echo first; yes | head -c 1000000; echo last", cwd=tmp_path, timeout=60, output_limit=20)
    assert outcome.stdout == "first\ny\ny\n\n[999991 bytes left out]\n\ny\ny\nlast\n"


def test_unread_input_and_binary_output_do_no_harm(tmp_path):
    assert run_command(r"printf '\377'", cwd=tmp_path, timeout=60, stdin="x" * 1_000_000).stdout == "\ufffd"


@pytest.mark.parametrize("command", ["yes", "exec sleep 600 >&- 2>&-"])
def test_the_deadline_holds_for_a_loud_command_and_a_mute_one(tmp_path, command):
    assert run_command(command, cwd=tmp_path, timeout=0.1).ending == "timeout"


@pytest.mark.parametrize(("on_term", "said"), [("", ""), ("echo tidied; exit 0", "tidied\n")])
def test_stopping_ends_the_whole_group_and_is_never_a_success(tmp_path, alive, on_term, said):
    stop = threading.Event()
    threading.Thread(target=lambda: next_from(alive) and stop.set()).start()
    outcome = run_command(f"trap '{on_term}' TERM; {LINGER} wait", cwd=tmp_path, timeout=600, stop=stop)
    assert outcome[:3] == ("timeout", 137, said)
    assert next_from(alive) == b""


def test_what_is_left_in_the_background_is_ended_and_not_waited_for(tmp_path, alive):
    assert run_command(f"{LINGER} echo done", cwd=tmp_path, timeout=600) == CommandOutcome("exited", 0, "done\n", "")
    assert [next_from(alive), next_from(alive)] == [b"started\n", b""]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_group_ends_when_interlock_does(tmp_path, alive, number):
    # The command fills its pipe first: once it gets past that, interlock is known to be reading, and so watching.
    command = f"yes | head -c 200000; {LINGER} wait"
    script = f"""
import signal
from interlock.runner.process import run_command
signal.signal(signal.SIGINT, signal.default_int_handler)
run_command({command!r}, cwd=".", timeout=600)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        assert next_from(alive) == b"started\n"
        parent.send_signal(number)
    assert next_from(alive) == b""


def test_no_output_is_lost_on_a_machine_too_busy_to_read_it_in_time(tmp_path, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr("interlock.runner.process.time", SimpleNamespace(monotonic=lambda: next(seconds)))
    assert run_command("echo last", cwd=tmp_path, timeout=10**9).stdout == "last\n"
