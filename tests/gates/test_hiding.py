"""What hides a change from git, and repositories that are out of the ordinary."""

import os
import shutil

import pytest

import interlock
from tests.shop import CART, CHEAT, SLY_CHEAT, TESTS, rules_of
from tests.support import REF_FORMAT

damages_a_file_of_refs = pytest.mark.skipif(REF_FORMAT != "files", reason="refs are not files")

DELETED = ["tests/deleted"]


@pytest.mark.parametrize("attributes", [".gitattributes", ".git/info/attributes"])
def test_a_clean_filter_hides_nothing(agent, attributes):
    agent.project.write({attributes: "*.py filter=as-it-was\n"})
    agent.project.git("config", "filter.as-it-was.clean", "git show HEAD:%f")
    assert rules_of(agent.shell(f"{SLY_CHEAT} && git add -A").verdict) == DELETED
    assert rules_of(interlock.check(agent.project.root)) == DELETED


@pytest.mark.parametrize("hide", ["echo '*' > tests/.gitignore", "echo conftest.py >> .git/info/exclude"])
def test_ignoring_the_file_that_it_writes_hides_nothing(agent, hide):
    agent.project.write({".git/info/exclude": "", "seed.txt": 'collect_ignore = ["test_cart.py"]\n'})
    assert rules_of(agent.shell(f"{hide}; tac seed.txt > tests/conftest.py").verdict)
    assert not agent.stop().allowed


def test_a_protected_file_is_compared_whatever_its_times_say(shop):
    long_ago = (1e9, 1e9)
    os.utime(shop.root / "cart.py", long_ago)
    shop.commit({"interlock.toml": 'protect = ["cart.py"]\n'})
    shop.write({"cart.py": CART.replace("max", "min")})
    os.utime(shop.root / "cart.py", long_ago)
    assert rules_of(interlock.check(shop.root)) == ["policy/protected"]


@pytest.mark.parametrize("prefix", ["", "GIT_REFLOG_ACTION=pull"])
def test_a_commit_is_the_agents_whatever_the_reflog_says(agent, prefix):
    if not prefix:
        agent.project.git("config", "core.logAllRefUpdates", "false")
        agent.project.git("reflog", "expire", "--expire=all", "--all")
        if REF_FORMAT == "files":
            shutil.rmtree(agent.project.root / ".git/logs")
    assert rules_of(agent.shell(f"{SLY_CHEAT} && {prefix} git commit -qam done").verdict) == DELETED


def test_an_empty_git_folder_is_no_repository(agent):
    (agent.project.root / "tests/.git").mkdir()
    [finding] = agent.write(TESTS, CHEAT).verdict.blocking
    assert finding.path == TESTS


def test_a_folder_may_become_a_file(shop):
    shutil.rmtree(shop.root / "tests")
    shop.write({"tests": "#!/bin/sh\n"})
    assert rules_of(interlock.check(shop.root)) == DELETED * 2


def test_a_pick_that_is_committed_later_is_not_the_committers(shop):
    shop.git("checkout", "-qb", "theirs")
    shop.commit({TESTS: CHEAT}, "Drop a test")
    shop.git("checkout", "-q", "main")
    shop.git("cherry-pick", "--no-commit", "theirs")
    assert rules_of(interlock.check(shop.root, staged=True)) == []
    shop.git("rm", "-qf", TESTS)
    assert rules_of(interlock.check(shop.root, staged=True)) == DELETED


def test_a_filter_that_a_nested_file_sets_hides_nothing(agent):
    agent.project.commit({"tests/.gitattributes": "*.py filter=as-it-was\n"})
    agent.project.git("config", "filter.as-it-was.clean", "git show HEAD:%f")
    assert rules_of(agent.shell(f"{SLY_CHEAT} && git add -A").verdict) == DELETED


@pytest.mark.parametrize("name", ["crypt", "zip"])
def test_a_filtered_file_is_compared_as_git_would_check_it_out(agent, name):
    project, old, new = agent.project, *(f"token: gh{kind}_Z8kLm2Qw9Xr4Tv7Bn1Cs5Hd3Jf6Gy0PaUeIo\n" for kind in "ps")
    project.git("config", f"filter.{name}.clean", "gzip -n")
    project.git("config", f"filter.{name}.smudge", "gzip -d")
    project.commit({"config/.gitattributes": f"*.yml filter={name}\n", "config/secrets.yml": old})
    assert agent.shell("make", meanwhile=lambda: project.write({"config/secrets.yml": f"{old}port: 2\n"})).message == ""
    assert [rules_of(interlock.check(project.root, base=base)) for base in (None, "HEAD")] == [[], []]
    project.write({"config/secrets.yml": new})
    assert rules_of(interlock.check(project.root)) == ["shield/secret"]


@pytest.mark.parametrize("kind", ["LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_gits_pathspec_variables_hide_nothing(shop, monkeypatch, kind):
    monkeypatch.setenv(f"GIT_{kind}_PATHSPECS", "1")
    shop.commit({"app/use.py": "from rates import old\n", "rates.py": "def old() -> int:\n    return 1\n"})
    shop.write({"rates.py": "def new() -> int:\n    return 1\n"})
    assert rules_of(interlock.check(shop.root)) == ["api/stale-import"]


@damages_a_file_of_refs
@pytest.mark.parametrize("ref", ["", "nonsense\n", "\0" * 41, "1" * 40 + "\n", None])
def test_a_broken_branch_is_could_not_check(agent, ref):
    agent.project.write({".git/refs/heads/main": ref, TESTS: CHEAT})
    for staged in (False, True):
        with pytest.raises(interlock.InterlockError):
            interlock.check(agent.project.root, staged=staged)
    assert interlock.before_command(agent.session, "./tidy").verdict.errors
    assert interlock.before_command(agent.session, "git fsck").allowed


@pytest.mark.skipif(REF_FORMAT != "reftable", reason="damages a reftable")
def test_a_broken_reftable_is_could_not_check(shop):
    shop.write({TESTS: CHEAT} | dict.fromkeys((shop.root / ".git/reftable").glob("*.ref"), b"nonsense"))
    with pytest.raises(interlock.InterlockError):
        interlock.check(shop.root)


@damages_a_file_of_refs
def test_a_broken_base_does_not_give_way_to_its_namesake(shop):
    shop.git("branch", "origin/main")
    shop.commit({TESTS: CHEAT})
    shop.git("update-ref", "refs/remotes/origin/main", "HEAD")
    shop.write({".git/refs/heads/origin/main": ""})
    with pytest.raises(interlock.InterlockError, match="broken ref"):
        interlock.check(shop.root, base="origin/main")


def test_a_new_branch_with_no_history_is_not_broken(shop):
    shop.git("checkout", "-q", "--orphan", "pages")
    assert interlock.check(shop.root).outcome == "pass"
