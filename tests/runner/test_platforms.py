"""What is done in place of the calls that Windows lacks, and the Seatbelt profile. Neither system is needed."""

import os
import re
import selectors
import sys
import threading
from pathlib import Path

import pytest

from interlock.engine.isolation import Worker
from interlock.model.errors import InterlockError
from interlock.model.locks import lock_file
from interlock.model.paths import resolve
from interlock.runner import confinement, windows
from interlock.runner.environment import with_local_virtualenvs
from interlock.runner.mirror import parents_of, under
from interlock.runner.process import run_command

WITHOUT_POSIX = """if True:
    import importlib, os, pkgutil, select, signal, sys
    import interlock
    sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "resource", "termios"]))
    for module, names in {
        os: "fork killpg getuid posix_spawnp setsid",
        select: "poll",
        signal: "SIGKILL SIGPROF SIGVTALRM setitimer",
    }.items():
        for name in set(names.split()) & set(dir(module)):
            delattr(module, name)
    for package in ("gates", "engine", "hosts", "session", "runner", "install", "git", "approvals"):
        for found in pkgutil.iter_modules([f"{interlock.__path__[0]}/{package}"], f"interlock.{package}."):
            if not found.name.endswith(".restrict"):  # a program for Linux, which nothing imports
                importlib.import_module(found.name)
    from interlock.cli.main import main
    sys.exit(main(["check"]))
"""


def test_the_gates_load_and_judge_without_posix_calls(shop):
    shop.write({"tests/test_cart.py": None})
    done = shop.run(sys.executable, "-c", WITHOUT_POSIX)
    assert (done.returncode, done.stderr) == (1, "")
    assert "tests/deleted" in done.stdout


def test_without_poll_both_pipes_are_read_and_the_deadline_holds(tmp_path, monkeypatch):
    monkeypatch.delattr(selectors, "PollSelector", raising=False)
    code = "import sys; sys.stdout.write('a' * 200_000); sys.stderr.write('b' * 200_000); sys.exit(3)"
    assert run_command([sys.executable, "-c", code], cwd=tmp_path, timeout=60) == (
        "exited",
        3,
        "a" * 200_000,
        "b" * 200_000,
    )
    assert run_command("sleep 600", cwd=tmp_path, timeout=0.05).ending == "timeout"


def test_without_fork_late_work_still_gets_an_answer(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    ended, before = threading.Event(), set(threading.enumerate())
    with pytest.raises(InterlockError, match=r"no answer after 0\.01 seconds"):
        Worker(lambda: bytes(ended.wait()), 0.01).answer()
    ended.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    with pytest.raises(ZeroDivisionError):
        Worker(lambda: bytes(1 // 0), 600).answer()


def test_a_lock_is_held_until_its_file_is_closed(tmp_path):
    with (tmp_path / "lock").open("ab") as second:
        with (tmp_path / "lock").open("ab") as first:
            assert lock_file(first.fileno())
            assert not lock_file(second.fileno(), wait=False)
        assert lock_file(second.fileno(), wait=False)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("src\\a.py", "C:/repo/src/a.py"),
        ("d:\\other\\..\\a", "D:/a"),
        ("/c/Users", "C:/Users"),
        ("/c:/repo", "C:/repo"),
        ("\\Windows", "C:/Windows"),
        ("../../..", "C:/"),
        ("/tmp/a", "C:/Temp/a"),
        ("/dev/null", "/dev/null"),
    ],
)
def test_a_path_on_windows_has_one_spelling(monkeypatch, name, path):
    monkeypatch.setenv("TEMP", "C:\\Temp")
    monkeypatch.setattr(sys, "platform", "win32")
    assert resolve("C:/repo", name) == path


def test_a_copy_keeps_a_drive_as_a_directory():
    assert [under("D:/slot", path) for path in parents_of(["C:/repo/a"])] == ["D:/slot/C/repo", "D:/slot/C"]


def test_the_shell_on_windows_is_that_of_git(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/sh.exe").touch()
    monkeypatch.setattr("shutil.which", lambda name: str(tmp_path / "cmd" / name))
    assert windows.find_shell() == str(tmp_path / "bin/sh.exe")


def may_write(profile, path):
    """Read a profile as Seatbelt does: the last rule that matches counts."""
    rules = re.findall(r'\((allow|deny) file-write\*(?: \(subpath "(.*?)"\))?\)', profile)
    return [action for action, top in rules if not top or Path(path).is_relative_to(top)][-1] == "allow"


@pytest.fixture(params=[True, False])
def is_enforced(request, monkeypatch):
    """Stands in for a `sandbox-exec` that starts its command, and applies the profile or does not."""

    def probe(words, cwd, timeout):
        for path in (cwd / "free", cwd / "kept"):
            path.write_text("x" * (may_write(words[2], path) or not request.param))

    monkeypatch.setattr(confinement, "run_command", probe)
    return request.param


def test_a_check_counts_as_confined_by_seatbelt_only_if_a_write_is_refused(tmp_path, monkeypatch, is_enforced):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        words = confinement.protecting_prefix(["/srv/shop/"], "/copy", tmp_path, ())
    assert bool(words) == is_enforced
    assert not (is_enforced and may_write(words[2], "/srv/shop/a.py"))


def test_a_run_counts_as_sandboxed_by_seatbelt_only_if_a_write_is_refused(tmp_path, is_enforced):
    top = tmp_path.resolve()
    hiding = ["/usr/bin/sandbox-exec", "-p", "(version 1) (allow default)"]
    writable = {top / "tree/.git": False, top / "tree": True, top: False}
    words = confinement.sealed_prefix(hiding, writable, False, top)
    assert bool(words) == is_enforced
    if is_enforced:
        paths = (top / "tree/a.py", top / "tree/.git", top / "other", "/etc/hosts", "/dev/null")
        assert [may_write(words[2], path) for path in paths] == [True, False, False, False, True]
        assert "(deny network*)" in words[2]
        assert "network" not in confinement.sealed_prefix(hiding, writable, True, top)[2].replace(str(top), "")


@pytest.mark.parametrize(("written", "here"), [("bin", "Scripts"), ("Scripts", "bin"), ("bin", "bin")])
def test_one_command_names_a_virtual_environment_on_every_system(tmp_path, written, here):
    (tmp_path / "api/.venv" / here).mkdir(parents=True)
    (tmp_path / "api/.venv/pyvenv.cfg").touch()
    command = "api/.venv/{}/python -m pytest && node_modules/bin/jest && /usr/bin/true"
    assert with_local_virtualenvs(command.format(written), str(tmp_path)) == command.format(here)
