"""What every kind of contract reports: a break, and the uses that it reaches."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.contracts.touched import CODE
from interlock.languages.source_file import SourceFile
from interlock.model.snapshot import Snapshot
from interlock.model.verdict import Failure, Skipped

Parsed = TypeVar("Parsed")
PAGES = (".vue", ".svelte", ".astro", ".html")
"""Files whose `<script>` elements are read as TypeScript."""
USERS = (*CODE, *PAGES)


class ContractError(Exception):
    """A contract that does not parse."""


class Location(NamedTuple):
    path: str
    line: int
    is_old: bool = False
    """It is gone, so the line is the old file's."""

    def __str__(self) -> str:
        return f"{'was at ' if self.is_old else ''}{self.path}:{self.line}"


class BrokenUse(NamedTuple):
    path: str
    line: int
    excerpt: str
    what: str
    """What the line does, as in "this request still sends it"."""
    doubt: str = ""
    """What could not be shown, if anything. A use with a doubt never blocks."""


class Break(NamedTuple):
    """Something that a contract offered and no longer does."""

    key: str
    subject: str
    change: str
    """What became of the subject, as in "is gone"."""
    at: Location
    uses: list[BrokenUse]
    corrupts_data: bool = False
    """Stored messages and running programs are misread, whatever the source says."""


class Searched(NamedTuple):
    """A checkout that may use a contract."""

    tree: Tree
    prefix: str = ""
    """What leads from this repository's root to it."""

    def files_with(self, words: Iterable[str], endings: Sequence[str] = USERS) -> Iterator[SourceFile]:
        """Yield the files that hold any of the words, less dependencies and bundles."""
        for path in self.tree.grep(sorted(set(words)), [f"*{ending}" for ending in endings]):
            is_foreign = re.search(r"(?:^|/)(?:node_modules|vendor|site-packages)/|\.min\.js$", path)
            if not is_foreign and (file := self.tree.file(path)):
                yield file

    def use(self, file: SourceFile, line: int, what: str, doubt: str = "") -> BrokenUse:
        """`file` may be the script of a page."""
        path = file.path.removesuffix(".ts") if file.path.removesuffix(".ts").endswith(PAGES) else file.path
        return BrokenUse(self.prefix + path, line, file.line_at(line), what, doubt)


class ContractSearch:
    """A change, the checkouts in which its contracts may be used, and what could not be read."""

    def __init__(self, change: Change, consumers: Callable[[], dict[str, Snapshot]]) -> None:
        self.change = change
        self.notes: list[Skipped | Failure] = []
        self._consumers = consumers

    @cached_property
    def checkouts(self) -> list[Searched]:
        """This one and its consumers. They are looked for only once something is broken."""
        others = (Searched(Tree(snapshot), f"{path}/") for path, snapshot in self._consumers().items())
        return [Searched(self.change.new), *others]

    def not_read(self, path: str, reason: str) -> None:
        note = Skipped(path, reason, unread=True)
        self.notes += [] if note in self.notes else [note]

    def code_of(self, checkout: Searched, file: SourceFile) -> SourceFile | None:
        """Return a file as code that can be parsed. One that is past a limit is noted."""
        code = file.derive(_script_of) if file.path.endswith(PAGES) else file
        if code.excess:
            self.not_read(checkout.prefix + file.path, f"it may use a changed contract, but: {code.excess.reason}")
        return None if code.excess else code

    def both_sides(self, paths: Iterable[str], parse: Callable[[Tree, SourceFile], Parsed]) -> "ParsedSides[Parsed]":
        """Return the files' contracts before and after. One that does not parse is noted, and left out of both."""
        found: ParsedSides[Parsed] = ParsedSides({}, {}, [])
        for path in paths:
            (old, old_error), (new, error) = (_parsed(tree, path, parse) for tree in (self.change.old, self.change.new))
            if error and old:
                hint = "Mend it, so that it can be compared with what it was."
                self.notes.append(Failure(f"the contract {path} was not read: {error}", hint, path))
            elif error or old_error:
                self.not_read(path, f"this contract does not parse: {error}" if error else _was_unread(old_error))
            if error and not old_error:
                found.unread.append(path)
            found.old.update({path: old} if old and not error else {})
            found.new.update({path: new} if new else {})
        return found

    def unchanged(self, files: Iterable[SourceFile], parse: Callable[[Tree, SourceFile], Parsed]) -> dict[str, Parsed]:
        """Return the contracts in files that the change left alone. One that does not parse is noted."""
        found = {}
        for file in files:
            parsed, error = _parsed(self.change.new, file.path, parse)
            if error:
                self.not_read(file.path, f"this contract does not parse: {error}")
            found.update({file.path: parsed} if parsed else {})
        return found


class ParsedSides(NamedTuple, Generic[Parsed]):
    old: dict[str, Parsed]
    new: dict[str, Parsed]
    unread: list[str]
    """The files that the change added or left unreadable. What seems to be gone may have moved there."""

    @property
    def doubt(self) -> str:
        return f"{self.unread[0]} was not read" if self.unread else ""


def _was_unread(error: str) -> str:
    return f"this contract did not parse before the change, so there is nothing to compare it with: {error}"


def _parsed(tree: Tree, path: str, parse: Callable[[Tree, SourceFile], Any]) -> tuple[Any, str]:
    file = tree.file(path)
    if file is None or file.excess:
        return None, (file.why_unreadable or "") if file else ""
    try:
        return parse(tree, file), ""
    except ContractError as error:
        return None, " ".join(str(error).split())[:200]


def _script_of(page: SourceFile) -> SourceFile:
    """Return a page's scripts as a file of their own, each on its own lines."""
    pieces = re.split(r"(?is)<script\b[^>\n]*>(.*?)</script>|\A---(.*?\n)---", page.text)
    kept = ((each or "") if index % 3 else "\n" * each.count("\n") + ";" for index, each in enumerate(pieces))
    return SourceFile(f"{page.path}.ts", "".join(kept).encode(errors="replace"))


def words_of(name: str) -> list[str]:
    """Return the words of a name in any style, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def spellings(name: str) -> set[str]:
    """Return a name as generators write it: as it is, in snake case, and in both camel cases."""
    pascal = "".join(word.title() for word in words_of(name))
    kept = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
    return {
        name,
        "_".join(words_of(name)),
        *(form for each in (pascal, kept) for form in (each, each[:1].lower() + each[1:])),
    } - {""}
