"""Where a look-up searches, and what it must do before it may report a miss."""

import os
import re
from collections.abc import Callable, Iterator, Sized
from difflib import get_close_matches

import tomli

from interlock.codebase.tree import Tree
from interlock.git.command import Git
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.languages.catalogue import language_of
from interlock.lookup.query import Query
from interlock.lookup.result import Lookup
from interlock.lookup.search import Search
from interlock.model.errors import InterlockError
from interlock.policy.settings import POLICY_FILE
from interlock.symbols.consumers import find_consumers
from interlock.symbols.views import Mounted, Shifted

_NEAR_NAMES = 5
_SUBMODULE = "160000"


def search_thoroughly(
    report: Callable[[Search, list[str]], Lookup],
    hits: Callable[[Lookup], Sized],
    repository: Repository,
    query: Query,
) -> Lookup:
    """Search the checkout, the repositories inside it and its consumers.

    `report` is also given those that could not be searched. An answer with no `hits` is tried again on every file.
    """
    own, root = Tree(Disk(repository.git)), repository.root
    if not own.paths():
        raise InterlockError("git lists no files here", "Change to your project's folder.")
    inner = list(_inner_repositories(root, ""))
    present = [folder for folder in inner if os.path.exists(os.path.join(root, folder, ".git"))]
    submodules = [f"the submodule {folder}, which is not checked out" for folder in inner if folder not in present]
    consumers, unread = _consumers(own, root)
    left_out = _left_out(repository)
    absent = [*submodules, *left_out, *unread]
    others = [*(Shifted(Disk(Git(os.path.join(root, folder))), folder) for folder in present), *consumers]
    tree = Mounted(own, others, root) if others else own
    answer = report(Search(tree, query), absent)
    if answer.status == "found" and hits(answer):
        return answer
    search = Search(tree, query, reads_all=True)
    answer = report(search, absent)
    if answer.status == "not_found" and submodules:
        raise InterlockError(
            f"`{query}` is not in the files that are here, but may be in {submodules[0]}",
            "Run `git submodule update --init --recursive`.",
        )
    if answer.status == "not_found" and left_out:
        answer = answer._replace(status="unknown", message=f"`{query}` may be in {left_out[0]}", gaps=tuple(absent))
    return answer._replace(near=_near_names(search)) if answer.status in ("not_found", "unknown") else answer


def _consumers(tree: Tree, root: str) -> tuple[list[Shifted], list[str]]:
    """The policy's consumers, and a description of each that cannot be searched."""
    try:
        listed = tomli.loads(tree.text(POLICY_FILE) or "").get("consumer", [])
        snapshots, absent = find_consumers(root, listed)
    except (tomli.TOMLDecodeError, KeyError, TypeError):
        return [], [f"the consumers in {POLICY_FILE}, which does not load"]
    present = [Shifted(snapshot, folder) for folder, snapshot in snapshots.items()]
    return present, [f"the consumer {one.path}, which is not checked out" for one in absent]


def _left_out(repository: Repository) -> list[str]:
    """A description of the source files that a sparse checkout does not hold, if there are any."""
    skipped = (entry[2:] for entry in repository.git.records("ls-files", "-z", "-t") if entry.startswith("S "))
    absent = [path for path in skipped if language_of(path) and not os.path.exists(os.path.join(repository.root, path))]
    return [f"the files that the sparse checkout leaves out, such as {path}" for path in absent[:1]]


def _inner_repositories(root: str, prefix: str) -> Iterator[str]:
    """Submodules and untracked clones, the deepest first."""
    git = Git(os.path.join(root, prefix))
    linked = [entry.split("\t", 1)[1] for entry in git.records("ls-files", "-z", "-s") if entry.startswith(_SUBMODULE)]
    cloned = [path[:-1] for path in git.records("ls-files", "-z", "--others", "--exclude-standard") if path[-1] == "/"]
    for folder in (prefix + name for name in linked + cloned):
        if os.path.exists(os.path.join(root, folder, ".git")):
            yield from _inner_repositories(root, f"{folder}/")
        yield folder


def _near_names(search: Search) -> tuple[str, ...]:
    """Definitions of this name under another owner, then those that are spelled nearly alike."""
    name, texts = search.query.name, (search.tree.text(path) or "" for path in search.tree.paths() if language_of(path))
    spellings: dict[str, list[str]] = {}
    for word in sorted({word for text in texts for word in re.findall(r"[^\W\d]\w{2,}", text)} - {name}):
        spellings.setdefault(_fold(word), []).append(word)
    alike = get_close_matches(_fold(name), spellings, n=2 * _NEAR_NAMES, cutoff=0.75)
    alike += sorted((folded for folded in spellings if _fold(name) in folded), key=len)[:_NEAR_NAMES]
    defined = (
        next(search.finder.declared_as(word), None) for folded in dict.fromkeys(alike) for word in spellings[folded]
    )
    names = (found.declared.qualified_name for found in (*search.namesakes, *defined) if found)
    return tuple(dict.fromkeys(names))[:_NEAR_NAMES]


def _fold(name: str) -> str:
    return name.lower().replace("_", "")
