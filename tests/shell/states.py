"""The repositories in which commands are judged. No command is ever run, so each is built once."""

import json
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
POLICIES = {
    "listed": f"protect = ['src/util.py']\ndeny_commands = {DENIED}",
    "pushing": "deny_commands = ['git push origin main', 'git push fork HEAD:release/*', 'git push backup --force']",
}
SCRIPTS = {
    "db:reset": "prisma migrate reset --force",
    "db:reset:test": "prisma migrate reset --force",
    "db:drop": "echo not here",
    "db:push": "prisma db push",
    "reinit": "npm run stop && docker compose up -d",
    "stop": "docker compose down -v",
    "prebootstrap": "psql shop < db/wipe.sql",
    "bootstrap": "node seed.js",
    "loop": "npm run loop",
    "test": "prisma migrate reset --force && vitest",
    "clean": "rm -rf dist",
}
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


def data(project):
    """A clean tree with scripts for its database, and ignored files of which some are data."""
    start(project)
    ignored = "*.sqlite3\n*.db\n*.tfstate\ndata/\nmedia/\nreports/\n.cache/\n.claude/settings.local.json\n"
    project.commit(
        {
            ".gitignore": COMMITTED[".gitignore"] + ignored,
            "package.json": "\ufeff" + json.dumps({"scripts": SCRIPTS}),
            "web/package.json": "{",
            "db/wipe.sql": "-- Start again.\r\nDROP TABLE IF EXISTS orders;\r\nCREATE TABLE orders (id int);\r\n",
            "db/wide.sql": "TRUNCATE orders;".encode("utf-16"),
            "db/report.sql": "SELECT 'DROP TABLE orders';",
            "db/wipe.js": "db.orders.drop();",
        }
    )
    kept = ("shop.sqlite3", "data/pg/PG_VERSION", "data/app.db", "media/uploads/1.png", "db/terraform.tfstate")
    rebuilt = ("test.db", "build/index.db", ".cache/http.sqlite3", "reports/a.html", "reports/node_modules/a/b.db")
    project.write(dict.fromkeys((*kept, *rebuilt), "content") | {"empty.db": "", ".claude/settings.local.json": "{}"})


def pushing(project):
    """On main, which follows origin. `topic` follows origin's main too, and `mine` is pushed to a fork."""
    start(project)
    for name in ("topic", "mine", "next"):
        project.git("branch", name)
    project.git("update-ref", "refs/remotes/origin/main", "main")
    settings = {"branch.mine.pushRemote": "fork", "remote.fork.url": "../fork.git"}
    for name in ("main", "topic"):
        settings |= {f"branch.{name}.remote": "origin", f"branch.{name}.merge": "refs/heads/main"}
    for key, value in settings.items():
        project.git("config", key, value)
    for refspec in ("refs/heads/next:refs/heads/release/next", "refs/heads/mine"):
        project.git("config", "--add", "remote.fork.push", refspec)


BUILDERS = {
    **dict.fromkeys(("dirty", "own_work", "listed"), dirty),
    **{builder.__name__: builder for builder in (branches, merging, data, pushing)},
}
