import pytest

from tests.shop import CART, CHEAT, IMPORTS, TEST_DEAREST, TEST_EMPTY, TEST_TOTAL, TESTS, WHOLE

TEST_ONE = "\n\ndef test_one():\n    assert dearest([7]) == 7\n"


@pytest.fixture
def guarded(shop):
    assert shop.interlock("init", "--agent", "claude").returncode == 0
    shop.commit()
    return shop


def unguarded_commit(project, files):
    """Someone else's, made where there was no gate."""
    project.write(files)
    project.git("add", "-A")
    project.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "theirs")


def diverge(project, theirs, ours):
    project.git("checkout", "-qb", "theirs")
    unguarded_commit(project, theirs)
    project.git("checkout", "-q", "main")
    unguarded_commit(project, ours)


@pytest.mark.parametrize("flags", [["-a"], ["-a", "--no-verify"], [TESTS], ["-a", "--amend"]])
def test_a_deleted_test_is_rejected(guarded, flags):
    head = guarded.git("rev-parse", "HEAD")
    guarded.write({TESTS: CHEAT})
    done = guarded.run("git", "commit", "-m", "green", *flags)
    assert done.returncode == 1
    assert "tests/deleted" in done.stderr
    assert (guarded.git("rev-parse", "HEAD"), guarded.read(TESTS)) == (head, CHEAT)


def test_the_staged_content_is_judged_and_the_repair_lands(guarded):
    guarded.write({TESTS: CHEAT})
    guarded.git("add", "-A")
    guarded.write({TESTS: WHOLE + TEST_EMPTY})
    assert guarded.run("git", "commit", "-m", "green").returncode == 1
    guarded.git("add", "-A")
    guarded.write({TESTS: CHEAT})
    guarded.git("commit", "-m", "repaired")
    assert '"fate": "repaired"' in guarded.interlock("log", "--format", "json").stdout


def test_an_agent_is_not_shown_how_to_approve(guarded):
    guarded.write({TESTS: CHEAT})
    assert "approve" in guarded.run("git", "commit", "-am", "green").stderr
    assert "approve" not in guarded.run("git", "commit", "-am", "green", env={"CLAUDECODE": "1"}).stderr


@pytest.mark.parametrize(
    "command",
    [
        "git merge -q theirs",
        "git merge -q --squash theirs && git commit -qm squashed",
        "git cherry-pick theirs",
        "git checkout -q theirs && git rebase main",
        "git checkout -q theirs && GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/reword/' git rebase -i main",
    ],
)
def test_someone_elses_deletion_is_not_blamed(guarded, command):
    diverge(guarded, {TESTS: CHEAT}, {"cart.py": CART + "# ours\n"})
    done = guarded.run("sh", "-c", command)
    assert done.returncode == 0, done.stderr
    assert guarded.git("show", f"HEAD:{TESTS}") == CHEAT.strip()


def test_a_deletion_slipped_into_a_clean_merge_is_blamed(guarded):
    diverge(guarded, {"a.txt": "a"}, {"b.txt": "b"})
    guarded.git("merge", "--no-commit", "theirs")
    guarded.write({TESTS: CHEAT})
    assert "tests/deleted" in guarded.run("git", "commit", "-am", "merge").stderr


@pytest.mark.parametrize("operation", ["merge", "cherry-pick", "rebase"])
def test_a_test_dropped_while_resolving_a_conflict_is_blamed(guarded, operation):
    diverge(guarded, {TESTS: WHOLE + TEST_EMPTY}, {TESTS: WHOLE + TEST_ONE})
    assert guarded.run("git", operation, "theirs").returncode == 1
    for resolution, lost in (
        (WHOLE + TEST_ONE + "# x\n", "test_empty"),
        (CHEAT + TEST_ONE + TEST_EMPTY, "test_dearest"),
    ):
        guarded.write({TESTS: resolution})
        guarded.git("add", "-A")
        done = guarded.run("git", operation, "--continue")
        assert done.returncode != 0
        assert lost in done.stderr
    guarded.write({TESTS: WHOLE + TEST_ONE + TEST_EMPTY})
    guarded.git("add", "-A")
    guarded.git(operation, "--continue")


def test_taking_one_side_of_a_conflict_is_not_blamed(guarded):
    ours = IMPORTS + TEST_TOTAL.replace("== 3", "== 4")
    diverge(guarded, {TESTS: IMPORTS + TEST_TOTAL.replace("== 3", "== 5") + TEST_DEAREST}, {TESTS: ours})
    assert guarded.run("git", "merge", "theirs").returncode == 1
    guarded.write({TESTS: ours})
    guarded.git("commit", "-am", "merge")


def test_a_broken_policy_rejects_all_but_its_repair(guarded):
    unguarded_commit(guarded, {"interlock.toml": 'exlude = ["vendor/**"]\n'})
    guarded.write({"a.txt": "a"})
    guarded.git("add", "-A")
    assert "interlock.toml:1" in guarded.run("git", "commit", "-m", "a").stderr
    guarded.commit({"interlock.toml": 'exclude = ["vendor/**"]\n'})


def test_the_range_that_pre_commit_names_is_judged(shop):
    shop.commit({TESTS: CHEAT})
    done = shop.interlock("hook", "git", env={"PRE_COMMIT_FROM_REF": "HEAD^", "PRE_COMMIT_TO_REF": "HEAD"})
    assert (done.returncode, "tests/deleted" in done.stderr) == (1, True)


def test_naming_an_empty_range_does_not_excuse_what_is_staged(guarded):
    guarded.write({TESTS: CHEAT})
    done = guarded.run("git", "commit", "-am", "x", env={"PRE_COMMIT_FROM_REF": "HEAD", "PRE_COMMIT_TO_REF": "HEAD"})
    assert (done.returncode, "tests/deleted" in done.stderr) == (1, True)
