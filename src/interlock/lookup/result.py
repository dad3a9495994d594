"""The question and the answer of a look-up. A search that could not finish is an `error`; one in doubt is `unknown`."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.languages.catalogue import language_of
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.text import plural, printable, shorten
from interlock.model.verdict import Failure

_NAME = r"#?(?:[^\W\d]|\$)[\w$]*"
_DOTTED = rf"{_NAME}(?:\.{_NAME})*"
_DECLARING = (
    r"\b(?:def|class|function\*?|func|fn|struct|enum|trait|interface|record|type|mod|module|namespace|macro_rules!)"
)
NAME_SUFFIXES = "?!"
"""What may end a method's name in Ruby, and is no part of the name elsewhere."""
_NO_OWNER = frozenset(("self", "cls", "this", "$this", "super", "Self", "crate", "prototype"))

DEFAULT_LIMIT = 50
Status = Literal["found", "not_found", "unknown", "error"]
_LISTS = ("definitions", "references", "callers")


class Query(NamedTuple):
    """What a look-up asks for."""

    name: str
    owners: tuple[str, ...] = ()
    """The classes, modules and folders written before the name."""
    path: str = ""
    wants_definition: bool = False
    suffix: str = ""
    """The `?` or `!` that was typed after the name."""

    def __str__(self) -> str:
        return ".".join((*self.owners, self.name))


def parse_query(typed: str) -> Query:
    """Parse a name as agents type it: `def as_sql`, `Cart.total`, `class Count(Aggregate)`, `cart.py::total`."""
    path, text = _split_path(typed.strip().strip("`'\""))
    text = _flatten(text)
    declared = re.search(rf"{_DECLARING}\s+\*?\s*({_DOTTED})", text)
    # With no keyword, the name is the last word before its parameters, value or type: `static int total(…)`.
    head = re.split(r"[(={:]|\b(?:extends|implements)\b", text)[0]
    written = [declared[1]] if declared else re.findall(_DOTTED, head)
    if not written:
        raise InterlockError(f"there is no name in `{typed}`", "Give a name, such as `total` or `Cart.total`.")
    *owners, name = written[-1].split(".")
    suffix = re.search(rf"{re.escape(name)}([{NAME_SUFFIXES}])", text)
    qualifiers = tuple(owner for owner in owners if owner not in _NO_OWNER)
    return Query(name, qualifiers, path, declared is not None, suffix[1] if suffix else "")


def _split_path(text: str) -> tuple[str, str]:
    path, separator, rest = text.partition(":")
    return (path.removeprefix("./"), rest.lstrip(":")) if separator and language_of(path) else ("", text)


def _flatten(text: str) -> str:
    """Rewrite each language's way to name a member as a dotted name."""
    for pattern, replacement in (
        (r"^from\s+\.*([\w.]+)\s+import\s+(\w+).*", r"\1.\2"),
        (r"^import\s+(?:type\s+)?\{?\s*([\w$.]+).*", r"\1"),
        (r"^@\w+(?:\([^)]*\))?\s+(?=\S)", ""),
        (r"<[^<>()]*(?:<[^<>()]*>[^<>()]*)*>|\[[^\[\]]*\]|(?<=\bpub)\(\w+\)|\(\)(?=\.)", ""),
        (r"(?:^|(?<=func ))\((?:\w+\s+)?\*?(\w+)\)\s*\.?\s*(?=\w)", r"\1."),  # Go's `func (c *Cart) Total`
        (r"(?<=\w)(?:::|#|->|/|\\|:(?=\w))", "."),
    ):
        text = re.sub(pattern, replacement, text)
    return text


class LookupPlace(NamedTuple):
    """A line that defines, uses or mentions the name."""

    path: str
    line: int
    name: str
    """A definition's qualified name. For a use, that of the definition around it."""
    kind: str
    """What a definition is. A caller is `resolved` or `by-name-only`."""
    text: str
    is_test: bool

    @classmethod
    def at(cls, tree: Tree, path: str, line: int, name: str, kind: str) -> "LookupPlace":
        file = tree.file(path)
        return cls(path, line, name, kind, file.line_at(line) if file else "", tree.is_test(path))


class Lookup(NamedTuple):
    """The answer to a look-up."""

    status: Status
    message: str
    query: str = ""
    root: str = ""
    commit: str | None = None
    """HEAD. What is searched is the working tree on top of it."""
    definitions: tuple[LookupPlace, ...] = ()
    references: tuple[LookupPlace, ...] = ()
    callers: tuple[LookupPlace, ...] = ()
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


def look_up(directory: str, typed: str, limit: int, search: Callable[[Repository, Query], Lookup]) -> Lookup:
    """Search the checkout that holds a directory, and mask and shorten the answer."""
    root, commit = "", None
    try:
        repository = Repository.at(directory)
        if not repository.has_worktree:
            raise InterlockError("there is no working tree here", "Change to a checkout of this repository.")
        root = repository.root
        commit = repository.head()
        answer = search(repository, parse_query(typed))
    except InterlockError as error:
        answer = Lookup("error", "the search did not finish", errors=(Failure(error.message, error.hint),))
    shown: dict[str, Any] = {name: tuple(_masked(place) for place in getattr(answer, name)[:limit]) for name in _LISTS}
    omitted = sum(len(getattr(answer, name)) - len(shown[name]) for name in _LISTS)
    shown |= {"message": mask(answer.message), "gaps": tuple(map(mask, answer.gaps[:limit]))}
    return answer._replace(query=typed, root=root, commit=commit, omitted=omitted, **shown)


def _masked(place: LookupPlace) -> LookupPlace:
    return place._replace(text=shorten(mask(place.text[:2000]), 160))


def _describe(place: LookupPlace) -> str:
    return f"  {place.path}:{place.line}  {f'{place.kind} {place.name}'.strip()}  |  {place.text}"
