"""Cuts a change to the source into hunks that can each be reverted alone."""

import posixpath
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from interlock.codebase.change import FileChange
from interlock.codebase.test_files import words_of
from interlock.codebase.tree import Tree
from interlock.languages.definitions import Definition
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.source import source_tokens
from interlock.runner.cross.sides import SourceVersion

_FEW_LINES = 4
_LONG_FILE = 1_500
"""Past this many lines the exact diff takes seconds."""
_PROSE = (".md", ".rst", ".adoc", ".lock", "-lock.json", "-lock.yaml")


class Hunk(NamedTuple):
    file: FileChange
    old: range
    new: range
    """The indexes of the lines that it took out, and of those that it put in."""

    @property
    def place(self) -> str:
        return f"{self.file.path}:{self.new.start + 1}" if self.file.new else self.file.path

    @property
    def removed(self) -> list[str]:
        return _lines(self.file.old)[self.old.start : self.old.stop]

    @property
    def added(self) -> list[str]:
        return _lines(self.file.new)[self.new.start : self.new.stop]

    @property
    def lines(self) -> "list[Hunk]":
        """A hunk for each of its lines, if it alters a few of them one for one."""
        pairs = zip(self.old, self.new, strict=True) if 1 < len(self.old) == len(self.new) <= _FEW_LINES else ()
        return [Hunk(self.file, range(old, old + 1), range(new, new + 1)) for old, new in pairs]

    @property
    def only_removes(self) -> bool:
        return not "".join(self.added).strip()


class Hunks:
    """The hunks between an old source and the new one."""

    def __init__(self, source: SourceVersion, new: Tree) -> None:
        self._source = source
        olds = (SourceFile(path, data) for path, data in source.files.items() if data and not path.endswith(_PROSE))
        files = [FileChange(old, new.file(old.path)) for old in olds]
        self._by_file = {file: list(_cut(file)) for file in files if all(map(_has_lines, filter(None, file)))}

    def likeliest(self, test_file: SourceFile, tests: Tree, words: frozenset[str]) -> Iterator[Hunk]:
        """Yield the hunks that change code, first in a definition that the test names, then in a file it uses.

        `words` are those of the test and of its failure.
        """
        imports = test_file.imports if not test_file.excess else []
        used = {path for each in imports for path in tests.resolve(test_file.path, each)}

        def relevance(hunk: Hunk) -> tuple[bool, bool, int, bool]:
            path = hunk.file.path
            stem = posixpath.basename(path).partition(".")[0]
            is_used = path in used or stem in posixpath.basename(test_file.path)
            differing = words_of("\n".join(hunk.removed)) ^ words_of("\n".join(hunk.added))
            return (
                not words.isdisjoint(_names_around(hunk)),
                is_used,
                len(words & differing),
                bool(hunk.file.latest.language),
            )

        hunks = (hunk for hunks in self._by_file.values() for hunk in hunks)
        yield from filter(_changes_code, sorted(hunks, key=relevance, reverse=True))

    def reverted(self, hunk: Hunk) -> SourceVersion:
        """Return the new source without the hunk. An import or a constant that its old lines need comes back too."""
        old, new = ("\n".join(_lines(file)) for file in hunk.file)
        needed = (words_of(old) - words_of(new)) & words_of("\n".join(hunk.removed))
        top_level = (each for each in self._by_file[hunk.file] if "\n".join(each.removed).lstrip("\n")[:1].strip())
        others = [
            each for each in top_level if hunk not in (each, *each.lines) and needed & words_of("\n".join(each.removed))
        ]
        name = f"{self._source.name} at {hunk.place} {hunk.old}"
        return self._source._replace(name=name, files={hunk.file.path: _revert([hunk, *others])})


def _lines(file: SourceFile | None) -> list[str]:
    return file.lines if file else []


def _has_lines(file: SourceFile) -> bool:
    """Return whether its bytes can be cut at the lines of its text, so that a revert keeps its encoding."""
    return not (file.is_binary or file.excess) and file.data.count(b"\n") + 1 == len(file.lines)


def _cut(file: FileChange) -> Iterator[Hunk]:
    """Yield each run of changed lines, less the definitions that it adds: the new tests need those to load."""
    kept = _added_definition_lines(file)
    lines = [index for index in range(len(_lines(file.new))) if index not in kept]
    old, new = _lines(file.old), [_lines(file.new)[index] for index in lines]
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _LONG_FILE)
    for kind, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        if kind != "equal":
            position = lines[new_start - 1] + 1 if new_start else 0
            pieces = _runs(lines[new_start:new_stop]) or [range(position, position)]
            yield Hunk(file, range(old_start, old_stop), pieces[0])
            yield from (Hunk(file, range(old_stop, old_stop), piece) for piece in pieces[1:])


def _runs(indexes: Sequence[int]) -> list[range]:
    groups = ([index for _, index in group] for _, group in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]))
    return [range(group[0], group[-1] + 1) for group in groups]


def _added_definition_lines(file: FileChange) -> set[int]:
    """Return the line indexes of definitions whose names the old file never had. Others may override something."""
    assert file.old is not None
    known = words_of(file.old.text)
    definitions = file.new.definitions if file.new else []
    added = (each for each in definitions if each.name and each.name not in known and not each.is_nested)
    return {index for each in added for index in _extent(each)}


def _extent(definition: Definition) -> range:
    """Return the indexes of its lines, with its decorators."""
    parent = definition.node.parent()
    span = (parent if parent and parent.kind() == "decorated_definition" else definition.node).range()
    return range(span.start.line, span.end.line + 1)


def _names_around(hunk: Hunk) -> set[str]:
    assert hunk.file.old is not None
    lines = range(hunk.old.start - (not hunk.old), hunk.old.stop)
    extents = hunk.file.old.derive(_function_extents)
    return {name for name, extent in extents if extent.start < lines.stop and lines.start < extent.stop}


def _function_extents(file: SourceFile) -> list[tuple[str, range]]:
    return [(each.name, _extent(each)) for each in file.definitions if each.name and each.kind == "function"]


def _changes_code(hunk: Hunk) -> bool:
    new = hunk.file.new
    is_indented_anew = hunk.removed and list(map(str.strip, hunk.removed)) == list(map(str.strip, hunk.added))
    if new is None or new.language is None or (is_indented_anew and new.syntax.get("indented")):
        return True
    return source_tokens(SourceFile(new.path, _revert([hunk]))) != new.derive(source_tokens)


def _revert(hunks: list[Hunk]) -> bytes:
    old, lines = (file.data.split(b"\n") if file else [] for file in hunks[0].file)
    for hunk in sorted(hunks, key=lambda hunk: -hunk.new.start):
        lines[hunk.new.start : hunk.new.stop] = old[hunk.old.start : hunk.old.stop]
    return b"\n".join(lines)
