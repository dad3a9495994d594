"""The disk as a command line would leave it: the real one, with the line's changes laid over it."""

import posixpath
from fnmatch import fnmatchcase
from typing import NamedTuple

from interlock.codebase.checkout import Checkout, is_within
from interlock.model.paths import folders_above, resolve
from interlock.shell.lexer import MAX_ARGUMENTS, MAX_CHARACTERS, check_limit


class SimulatedFile(NamedTuple):
    data: bytes | None = None
    source: str = ""
    """The real file whose content it has, or had before an edit."""
    exact: bool = True
    """False once it is changed in a way that cannot be foreseen."""


class SimulatedDisk:
    """The real disk with a line's changes laid over it. Paths are absolute."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self.changed: dict[str, SimulatedFile | None] = {}
        self.links: dict[str, str] = {}
        self._folders: dict[str, bool] = {}  # made or removed
        self._looked_at = 0

    def locate(self, folder: str, name: str, follow: bool = False) -> str:
        """Return the path that a name leads to. A link at its end is followed only if asked, or if `/` follows it."""
        path = resolve(folder, name.replace("\0", ""))
        path = path.encode(errors="replace").decode()[:4096]
        if follow or name.endswith("/"):
            return self._checkout.real(self.links.get(path, path))
        parent, last = posixpath.split(path)
        return self._checkout.child(self._checkout.real(self.links.get(parent, parent)), last)

    def file(self, path: str) -> SimulatedFile | None:
        if path in self.changed:
            return self.changed[path]
        return SimulatedFile(source=path) if self._checkout.exists(path) and not self._is_real_folder(path) else None

    def is_folder(self, path: str) -> bool:
        return self._folders[path] if path in self._folders else self._checkout.is_folder(path)

    def exists(self, path: str) -> bool:
        return self.is_folder(path) or self.file(path) is not None

    def last_known(self, path: str) -> bytes | None:
        file = self.file(path)
        return file and (self._checkout.read(file.source) if file.data is None and file.source else file.data)

    def text(self, path: str) -> str | None:
        file = SimulatedFile(b"") if path == "/dev/null" else self.file(path)
        data = (file.data if file.data is not None else self.last_known(path)) if file and file.exact else None
        return data.decode(errors="surrogateescape") if data is not None and len(data) <= MAX_CHARACTERS else None

    def put(self, path: str, file: SimulatedFile | None) -> None:
        self.changed[path] = file
        if file:
            self.make_folder(posixpath.dirname(path))

    def make_folder(self, path: str) -> None:
        while not self.is_folder(path):
            self._folders[path] = True
            path = posixpath.dirname(path)

    def remove_folder(self, path: str) -> None:
        self._folders[path] = path == "/"

    def files(self, path: str) -> list[str]:
        """Return the file itself, or the files in a directory. An ignored directory counts as one file."""
        if self.file(path):
            return [path]
        listed = [*self._real_files(path), *self.changed] if self.is_folder(path) else []
        self._look_at(len(listed) // 20)
        return sorted({file for file in listed if is_within(file, path) and self.changed.get(file, True)})

    def names(self, folder: str) -> list[str]:
        made = [path for path in (*self.changed, *self._folders) if posixpath.dirname(path) == folder]
        names = {*self._checkout.names(folder), *map(posixpath.basename, made)}
        self._look_at(len(names) + 100)
        return sorted(name for name in names if self.exists(posixpath.join(folder, name)))

    def glob(self, pattern: str, folder: str) -> list[str]:
        found = [""]
        pieces = pattern.split("/")
        for number, piece in enumerate(pieces, 1):
            if piece == "**" and number < len(pieces):  # any depth, as in zsh
                found = [start + below for start in found for below in self._folders_in(folder, start)]
            else:
                found = [f"{start}{name}/" for start in found for name in self._matching(folder, start, piece)]
        return [name[:-1] for name in found if self.exists(self.locate(folder, name[:-1]))]

    def _folders_in(self, folder: str, start: str) -> list[str]:
        """Return the way from `start` to each visible directory at or below it, with a `/` after each name."""
        top = self.locate(folder, start, follow=True).rstrip("/") + "/"
        ways = {above for path in self.files(top[:-1] or top) for above in folders_above(path[len(top) :])}
        return ["", *sorted(f"{way}/" for way in ways if way and "/." not in f"/{way}")]

    def _matching(self, folder: str, start: str, piece: str) -> list[str]:
        if not any(character in piece for character in "*?["):
            return [piece]
        names = self.names(self.locate(folder, start, follow=True))
        visible = names if piece.startswith(".") else [name for name in names if not name.startswith(".")]
        return [name for name in visible if fnmatchcase(name, piece.replace("[^", "[!"))]

    def _is_real_folder(self, path: str) -> bool:
        return self._checkout.is_folder(path) and not self._checkout.is_link(path)

    def _real_files(self, folder: str) -> list[str]:
        work = self._checkout.work_at(folder)
        if work is None or is_within(folder, f"{work.root}/.git"):
            return self._checkout.walk(folder)
        return [f"{work.root}/{name}" for name in work.under(folder[len(work.root) + 1 :])]

    def _look_at(self, count: int) -> None:
        self._looked_at += count
        check_limit(self._looked_at, MAX_ARGUMENTS, "files to look at")
