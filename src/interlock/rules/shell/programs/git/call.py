"""One call of git, with its own options read."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import NamedTuple

from interlock.git.work import State
from interlock.rules.shell.ledger import Ledger
from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command

Subcommand = Callable[["Call"], str | None]


class Call(NamedTuple):
    """A subcommand, in a repository whose work matters."""

    name: str
    arguments: Sequence[str]
    folder: str
    command: Command
    stage: Stage
    ledger: Ledger

    def matching(self, paths: Iterable[str], pathspecs: Sequence[str]) -> list[str]:
        """The absolute paths that pathspecs select. With none, all of them."""
        leaves_out = (":!", ":^", ":(exclude)")
        wanted = _selector({self._pattern(spec) for spec in pathspecs if not spec.startswith(leaves_out)} or {"*"})
        unwanted = _selector({self._pattern(spec) for spec in pathspecs if spec.startswith(leaves_out)})
        return [path for path in paths if wanted(path) and not unwanted(path)]

    def unsaved(self, states: Sequence[State], pathspecs: Sequence[str] = ()) -> list[str]:
        """The user's work in one of these states."""
        return self.matching([path for path, state in self.ledger.unsaved.items() if state in states], pathspecs)

    def absolute(self, names: Iterable[str]) -> list[str]:
        return [f"{self.ledger.work.root}/{name}" for name in sorted(names)]

    def _pattern(self, spec: str) -> str:
        if spec.startswith((":/", ":(top)")):
            return posixpath.normpath(f"{self.ledger.work.root}/{spec.removeprefix(':(top)').removeprefix(':')}")
        name = spec.partition(")")[2] if spec.startswith(":(") else spec[2:] if spec.startswith(":") else spec
        return self.stage.disk.locate(self.folder, name)


def _selector(patterns: set[str]) -> Callable[[str], bool]:
    globs = [pattern for pattern in patterns if any(character in pattern for character in "*?[")]

    def selects(path: str) -> bool:
        itself_and_parents = accumulate(path.split("/"), "{}/{}".format)
        return not patterns.isdisjoint(itself_and_parents) or any(fnmatchcase(path, glob) for glob in globs)

    return selects
