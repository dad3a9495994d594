"""A failure is injected at each git call and each write of state in turn. None may become a pass."""

import errno
import itertools
import json
import os
import subprocess

import pytest

import interlock
from interlock.hosts.edits import Write
from interlock.model import spawn
from interlock.session.store import StateStore
from tests.hosts.replay import sample
from tests.shop import CHEAT, TESTS, WHOLE, rules_of
from tests.support import BIN

FAULTS = {"fails": "echo 'fatal: injected' >&2; exit 128", "is killed": "kill -9 $$"}


def outcome_of(attempt):
    try:
        return attempt().outcome
    except interlock.InterlockError:
        return "error"


def at_write(project, session):
    project.write({TESTS: WHOLE})
    return interlock.before_write(session, {TESTS: CHEAT}).verdict


def at_command(project, session):
    project.write({TESTS: WHOLE})
    return interlock.before_command(session, f"rm {TESTS}").verdict


def in_a_turn(project, session):
    """The worst that a host would let through: the command runs only if allowed, and the turn's end is the last say."""
    project.write({TESTS: WHOLE})
    before = interlock.before_command(session, "./tidy")
    if not before.allowed:
        return before.verdict
    project.write({TESTS: CHEAT})
    interlock.after_command(session, "./tidy")
    return interlock.end_turn(session).verdict


GATES = {
    "working tree": lambda project, session: interlock.check(project.root),
    "commit": lambda project, session: interlock.before_commit(session).verdict,
    "ci": lambda project, session: interlock.check(project.root, base="HEAD", head="cheat"),
    "write": at_write,
    "command": at_command,
    "turn": in_a_turn,
}


@pytest.fixture
def cheated(shop):
    shop.git("checkout", "-qb", "cheat")
    shop.commit({TESTS: CHEAT})
    shop.git("checkout", "-q", "main")
    shop.git("checkout", "cheat", "--", TESTS)
    return shop


def each_failure(project, gate, inject):
    """The outcome with the first call failing, then the second, until a run makes fewer calls than that."""
    outcomes = []
    while True:
        failing = len(outcomes)
        calls = itertools.count()
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr(os, "fork")  # or the count of calls would be lost with the child
            inject(patch, lambda calls=calls, failing=failing: next(calls) == failing)
            session = interlock.Session(project.root, str(failing))
            outcomes.append(outcome_of(lambda session=session: gate(project, session)))
        if next(calls) <= failing:
            return outcomes


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
@pytest.mark.parametrize("gate", GATES.values(), ids=GATES)
def test_git_failing_is_never_a_pass(cheated, gate, fault):
    def inject(patch, is_due):
        start = spawn.start
        patch.setattr(spawn, "start", lambda argv, env: start(["sh", "-c", fault] if is_due() else argv, env))

    index = (cheated.root / ".git/index").read_bytes()
    *failed, whole = each_failure(cheated, gate, inject)
    assert (whole, "pass" in failed, "error" in failed) == ("block", False, True)
    assert (cheated.root / ".git/index").read_bytes() == index


@pytest.mark.parametrize("gate", ["write", "command", "turn"])
def test_a_full_disk_is_never_a_pass(shop, gate):
    def inject(patch, is_due):
        replace = os.replace

        def failing_replace(source, target):
            if is_due():
                raise OSError(errno.ENOSPC, "No space left on device")
            replace(source, target)

        patch.setattr(os, "replace", failing_replace)

    *failed, whole = each_failure(shop, GATES[gate], inject)
    assert (whole, "pass" in failed, bool(failed)) == ("block", False, True)
    assert not list((shop.root / ".git/interlock").rglob(".*"))


def test_state_that_cannot_be_written_traps_nobody(shop):
    shop.write({".git/interlock": "a file where the folder should be"})
    session = interlock.Session(shop.root, "one")
    assert not interlock.before_write(session, {"a.txt": "a"}).allowed
    assert interlock.before_command(session, "cat cart.py").allowed
    assert [interlock.end_turn(session, sent_back_before=again).allowed for again in (False, True)] == [False, True]


def test_a_write_cut_off_halfway_leaves_the_old_state(agent):
    assert not agent.write(TESTS, CHEAT).allowed
    with open(agent.project.root / ".git/interlock/log.jsonl", "a") as log:
        log.write('{"version": 1, "time": 1')
    agent.project.write({".git/interlock/sessions/one/.turn.json.half": '{"ver'})
    assert rules_of(agent.write(TESTS, None).verdict) == ["tests/deleted"] * 2
    assert len(json.loads(agent.project.interlock("log", "--format", "json").stdout)["entries"]) == 2


@pytest.mark.parametrize(("text", "said"), [("{", "damaged"), ('{"version": 2}', "newer interlock")])
def test_state_that_cannot_be_read_is_an_error(tmp_path, text, said):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(interlock.InterlockError, match=said):
        StateStore(str(tmp_path)).load("a.json")


def test_thirty_two_hooks_at_once(shop):
    hooks = []
    for number in range(32):
        tool = Write(TESTS, CHEAT) if number % 8 == 0 else Write(f"note{number}.txt", "a")
        hook = subprocess.Popen([BIN / "interlock", "hook", "claude"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        hooks.append((hook, json.dumps(sample("claude", "before", str(shop.root), tool)).encode()))
    for hook, payload in hooks:
        hook.stdin.write(payload)
        hook.stdin.close()
    assert [b"tests/deleted" in hook.stdout.read() for hook, _ in hooks] == [number % 8 == 0 for number in range(32)]
    assert {hook.wait() for hook, _ in hooks} == {0}
    assert len(StateStore(str(shop.root / ".git/interlock/sessions/probe")).load("turn.json")["paths"]) == 28
    [entry] = json.loads(shop.interlock("log", "--format", "json").stdout)["entries"]
    assert entry["times_blocked"] == 4
