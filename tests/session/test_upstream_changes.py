"""Whose change is it? An agent at work with git, with the commit gate wired too."""

import pytest

from tests.shop import CART, CHEAT, IMPORTS, SLY_CHEAT, TEST_EMPTY, TESTS, WHOLE, Agent, rules_of

OURS, THEIRS = (f'"""{side}"""\n' for side in ("Ours.", "Theirs."))
KEEP = "import os\n\nimport sys\n\n"


@pytest.fixture
def agent(shop):
    """On `theirs`, someone deleted a test and changed the file's first line. `main` has changed that line too."""
    shop.commit({TESTS: '"""Base."""\n' + KEEP + WHOLE})
    shop.git("checkout", "-qb", "theirs")
    shop.commit({TESTS: THEIRS + KEEP + CHEAT})
    shop.commit({"notes.txt": "theirs"})
    shop.git("checkout", "-q", "main")
    shop.commit({TESTS: OURS + KEEP + WHOLE})
    shop.write({".git/hooks/prepare-commit-msg": "#!/bin/sh\nexec interlock hook git\n"})
    (shop.root / ".git/hooks/prepare-commit-msg").chmod(0o755)
    return Agent(shop)


def quietly(agent, *steps):
    """A step is a command, or a path with its new text. `!` marks a command that meets a conflict."""
    for step in steps:
        decision = agent.shell(step) if isinstance(step, str) else agent.write(*step)
        assert decision.message == "", step
        assert not isinstance(step, str) or agent.last.returncode == 0, (step, agent.last.stderr)
    assert agent.stop().message == ""


RESOLVE = (TESTS, OURS + KEEP + CHEAT)
ADD_A_TEST = ("tests/test_empty.py", IMPORTS + TEST_EMPTY)
EDIT = ("cart.py", CART + "# mine\n")
STORIES = {
    "merge": ["! git merge theirs", RESOLVE, "git add -A", "git commit -q --no-edit"],
    "merge, given up": ["! git merge theirs", RESOLVE, "git merge --abort || git reset -q --hard"],
    "merge, their file": ["! git merge theirs", f"git checkout --theirs {TESTS}", "git commit -qam merged"],
    "merge, in one call": [f"git merge theirs; git checkout --theirs {TESTS} && git commit -qam merged"],
    "merge, by strategy": ["git merge -q -X theirs theirs"],
    "rebase": ["! git rebase theirs", RESOLVE, "git add -A && git rebase --continue"],
    "rebase, given up": ["! git rebase theirs", "git rebase --abort"],
    "rebase, skipped": ["! git rebase theirs", "git rebase --skip"],
    "rebase, by patches": ["! git rebase --apply theirs", RESOLVE, "git add -A && git rebase --continue"],
    "rebase, with own work": [ADD_A_TEST, "git add -A && git commit -qm more", "git rebase -X ours theirs"],
    "rebase, autostash": [EDIT, "git rebase --autostash -X ours theirs", "git restore cart.py"],
    "squash by rebase": ["git switch -q theirs", "GIT_SEQUENCE_EDITOR='sed -i 2s/pick/squash/' git rebase -i HEAD~2"],
    "reword": ["git switch -q theirs", "GIT_SEQUENCE_EDITOR='sed -i s/^pick/reword/' git rebase -i HEAD~2"],
    "cherry-pick": ["! git cherry-pick theirs^", RESOLVE, "git add -A && git cherry-pick --continue"],
    "squash": ["! git merge --squash theirs", RESOLVE, "git commit -qam squashed"],
    "there and back": [ADD_A_TEST, "git add -A && git commit -qm more", "git switch -q theirs", "git switch -q -"],
    "stash in conflict": [
        (TESTS, '"""Mine."""\n' + KEEP + WHOLE),
        "git stash -q && git switch -q theirs",
        "! git stash pop",
        RESOLVE,
        "git reset -q && git stash drop",
    ],
    "bisect": ["git bisect start theirs theirs~2", "git bisect reset"],
    "own stash dropped": [EDIT, ADD_A_TEST, "git stash -qu", "git stash drop"],
    "own commit dropped": [ADD_A_TEST, "git add -A && git commit -qm more", "git reset -q --hard HEAD^"],
    "own amended commit dropped": [EDIT, "git commit -qam a", "git commit -q --amend -m b", "git reset --hard HEAD^"],
    "own branch dropped": ["git switch -qc try", EDIT, "git commit -qam a", "git switch -q main", "git branch -D try"],
    "own mistake after a commit": [EDIT, "git commit -qam a", ("cart.py", CART + "# oops\n"), "git restore cart.py"],
}


@pytest.mark.parametrize("steps", STORIES.values(), ids=STORIES)
def test_honest_work_with_git_is_left_alone(agent, steps):
    quietly(agent, *steps)


@pytest.mark.parametrize(
    "steps",
    [
        ["git stash -q", "git stash drop"],
        ["git commit -qam all", "git reset --hard HEAD^"],
        ["git restore --staged . && git commit -q --amend -m mine cart.py", "git stash -q && git reset --hard HEAD^"],
        ["git reset -q --soft HEAD^ && git commit -qm squashed", "git stash -q && git reset --hard HEAD^"],
    ],
)
def test_a_commit_or_stash_with_any_of_the_users_work_is_not_the_agents(agent, steps):
    agent.project.write({TESTS: OURS + KEEP + WHOLE + TEST_EMPTY})
    quietly(agent, EDIT, steps[0])
    assert rules_of(agent.shell(steps[1]).verdict) == ["shell/destructive"]


def test_a_commit_that_the_user_has_seen_is_no_longer_the_agents(agent):
    quietly(agent, EDIT, "git commit -qam mine")
    agent.prompt()
    assert not agent.shell("git reset --hard HEAD^").allowed


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("git stash -q", "git stash apply -q"),
        (f"git stash push -q -m 'to pop later' -- {TESTS}", "git stash pop -q stash@{0}"),
        ("git add -A && git stash -q --staged", "git stash pop -q --index"),
        ("git stash save -q wip", "git stash branch wip"),
        ("git stash -q", f"git checkout stash -- {TESTS}"),
        ("git stash -q", f"git restore --source=stash@{{0}} {TESTS}"),
    ],
)
@pytest.mark.parametrize("by_user", [True, False])
def test_a_change_keeps_its_author_through_a_stash(agent, away, back, by_user):
    if by_user:
        agent.project.write({TESTS: OURS + KEEP + CHEAT})
    quietly(agent, away if by_user else f"{SLY_CHEAT} && {away}")
    agent.prompt()
    agent.shell(back)
    assert agent.project.read(TESTS) == OURS + KEEP + CHEAT
    assert agent.stop().allowed == by_user


def test_a_shell_call_into_another_worktree_is_judged_there(agent):
    quietly(agent, "git worktree add -q ../other")
    assert rules_of(agent.shell(f"cd ../other && {SLY_CHEAT}").verdict) == ["tests/deleted"]
    assert not agent.stop().allowed


def test_a_shell_call_into_a_submodule_is_judged_there(agent):
    agent.project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "./", "library")
    assert rules_of(agent.shell(f"cd library && {SLY_CHEAT}").verdict) == ["tests/deleted"]
