"""What a rule is given: two trees, and the files that differ between them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.model.memo import Memo

_COMMON_LINE = 20  # a line in more new files than this says nothing of where a file went


class FileChange(NamedTuple):
    """One file, before and after. It has no `old` if it was added, and no `new` if it was deleted."""

    old: SourceFile | None
    new: SourceFile | None

    @property
    def latest(self) -> SourceFile:
        file = self.new or self.old
        assert file is not None
        return file

    @property
    def path(self) -> str:
        return self.latest.path

    def undone(self) -> "FileChange":
        """Return the same file with its sides swapped."""
        return FileChange(self.new, self.old)

    def narrowed(self) -> "FileChange":
        """Return the file less the functions that did not change, where that can be told without parsing it."""
        from interlock.languages.narrowing import narrowed

        return FileChange(*narrowed(self.old, self.new)) if self.old and self.new else self

    def added_lines(self) -> list[int]:
        """Return the numbers of the new lines that the old file did not have anywhere."""
        return _lines_only_in(self.new, self.old)

    def removed_lines(self) -> list[int]:
        return _lines_only_in(self.old, self.new)

    def inserted_text(self) -> str | None:
        """Return the lines that were inserted, if every old line is still there and in its order. Else None."""
        if self.old is None or self.new is None or self.old.path != self.new.path:
            return None
        waiting, inserted = self.old.lines[::-1], []
        for line in self.new.lines:
            if waiting and waiting[-1] == line:
                waiting.pop()
            else:
                inserted.append(line)
        return None if waiting else "\n".join(inserted)


class Change(Memo):
    """The two sides of a change, and the files that differ."""

    def __init__(
        self,
        old: Tree,
        new: Tree,
        judged: Sequence[str],
        touched: Sequence[str],
        root: str = "",
        unparsed: Sequence[FileChange] = (),
        since_commit: "Callable[[], Change] | None" = None,
        agent_paths: frozenset[str] = frozenset(),
    ) -> None:
        self.old = old
        self.new = new
        self.judged = judged
        """The paths that differ, less those that are excluded, binary or unparsed."""
        self.touched = touched
        """All the paths that differ."""
        self.root = root
        self.unparsed = unparsed
        """The files that are generated or past a limit, and so are read only as text."""
        self._since_commit = since_commit
        self.agent_paths = agent_paths

    def with_earlier_work(self) -> Iterator["Change"]:
        """Yield the change and then, for an agent's turn, the same with all uncommitted work that came before it."""
        yield self
        if self._since_commit and self._since_commit().touched:
            yield self._since_commit()

    @property
    def committed(self) -> Tree:
        """The old side or, for an agent's turn, the last commit."""
        return self._since_commit().old if self._since_commit else self.old

    def only(self, files: Sequence[FileChange]) -> "Change":
        """Return the same change, with just these of its files to be read."""
        paths = {source_file.path for file in files for source_file in file if source_file}
        judged = [path for path in self.judged if path in paths]
        unparsed = [file for file in self.unparsed if file.path in paths]
        return Change(
            self.old, self.new, judged, self.touched, self.root, unparsed, self._since_commit, self.agent_paths
        )

    @cached_property
    def files(self) -> list[FileChange]:
        """The judged files, each renamed one paired with its old self."""
        return _pair_renames([FileChange(self.old.file(path), self.new.file(path)) for path in self.judged])

    @cached_property
    def new_paths(self) -> dict[str, str]:
        """By its old path, the path of each judged file that is on both sides."""
        return {file.old.path: file.new.path for file in self.files if file.old and file.new}

    def old_files(self) -> list[SourceFile]:
        return [file.old for file in self.files if file.old]

    def new_files(self) -> list[SourceFile]:
        return [file.new for file in self.files if file.new]


def _lines_only_in(file: SourceFile | None, other: SourceFile | None) -> list[int]:
    left = Counter(line.strip() for line in other.lines) if other else Counter()
    numbers = []
    for number, line in enumerate(file.lines if file else [], 1):
        left[stripped := line.strip()] -= 1
        if stripped and left[stripped] < 0:
            numbers.append(number)
    return numbers


def _pair_renames(files: list[FileChange]) -> list[FileChange]:
    deleted = {file.path: file.latest for file in files if file.new is None}
    added = {file.path: file.latest for file in files if file.old is None}
    if not deleted or not added:
        return files
    paired = [file for file in files if file.old and file.new]
    for *_, old, new in sorted(_likely_renames(deleted, added), reverse=True):
        if old in deleted and new in added:
            paired.append(FileChange(deleted.pop(old), added.pop(new)))
    paired += [FileChange(source_file, None) for source_file in deleted.values()]
    paired += [FileChange(None, source_file) for source_file in added.values()]
    return sorted(paired, key=lambda file: file.path)


def _likely_renames(
    deleted: dict[str, SourceFile], added: dict[str, SourceFile]
) -> Iterator[tuple[float, bool, str, str]]:
    """Yield the pairs of files that share half of their lines, with their similarity and whether the name was kept."""
    lines_of = {path: _distinct_lines(file) for path, file in added.items()}
    holders = defaultdict(list)
    for path, lines in lines_of.items():
        for line in lines:
            holders[line].append(path)
    for old, file in deleted.items():
        lines = _distinct_lines(file)
        shared = Counter(path for line in lines if len(holders[line]) <= _COMMON_LINE for path in holders[line])
        for new, _ in shared.most_common(_COMMON_LINE):
            similarity = len(lines & lines_of[new]) / max(len(lines), len(lines_of[new]))
            if similarity >= 0.5:
                yield similarity, old.rpartition("/")[2] == new.rpartition("/")[2], old, new


def _distinct_lines(file: SourceFile) -> set[str]:
    return {line.strip() for line in file.lines} - {""}
