"""The answer to a look-up. A search that could not finish is an `error`, and one in doubt is `unknown`."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.lookup.query import Query, parse_query
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.text import plural, printable, shorten
from interlock.model.verdict import Failure

DEFAULT_LIMIT = 50
Status = Literal["found", "not_found", "unknown", "error"]
_LISTS = ("definitions", "references", "callers")


class Place(NamedTuple):
    path: str
    line: int
    name: str
    """A definition's qualified name. For a use, that of the definition around it."""
    kind: str
    """What a definition is. A caller is `resolved` or `by-name-only`."""
    text: str
    is_test: bool

    @classmethod
    def at(cls, tree: Tree, path: str, line: int, name: str, kind: str) -> "Place":
        file = tree.file(path)
        return cls(path, line, name, kind, file.line_at(line) if file else "", tree.is_test(path))


class Lookup(NamedTuple):
    status: Status
    message: str
    query: str = ""
    root: str = ""
    commit: str | None = None
    """HEAD. What is searched is the working tree on top of it."""
    definitions: tuple[Place, ...] = ()
    references: tuple[Place, ...] = ()
    callers: tuple[Place, ...] = ()
    omitted: int = 0
    near: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """What was not read or cannot be followed, and may define or call the name."""
    errors: tuple[Failure, ...] = ()

    def as_json(self) -> dict[str, object]:
        records = {name: [entry._asdict() for entry in getattr(self, name)] for name in _LISTS}
        records["errors"] = [error.as_json() for error in self.errors]
        return {"version": 1, **self._asdict(), **records, "near": list(self.near), "gaps": list(self.gaps)}

    def as_text(self) -> str:
        lines = [f"{self.status}: {self.message}"]
        for name in _LISTS:
            if places := getattr(self, name):
                lines += [f"{name}:", *(_describe(place) for place in places)]
        if self.omitted:
            lines.append(f"and {plural(self.omitted, 'more place')}; a higher limit shows them")
        if self.gaps:
            lines += ["not followed:", *(f"  {gap}" for gap in self.gaps)]
        if self.near:
            lines.append(f"near names: {', '.join(self.near)}")
        lines += [f"could not search: {error.message}. {error.hint}" for error in self.errors]
        if self.root:
            lines.append(f"searched: {self.root}, as it is now, on {self.commit[:12] if self.commit else 'no commit'}")
        return printable("\n".join(lines))


def look_up(folder: str, typed: str, limit: int, search: Callable[[Repository, Query], Lookup]) -> Lookup:
    """Search the checkout that holds a folder."""
    root, commit = "", None
    try:
        repository = Repository.at(folder)
        if not repository.has_worktree:
            raise InterlockError("there is no working tree here", "Change to a checkout of this repository.")
        root = repository.root
        commit = repository.head()
        answer = search(repository, parse_query(typed))
    except InterlockError as error:
        answer = Lookup("error", "the search did not finish", errors=(Failure(error.message, error.hint),))
    shown: dict[str, Any] = {
        name: tuple(_fit_to_show(place) for place in getattr(answer, name)[:limit]) for name in _LISTS
    }
    omitted = sum(len(getattr(answer, name)) - len(shown[name]) for name in _LISTS)
    shown |= {"message": mask(answer.message), "gaps": tuple(map(mask, answer.gaps[:limit]))}
    return answer._replace(query=typed, root=root, commit=commit, omitted=omitted, **shown)


def _fit_to_show(place: Place) -> Place:
    return place._replace(text=shorten(mask(place.text[:2000]), 160))


def _describe(place: Place) -> str:
    return f"  {place.path}:{place.line}  {f'{place.kind} {place.name}'.strip()}  |  {place.text}"
