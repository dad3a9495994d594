"""Finds where the next commit starts from: HEAD, or what git would make of the merge or pick in progress."""

import os
import re
from typing import NamedTuple

from interlock.git.command import STAND_IN_IDENTITY
from interlock.git.repository import Repository
from interlock.git.snapshots import BlobReader
from interlock.git.status import REGULAR_FILE

_EPOCH = "@0 +0000"  # so that asking twice makes one object

Files = dict[str, bytes | None]


class Conflict(NamedTuple):
    """The files that git could not merge, as each side had them."""

    base: Files
    ours: Files
    theirs: Files


class StartingPoint(NamedTuple):
    tree: str
    conflict: Conflict | None = None


def starting_point(repository: Repository) -> StartingPoint:
    head = repository.head()
    if head is None:
        return StartingPoint(repository.empty_tree())
    if merged := _commits_being_merged(repository):
        return automatic_merge(repository, head, merged)
    if picked := _commit_being_picked(repository):
        return automatic_pick(repository, head, picked)
    return StartingPoint(head)


def is_clean_rebase_pick(repository: Repository) -> bool:
    """Return whether a rebase is making this commit untouched. Git drops `CHERRY_PICK_HEAD` whenever one stops."""
    is_rebasing = os.path.exists(os.path.join(repository.git_dir, "rebase-merge"))
    return is_rebasing and bool(repository.root_refs("CHERRY_PICK_HEAD"))


def has_conflict_marker(data: bytes | None) -> bool:
    return data is not None and (data.startswith(b"<<<<<<< ") or b"\n<<<<<<< " in data)


def automatic_merge(repository: Repository, ours: str, others: list[str]) -> StartingPoint:
    for other in others[:-1]:  # an octopus merge is made one head at a time
        ours = _scratch_commit(repository, _merge(repository, ours, other).tree, ours, other)
    return _merge(repository, ours, others[-1])


def automatic_pick(repository: Repository, onto: str, picked: str) -> StartingPoint:
    # `merge-tree --merge-base` needs git 2.40. Our tree on top of the picked commit's parent has the same effect.
    parent = repository.find_commit(f"{picked}^")
    return _merge(repository, _scratch_commit(repository, f"{onto}^{{tree}}", *filter(None, [parent])), picked)


def _commits_being_merged(repository: Repository) -> list[str]:
    if heads := repository.control_file("MERGE_HEAD"):
        return heads.split()
    # `merge --squash` records its commits only in the message, newest first.
    squashed = repository.control_file("SQUASH_MSG")
    return re.findall(r"^commit ([0-9a-f]{40,64})$", squashed, re.MULTILINE)[:1] if squashed else []


def _commit_being_picked(repository: Repository) -> str | None:
    refs = repository.root_refs("CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD")
    if picked := refs.get("CHERRY_PICK_HEAD"):
        return picked
    if os.path.isdir(os.path.join(repository.git_dir, "rebase-apply")):
        return refs.get("REBASE_HEAD")
    done = repository.control_file("rebase-merge/done")
    if not done:
        return None if "REVERT_HEAD" in refs else _commit_picked_without_committing(repository)
    step = re.match(r"([prefs])[a-z]* (?:-[cC] )?([0-9a-f]{7,64})\b", done.splitlines()[-1])
    if step is None or (step[1] == "e" and repository.control_file("rebase-merge/amend")):
        return None  # an `edit` step has made its commit already, and what follows is the person's own work
    return step[2]


def _commit_picked_without_committing(repository: Repository) -> str | None:
    """Return the commit of a `cherry-pick --no-commit`, which git records only by its message."""
    subject = (repository.control_file("MERGE_MSG") or "").partition("\n")[0]
    if not subject:
        return None
    search = ("rev-list", "--no-commit-header", "--format=%H %s", "--fixed-strings", f"--grep={subject}", "--no-merges")
    found = [line.partition(" ") for line in repository.git.text(*search, "--all", "^HEAD", "--").splitlines()]
    same = [commit for commit, _, its_subject in found if its_subject == subject]
    return same[0] if len(same) == 1 else None


def _merge(repository: Repository, ours: str, theirs: str) -> StartingPoint:
    merge = ("merge-tree", "--write-tree", "-z", "--no-messages", "--allow-unrelated-histories", ours, theirs)
    tree, *unmerged = repository.git.records(*merge, allow=[1])
    entries = [(*about.split(), path) for about, path in (record.split("\t", 1) for record in unmerged if record)]
    if not entries:
        return StartingPoint(tree)
    blobs = BlobReader(repository.git)
    sides: list[Files] = [dict.fromkeys(entry[-1] for entry in entries) for _ in Conflict._fields]
    for mode, blob, stage, path in entries:
        if mode.startswith(REGULAR_FILE):
            sides[int(stage) - 1][path] = blobs.require(blob, path)
    return StartingPoint(tree, Conflict(*sides))


def _scratch_commit(repository: Repository, tree: str, *parents: str) -> str:
    """Make a commit that nothing refers to, which git's own clean-up removes."""
    flags = [word for parent in parents for word in ("-p", parent)]
    git = repository.git.with_variables(**STAND_IN_IDENTITY, GIT_AUTHOR_DATE=_EPOCH, GIT_COMMITTER_DATE=_EPOCH)
    return git.text("commit-tree", "--no-gpg-sign", "-m", "scratch", *flags, tree)
