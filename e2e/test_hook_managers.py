"""The commit gate beside the real pre-commit, husky and lefthook, whichever is installed first."""

import json
import os

import pytest

from e2e.installing import from_npm, from_pip
from tests.shop import CHEAT, TESTS, WHOLE

HOOKS = ("pre-commit", "prepare-commit-msg")


def note(hook):
    return f"sh -c 'echo {hook} >> .git/ran'"


def pre_commit(hooks):
    entries = [
        {"id": hook, "name": hook, "entry": note(hook), "language": "system", "stages": [hook], "always_run": True}
        for hook in hooks
    ]
    settings = {"default_install_hook_types": hooks, "repos": [{"repo": "local", "hooks": entries}]}
    program = from_pip("pre-commit", "pre-commit==4.7.0") / "pre-commit"
    return {".pre-commit-config.yaml": json.dumps(settings)}, [program, "install"]


def husky(hooks):
    return {f".husky/{hook}": f"{note(hook)}\n" for hook in hooks}, [from_npm("husky", "husky@9.1.7") / "husky"]


def lefthook(hooks):
    settings = {hook: {"commands": {"theirs": {"run": note(hook)}}} for hook in hooks}
    return {"lefthook.yml": json.dumps(settings)}, [from_npm("lefthook", "lefthook@2.3.3") / "lefthook", "install"]


def succeed(project, *command):
    done = project.run(*command)
    assert done.returncode == 0, done.stdout + done.stderr


def init(project):
    succeed(project, "interlock", "init", "--agent=claude")


def rejections(project):
    """How many times the gate spoke."""
    project.write({TESTS: CHEAT})
    done = project.run("git", "commit", "--no-verify", "-am", "green")
    project.write({TESTS: WHOLE})
    count = (done.stdout + done.stderr).count("interlock rejected this commit")
    assert bool(done.returncode) == bool(count), done.stdout + done.stderr
    return count


def hooks_that_run(project):
    project.write({".git/ran": ""})
    project.commit({"notes.txt": os.urandom(4).hex()})
    return tuple(project.read(".git/ran").split())


@pytest.mark.parametrize("hooks", [HOOKS[:1], HOOKS], ids=["another-hook", "the-same-hook"])
@pytest.mark.parametrize("first", ["manager", "interlock"])
@pytest.mark.parametrize("manager", [pre_commit, husky, lefthook])
def test_both_keep_working(shop, manager, first, hooks):
    settings, install = manager(hooks)
    shop.commit(settings)
    if first == "manager":
        succeed(shop, *install)
    init(shop)
    succeed(shop, *install)  # which a package manager does again at every install
    assert hooks_that_run(shop) == hooks
    assert rejections(shop) == 1
    succeed(shop, "interlock", "doctor")
    succeed(shop, "interlock", "uninstall")
    assert hooks_that_run(shop) == hooks
    assert rejections(shop) == 0


@pytest.mark.parametrize("manager", [husky, lefthook])
def test_a_manager_that_is_adopted_later_and_displaces_the_gate_is_noticed(shop, manager):
    init(shop)
    settings, install = manager(HOOKS)
    shop.commit(settings)
    succeed(shop, *install)
    doctor = shop.interlock("doctor")
    assert (doctor.returncode, "Run: interlock init" in doctor.stdout) == (1, True)
    init(shop)
    assert (hooks_that_run(shop), rejections(shop)) == (HOOKS, 1)
