"""Reads commits, the reflog and the stash."""

import os
from typing import NamedTuple

from interlock.git.repository import Repository
from interlock.model.errors import InterlockError

_REFLOG_DEPTH = 1000
_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Commit(NamedTuple):
    id: str
    subject: str


def newest_commits(repository: Repository, count: int) -> list[Commit]:
    """Return the newest commits with one parent: a merge holds others' work, and a first commit changes nothing."""
    head = repository.head()
    if head is None:
        raise InterlockError("this repository has no commits yet", "`interlock check` judges what is not committed.")
    wanted = ("--min-parents=1", "--max-parents=1", f"--max-count={count}")
    return _commits(repository.git.text("rev-list", "--no-commit-header", "--format=%H %s", *wanted, head, "--"))


def commit_time(repository: Repository, commit: str) -> int:
    return int(repository.git.text("rev-list", "--no-commit-header", "--format=%ct", "--max-count=1", commit, "--"))


def commit_at(repository: Repository, head: str, moment: float) -> str:
    """Return the commit that a branch was on at that moment, or its first one if it has none so old."""
    search = ("rev-list", "--first-parent", "--max-count=1", head)
    old_enough = repository.git.text(*search, f"--min-age={int(moment)}", "--")
    return old_enough or repository.git.text(*search, "--max-parents=0", "--")


def moves_since(repository: Repository, commit: str | None) -> list[Commit]:
    """Return where HEAD has been since `commit`, oldest first, each with the reflog's words for the move."""
    log = ("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", f"--max-count={_REFLOG_DEPTH}")
    moves = _commits(repository.git.text(*log, "HEAD", "--"))
    count = next((number for number, move in enumerate(moves) if move.id == commit), 0 if commit else len(moves))
    return moves[:count][::-1]


def stashes(repository: Repository) -> list[str]:
    """Return the commit of each stash entry, newest first."""
    return repository.git.text("stash", "list", "--format=%H").split()


def is_ancestor(repository: Repository, commit: str, of: str) -> bool:
    return repository.git.attempt("merge-base", "--is-ancestor", commit, of, allow=[1])[0] == 0


def branch_start(repository: Repository, head: str) -> str | None:
    """Return where `head` left the default branch, or nothing if there is none that shares its history."""
    branch = next(filter(None, map(repository.find_commit, _DEFAULT_BRANCHES)), None)
    _, found = repository.git.attempt("merge-base", branch, head, allow=[1]) if branch else (1, b"")
    return found.decode().strip() or None


def was_changed(repository: Repository, path: str, after: str | None, until: str) -> bool:
    """Return whether a commit that `until` holds, and `after` does not, touches a path."""
    revisions = [until, f"^{after}"] if after else [until]
    search = ("rev-list", "--max-count=1", "--ignore-missing", *revisions)
    return bool(repository.git.text(*search, "--", f":(literal){path}"))


def last_change(repository: Repository, path: str, until: str) -> str | None:
    """Return the newest commit that `until` holds and that touches a path."""
    return repository.git.text("rev-list", "--max-count=1", until, "--", f":(literal){path}") or None


def commits_touching(repository: Repository, path: str, after: str, until: str) -> list[str]:
    """Return the commits in `after..until` that touch a path, oldest first. Merges are left out."""
    search = ("rev-list", "--reverse", "--topo-order", "--min-parents=1", "--max-parents=1", until, f"^{after}")
    return repository.git.text(*search, "--", f":(literal){path}").split()


def ever_held(repository: Repository, head: str, path: str, text: str) -> bool:
    """Return whether any commit up to `head` had a file at this path, with this text in it."""
    search = [f"-S{text}", "--no-textconv"] if text else []
    log = ("log", "--max-count=1", "--format=%H", "--no-show-signature", *search)
    return bool(repository.git.text(*log, head, "--", f":(literal){path}"))


def carry_over(repository: Repository, onto: bytes | None, old: bytes | None, new: bytes | None) -> bytes | None:
    """Make the change from `old` to `new` in a third version too. Where the two disagree, `new` wins."""
    if old == new:
        return onto
    if onto is None or old is None or new is None or onto in (old, new) or b"\0" in onto + old + new:
        return new
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        paths = [os.path.join(folder, name) for name in ("onto", "old", "new")]
        for path, data in zip(paths, (onto, old, new), strict=True):
            with open(path, "wb") as file:
                file.write(data.replace(b"\r\n", b"\n"))
        return repository.git.output("merge-file", "--stdout", "--theirs", *paths)


def _commits(text: str) -> list[Commit]:
    return [Commit(*line.partition(" ")[::2]) for line in text.split("\n") if line]
