"""The repositories in which commands are judged. No command is ever run, so each is built once."""

from pathlib import Path

from tests.support import Project

COMMITTED = {
    "interlock.toml": "version = 1\n",
    ".claude/settings.json": '{"hooks": {}}\n',
    ".gitignore": "build/\ndist/\nnode_modules/\n.venv/\n__pycache__/\n.env\nvendored/\n",
    ".pre-commit-config.yaml": "repos: []\n",
    "src/app.py": "def double(n: int) -> int:\n    return n * 2\n",
    "src/util.py": "def half(n: int) -> int:\n    return n // 2\n",
    "tests/test_app.py": "from src.app import double\n\n\ndef test_double():\n    assert double(2) == 4\n",
}
DENIED = [
    *("terraform apply", "npm publish", "kubectl delete", "docker system prune -a", "docker system prune --all"),
    *("make deploy-*", "sudo", "twine upload", "uv run publish"),
]
POLICIES = {"listed": f"protect = ['src/util.py']\ndeny_commands = {DENIED}"}
MADE_BY_AGENT = {"own_work": frozenset({"src/app.py", "notes.txt"})}


def start(project):
    project.commit(COMMITTED | {"interlock.toml": "", ".claude/settings.json": "{}\n"})
    project.commit(COMMITTED)
    project.write({".git/hooks/pre-commit": "#!/bin/sh\n", ".git/hooks/update.sample": ""})
    project.git("remote", "add", "origin", "../origin.git")


def dirty(project):
    """The user has edited src/app.py, written notes.txt and stashed a change."""
    start(project)
    (project.root / "policy-link").symlink_to("interlock.toml")
    project.git("add", "policy-link")
    project.git("commit", "-q", "--amend", "--no-edit")
    for name, alias in {"quick": "commit -n", "wipe": "!git reset --hard", "st": "status"}.items():
        project.git("config", f"alias.{name}", alias)
    project.write({"src/util.py": "# stashed\n"})
    project.git("stash", "-q")
    project.write({"src/app.py": "def double(n: int) -> int:\n    return n + n\n", "notes.txt": "mine\n"})
    project.write({"build/out.o": "object\n"})


def branches(project):
    """A clean tree that has diverged from its remote, with branches, stashes and neighbours of every kind."""
    start(project)
    project.git("branch", "merged")
    for name in ("unmerged", "squashed", "landed", "theirs", "ahead"):
        project.git("checkout", "-q", "-b", name, "main")
        project.commit({f"{name}.txt": name})
    project.git("checkout", "-q", "main")
    for name, remote in {"theirs": "theirs", "ahead": "main"}.items():
        project.git("update-ref", f"refs/remotes/origin/{remote}", name)
        project.git("branch", "-D", name)
    for name in ("main", "landed"):
        project.git("config", f"branch.{name}.remote", "origin")
        project.git("config", f"branch.{name}.merge", f"refs/heads/{name}")
    project.git("config", "core.hooksPath", ".githooks")
    for files in ({"idea.txt": "never applied\n"}, {"src/util.py": "# applied\n"}):
        project.write(files)
        project.git("stash", "-q", "-u")
    project.commit({"squashed.txt": "squashed", "src/util.py": "# applied\n", ".env": "KEY=1\n"})
    neighbours(project, Path(project.environment["HOME"]))


def neighbours(project, home):
    project.git("worktree", "add", "-q", "--detach", home / "linked", "merged")
    (home / "linked/draft.txt").write_text("draft\n")
    for root in (home / "other", project.root / "vendored/clone"):
        other = Project.create(root, project.environment)
        other.commit({"a.txt": "a\n"})
        other.write({"draft.txt": "draft\n"})


def merging(project):
    start(project)
    project.git("checkout", "-q", "-b", "topic")
    project.commit({"src/util.py": "# theirs\n", "src/app.py": "# theirs\n", ".pre-commit-config.yaml": None})
    project.git("checkout", "-q", "main")
    project.commit({"src/util.py": "# ours\n"})
    assert project.run("git", "merge", "topic").returncode == 1


BUILDERS = {"dirty": dirty, "own_work": dirty, "listed": dirty, "branches": branches, "merging": merging}
