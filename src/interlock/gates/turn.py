"""The turn's baseline: for each path that an agent has changed, what was there before."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from interlock.gates.calls import CERTAIN, Call, call_key
from interlock.gates.copies import Copies, Copy, as_old_side, same_text
from interlock.gates.state import DamagedStateError, State
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.snapshot import Comparison, Overlay

SESSIONS = "sessions"
RECORD = "turn.json"


class Turn:
    """One session's record, which is a JSON document with these parts.

    paths: for each path that the agent has changed,
        before, left: copies of what was there at the start, and of what the agent left there
        stamp: the file's stat when it was left
        expected: a copy of what an edit in flight should write
        own: whether all that is uncommitted there is the agent's; absent until known
        claim: how sure it is that the agent wrote what is there; absent if someone else has since
    calls, dirty: a mark for each shell call in flight, and the stamps and copies of the latest mark
    ignored: for each path with a copy, whether git ignores it
    uncompared: the paths that a call changed, and of which no copy had been kept
    stashed: for each stash that the agent made, the baselines of its paths
    own_commits, own_stashes: those that hold nobody else's work
    began, since: the time and the commit at which the turn began
    last_run: what the checks showed when they last ran
    last_began: the time at which the turn before it began
    told, warned, unread: the blocks, the warnings and the unread files that the gates have reported in this turn
    summarised, summarised_at: the warnings that the person's summary has covered, and `changes` at that time
    heard: the warnings, and the reasons for not running tests, that the whole session has had
    open: the ids that the log has as left
    listed: the digests of the findings that a reply to `interlock approve` has shown the user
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
        copies = self._copies = Copies(repository, state)
        self.keep, self.fetch = copies.keep, copies.fetch
        with state.reading(RECORD):
            self._migrate_calls()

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
        in_use = self.copies_in_use()
        self._copies.save(in_use, self.record.setdefault("ignored", {}))
        self.state.save(RECORD, self.record)
        self._copies.remove_all_but(in_use)

    def check_record(self) -> None:
        """Raise `DamagedStateError` if the record lacks a part, or a copy that it names."""
        with self.state.reading(RECORD):
            is_whole = (
                all(entry.keys() >= {"before", "left", "stamp"} for entry in self.paths.values())
                and all(Call(*mark["call"]) and mark.keys() >= {"head", "stashes"} for mark in self.calls.values())
                and set(self.copies_in_use()).issubset(self.state.names())
            )
        if not is_whole:
            raise DamagedStateError(self.state.path(RECORD))

    def copies_in_use(self) -> dict[str, str]:
        """Return the path of each copy that the record names."""
        kept: list[tuple[Copy, str]] = []
        for path, entry in self.paths.items():
            kept += [(entry.get(version), path) for version in ("before", "left", "expected")]
        for mark in (self.record, *self.calls.values()):
            kept += [(copy, path) for path, (_, copy) in mark.get("dirty", {}).items()]
        for baseline in (*(mark["baseline"] for mark in self.calls.values()), *self.record.get("stashed", {}).values()):
            kept += [(copy, path) for path, copy in baseline.items()]
        return {copy: path for copy, path in kept if copy}

    def _migrate_calls(self) -> None:
        """Replace the text of each command, which a record may hold, with what is remembered of one."""
        for key, mark in list(self.calls.items()):
            if (command := mark.pop("command", None)) is not None:
                mark["call"] = Call.of(command)
                self.calls[call_key("" if key.startswith(command) else key, key)] = self.calls.pop(key)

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
        before = {path: self.fetch(entry["before"]) for path, entry in changed.items()}
        old = Overlay(self.disk, {path: as_old_side(path, kept, self.disk) for path, kept in before.items()})
        new = Overlay(self.disk, proposed or {})
        paths = sorted({*changed, *(proposed or {})})
        root, own = self.repository.root, frozenset(self.paths)
        return Comparison(old, new, paths, root, uncommitted=self._uncommitted, agent_paths=own)

    def _uncommitted(self) -> Comparison:
        from interlock.git.compare import working_tree

        return working_tree(self.repository, self.repository.head() or self.repository.empty_tree())

    def expect(self, path: str, data: bytes | None, *, predicted: bool = True) -> None:
        """An edit is about to write here."""
        if path not in self.paths:
            stamp, copy = self.stamp(path), self.keep(self.disk.read(path))
            self.paths[path] = {"before": copy, "left": copy, "stamp": stamp}
        if predicted:
            self.paths[path]["expected"] = self.keep(data)

    def claim(self, path: str, how_sure: int = CERTAIN) -> bool:
        """Record what is at this path now as the agent's doing. Return whether an edit had predicted it."""
        entry = self.paths[path]
        stamp, data = self.stamp(path), self.disk.read(path)
        as_expected = "expected" in entry and same_text(self.fetch(entry["expected"]), data)
        if not same_text(self.fetch(entry["left"]), data):
            entry["left"] = entry["expected"] if as_expected else self.keep(data)
            self.record["changes"] = self.record.get("changes", 0) + 1
        entry.update(stamp=stamp, claim=how_sure)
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
                from interlock.git.history import carry_over

                before, copy = carry_over(self.repository, self.fetch(entry["before"]), left, data), self.keep(data)
                entry.update(before=copy if before == data else self.keep(before), left=copy, stamp=stamp, own=False)
                entry.pop("claim", None)


def has_conflict_marker(data: bytes | None) -> bool:
    return data is not None and (data.startswith(b"<<<<<<< ") or b"\n<<<<<<< " in data)


def folder_name(session_id: str) -> str:
    """A session's id comes from the host, and may hold anything."""
    safe = "".join(c if c.isascii() and (c.isalnum() or c == "-") else f"_{ord(c):x}_" for c in session_id)
    return safe[-200:] or "_"
