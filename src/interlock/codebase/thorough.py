"""What must be done before a look-up may say `not_found`."""

import os
import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches

from interlock.codebase.lookup import Lookup
from interlock.codebase.query import Query
from interlock.codebase.search import Search
from interlock.codebase.tree import Tree
from interlock.codebase.views import Mounted, Shifted
from interlock.languages.catalogue import language_of
from interlock.model.errors import InterlockError
from interlock.repo.git import Git
from interlock.repo.repository import Repository
from interlock.repo.snapshots import Disk

_NEAR_NAMES = 5
_SUBMODULE = "160000"


def search_thoroughly(report: Callable[[Search], Lookup], repository: Repository, query: Query) -> Lookup:
    """A miss by `git grep` is tried again on every file, those of the repositories inside this one too."""
    tree = Tree(Disk(repository.git))
    answer = report(Search(tree, query))
    if answer.status != "not_found":
        return answer
    if not tree.paths():
        raise InterlockError("git lists no files here", "Change to your project's folder.")
    inner = list(_inner_repositories(repository.root, ""))
    present = [folder for folder in inner if os.path.exists(os.path.join(repository.root, folder, ".git"))]
    others = [Shifted(Disk(Git(os.path.join(repository.root, folder))), folder) for folder in present]
    search = Search(Mounted(tree, others, repository.root), query, reads_all=True)
    answer = report(search)
    if answer.status != "not_found":
        return answer
    if absent := [folder for folder in inner if folder not in present]:
        raise InterlockError(
            f"`{query}` is not in the files that are here, but the submodule {absent[0]} is not checked out",
            "Run `git submodule update --init --recursive`.",
        )
    return answer._replace(near=_near_names(search))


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
    defined = (next(search.declared_as(word), None) for folded in dict.fromkeys(alike) for word in spellings[folded])
    names = (found.declared.qualified_name for found in (*search.namesakes, *defined) if found)
    return tuple(dict.fromkeys(names))[:_NEAR_NAMES]


def _fold(name: str) -> str:
    return name.lower().replace("_", "")
