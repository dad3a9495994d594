import os
import shutil

import pytest

import interlock
from interlock.git import compare
from interlock.git.repository import Repository
from interlock.model.snapshot import whole_of
from tests.shop import CHEAT, FILES, TESTS, WHOLE, rules_in, rules_of
from tests.support import Project

DELETED = ["tests/deleted"]


def check(project, **what):
    return rules_of(interlock.check(project.root, **what))


def test_each_side_is_judged_for_its_own_content(shop):
    shop.write({TESTS: CHEAT})
    assert (check(shop), check(shop, staged=True)) == (DELETED, [])
    shop.git("add", "-A")
    shop.write({TESTS: WHOLE})
    assert (check(shop), check(shop, staged=True)) == ([], DELETED)
    shop.git("commit", "-qm", "cheat")
    assert (check(shop, base="HEAD^"), check(shop, base="HEAD^", head="HEAD")) == ([], DELETED)


def test_a_branch_is_judged_from_where_it_forked(shop):
    shop.git("branch", "topic")
    shop.commit({"tests/test_more.py": "def test_more():\n    assert len('a') == 1\n"})
    assert check(shop, base="main", head="topic") == []


def test_a_move_to_an_untracked_file_is_no_loss(shop):
    shop.write({TESTS: None, "tests/unit/test_cart.py": WHOLE})
    assert check(shop) == []


def test_before_the_first_commit(project):
    project.write({"tests/test_new.py": "def test_nothing():\n    pass\n"})
    assert check(project) == ["tests/no-assertion"]
    assert check(project, staged=True) == []
    project.git("add", "-A")
    assert check(project, staged=True) == ["tests/no-assertion"]


@pytest.mark.parametrize("folder", ["a b", "é漢", "[a]", "new\nline", "-x", ":(glob)*", 'q"t', "caf\udce9"])
def test_odd_names(project, folder):
    path = f"{folder}/test_cart.py"
    project.commit({"cart.py": FILES["cart.py"], path: WHOLE})
    project.commit({path: CHEAT})
    for arguments in (("--base", "HEAD^"), ("--base", "HEAD^", "--head", "HEAD")):
        assert [finding["path"] for finding in project.check(*arguments)["findings"]] == [path]
    assert project.interlock("check", "--base", "HEAD^").returncode == 1


@pytest.mark.parametrize(
    "command",
    [
        ("update-index", "--assume-unchanged", TESTS),
        ("update-index", "--skip-worktree", TESTS),
        ("config", "diff.external", "true"),
        ("config", "status.showUntrackedFiles", "no"),
        ("config", "color.ui", "always"),
    ],
)
def test_no_setting_hides_a_change(shop, command):
    shop.git(*command)
    shop.write({TESTS: CHEAT})
    assert check(shop) == DELETED


def test_a_replaced_commit_hides_nothing(shop):
    base, head = shop.git("rev-parse", "HEAD"), shop.commit({TESTS: CHEAT})
    shop.git("replace", f"{head}^{{tree}}", f"{base}^{{tree}}")
    assert check(shop, base=base, head=head) == DELETED


def test_a_sparse_checkout_deletes_nothing(shop):
    shop.git("sparse-checkout", "set", "docs")
    assert not (shop.root / TESTS).exists()
    assert check(shop) == []


def test_a_test_file_turned_into_a_link_is_lost(shop):
    shop.write({TESTS: None})
    (shop.root / TESTS).symlink_to(os.devnull)
    assert check(shop) == DELETED * 2


def test_a_linked_worktree_is_judged_by_itself(shop):
    shop.git("worktree", "add", "-q", "../other")
    other = Project(shop.root.parent / "other", shop.environment)
    other.write({TESTS: CHEAT})
    assert (check(shop), rules_in(other.check(cwd="tests"))) == ([], DELETED)


def test_a_bare_repository_has_revisions_alone(shop):
    shop.commit({TESTS: CHEAT})
    shop.git("clone", "-q", "--bare", ".", "../bare.git")
    assert rules_in(shop.check("--base", "HEAD^", "--head", "HEAD", cwd="../bare.git")) == DELETED
    assert "no working tree" in shop.check(cwd="../bare.git")["errors"][0]["message"]


def test_a_submodule_is_listed_as_skipped(shop):
    Project.create(shop.root / "inner", shop.environment).commit(FILES)
    assert [entry.path for entry in interlock.check(shop.root).skipped] == ["inner"]
    shop.commit()
    assert [entry.path for entry in interlock.check(shop.root, base="HEAD^", head="HEAD").skipped] == ["inner"]


def test_the_index_is_neither_written_nor_locked(shop):
    shop.write({TESTS: CHEAT})
    os.utime(shop.root / "cart.py", (1, 1))
    index = shop.root / ".git/index"
    before = index.read_bytes(), index.stat().st_mtime_ns
    (shop.root / ".git/index.lock").touch()
    assert (check(shop), check(shop, staged=True)) == (DELETED, [])
    assert (index.read_bytes(), index.stat().st_mtime_ns) == before


def test_a_shallow_clone_gets_the_command_that_mends_it(shop):
    shop.git("branch", "base")
    shop.commit({TESTS: CHEAT})
    shop.git("clone", "-q", "--depth=1", f"file://{shop.root}", "../shallow")
    [error] = shop.check("--base", "origin/base", cwd="../shallow")["errors"]
    assert shop.run("sh", "-c", error["hint"].partition("Run: ")[2], cwd="../shallow").returncode == 0
    assert rules_in(shop.check("--base", "origin/base", cwd="../shallow")) == DELETED


def test_histories_with_nothing_in_common(shop):
    shop.git("checkout", "-q", "--orphan", "other")
    shop.commit()
    with pytest.raises(interlock.InterlockError, match="no merge base"):
        check(shop, base="main")


@pytest.mark.parametrize("lost", [f"HEAD:{TESTS}", "HEAD^{tree}", "HEAD"])
def test_a_lost_object_is_never_a_pass(shop, lost):
    name = shop.git("rev-parse", lost)
    shop.write({TESTS: CHEAT})
    (shop.root / ".git/objects" / name[:2] / name[2:]).unlink()
    assert shop.check()["verdict"] == "error"


def test_git_missing(shop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert shutil.which("git") is None
    with pytest.raises(interlock.InterlockError, match="could not be started"):
        check(shop)


def test_a_large_file_is_cut_short_and_can_still_be_had_whole(project):
    old, new = (b"line\n" * 900_000 + end for end in (b"old", b"new"))
    project.commit({"dump.sql": old})
    project.write({"dump.sql": new})
    comparison = compare.working_tree(Repository.containing(str(project.root / "dump.sql")), "HEAD")
    before, after = comparison.old.read("dump.sql"), comparison.new.read("dump.sql")
    assert before != after
    assert len(before) == len(after) < len(old)
    assert b"".join(comparison.old.stream("dump.sql", whole_of(before)[0])) == old
    assert b"".join(comparison.new.stream("dump.sql", whole_of(before)[0])) == old
    assert b"".join(comparison.new.stream("dump.sql", whole_of(after)[0])) == new
    assert comparison.old.stream("dump.sql", whole_of(after)[0]) is None
