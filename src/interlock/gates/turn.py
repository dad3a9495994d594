"""The turn's baseline: for each path that an agent has changed, what was there before."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from interlock.gates.state import State
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.text import decode
from interlock.repo.repository import Repository
from interlock.repo.snapshots import Disk

SESSIONS = "sessions"
RECORD = "turn.json"
_COPY = "copy-"

Copy = str | None
"""The name of a kept copy of a file's content. None stands for no file."""


class Turn:
    """One session's record, which is a JSON document with these parts.

    paths: for each path that the agent has changed,
        before, left: copies of what was there at the start, and of what the agent left there
        stamp: the file's stat when it was left
        expected: a copy of what an edit in flight should write
        own: whether all that is uncommitted there is the agent's; absent until known
    calls, dirty: a mark for each shell call in flight, and the stamps and copies of the latest mark
    stashed: for each stash that the agent made, the baselines of its paths
    own_commits, own_stashes: those that hold nobody else's work
    began, since: the time and the commit at which the turn began
    told, open: the ids that the agent has heard of, and those that the log has as left
    blocked_since: when the latest turn with a block began
    changes, returns: how many changes the agent has made, and that count at each time it was sent back
    elsewhere: the other checkouts that the session has worked in
    """

    def __init__(self, repository: Repository, state: State) -> None:
        self.repository = repository
        self.disk = Disk(repository.git)
        self.state = state
        self.record = state.load(RECORD)
        self.paths: dict[str, dict[str, Any]] = self.record.setdefault("paths", {})
        self.calls: dict[str, dict[str, Any]] = self.record.setdefault("calls", {})

    @classmethod
    def peek(cls, repository: Repository, session_id: str) -> "Turn":
        """For reading only, so it takes no lock."""
        return cls(repository, State.of(repository, SESSIONS, folder_name(session_id)))

    @classmethod
    @contextmanager
    def open(cls, repository: Repository, session_id: str) -> Iterator["Turn"]:
        """Holds the session's lock, and saves the record unless the gate fails."""
        state = State.of(repository, SESSIONS, folder_name(session_id))
        with state.locked():
            turn = cls(repository, state)
            yield turn
            turn.save()

    def save(self) -> None:
        self.state.save(RECORD, self.record)
        in_use = set(_copies_in(self.record))
        for name in self.state.names():
            if name.startswith(_COPY) and name not in in_use:
                self.state.remove(name)

    def keep(self, data: bytes | None) -> Copy:
        """Git's own object store will not do: `gc` may prune it, and writing there takes a process."""
        if data is None:
            return None
        name = _COPY + os.urandom(8).hex()
        self.state.write(name, data)
        return name

    def fetch(self, copy: Copy) -> bytes | None:
        return None if copy is None else self.state.read(copy)

    def stamp(self, path: str) -> list[int] | None:
        """Changes whenever the file does: a program can put back its modification time, but not its change time."""
        try:
            stat = os.lstat(os.path.join(self.repository.root, path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]

    def comparison(
        self, proposed: Mapping[str, bytes | None] | None = None, only: set[str] | None = None
    ) -> Comparison:
        """All that the agent has changed in this turn, and would have with `proposed` written."""
        changed = {path: entry for path, entry in self.paths.items() if entry["before"] != entry["left"]}
        changed = {path: entry for path, entry in changed.items() if only is None or path in only}
        old = Overlay(self.disk, {path: self.fetch(entry["before"]) for path, entry in changed.items()})
        new = Overlay(self.disk, proposed or {})
        return Comparison(old, new, sorted({*changed, *(proposed or {})}), self.repository.root)

    def expect(self, path: str, data: bytes | None, *, predicted: bool = True) -> None:
        """An edit is about to write here."""
        if path not in self.paths:
            stamp, copy = self.stamp(path), self.keep(self.disk.read(path))
            self.paths[path] = {"before": copy, "left": copy, "stamp": stamp}
        if predicted:
            self.paths[path]["expected"] = self.keep(data)

    def claim(self, path: str) -> bool:
        """What is at this path now is the agent's doing. Says whether an edit had predicted it."""
        entry = self.paths[path]
        stamp, data = self.stamp(path), self.disk.read(path)
        as_expected = "expected" in entry and same_text(self.fetch(entry["expected"]), data)
        if self.fetch(entry["left"]) != data:
            entry["left"] = entry["expected"] if as_expected else self.keep(data)
            self.record["changes"] = self.record.get("changes", 0) + 1
        entry["stamp"] = stamp
        entry.pop("expected", None)
        return as_expected

    def settle(self) -> None:
        """Whatever changed while no call of this agent's ran is someone else's, so the baseline takes it too."""
        for path, entry in self.paths.items():
            if (stamp := self.stamp(path)) == entry["stamp"]:
                continue
            data, left = self.disk.read(path), self.fetch(entry["left"])
            if "expected" in entry and same_text(self.fetch(entry["expected"]), data):
                self.claim(path)
            elif same_text(left, data):
                entry["stamp"] = stamp
            else:
                from interlock.repo.history import carry_over

                before, copy = carry_over(self.repository, self.fetch(entry["before"]), left, data), self.keep(data)
                entry.update(before=copy if before == data else self.keep(before), left=copy, stamp=stamp, own=False)


def same_text(one: bytes | None, other: bytes | None) -> bool:
    return one == other or (one is not None and other is not None and decode(one) == decode(other))


def has_conflict_marker(data: bytes | None) -> bool:
    return data is not None and (data.startswith(b"<<<<<<< ") or b"\n<<<<<<< " in data)


def folder_name(session_id: str) -> str:
    """A session's id comes from the host, and may hold anything."""
    safe = "".join(c if c.isascii() and (c.isalnum() or c == "-") else f"_{ord(c):x}_" for c in session_id)
    return safe[-200:] or "_"


def _copies_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and value.startswith(_COPY):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _copies_in(item)
