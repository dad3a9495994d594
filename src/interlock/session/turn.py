"""The turn: for each path that an agent has changed, what was there before, and what the gates have said so far."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import EllipsisType
from typing import Any

from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison, Overlay
from interlock.session.calls import CERTAIN, CallSummary, call_key
from interlock.session.context import Gate, GateContext, Session
from interlock.session.copies import Copies, Copy, as_old_side, same_text
from interlock.session.store import DamagedStateError, StateStore

SESSIONS = "sessions"
RECORD = "turn.json"
_NOT_STORED = ("repository", "disk", "store", "copies")

Files = Mapping[str, bytes | None]
Stamp = list[int] | None
"""A file's size, times and inode. None stands for no file."""
Dirty = dict[str, tuple[Stamp, Copy]]
"""The stamp and a copy of each uncommitted file."""


class ChangedPath:
    """A path that the agent has changed."""

    def __init__(
        self,
        before: Copy,
        left: Copy,
        stamp: Stamp,
        expected: Copy | EllipsisType = ...,
        own: bool | None = None,
        claim: int | None = None,
    ) -> None:
        self.before = before
        """What was there at the start: the baseline."""
        self.left = left
        """What the agent left there."""
        self.stamp = stamp
        """The file's stamp when it was left."""
        self.expected = expected
        """What a running edit should write, or `...` if none is predicted."""
        self.own = own
        """Whether all that is uncommitted there is the agent's. None until that is known."""
        self.claim = claim
        """How likely it is that the agent wrote what is there. None if someone else has since."""

    def as_json(self) -> dict[str, object]:
        absent = {"expected": ..., "own": None, "claim": None}
        return {key: value for key, value in vars(self).items() if key not in absent or value is not absent[key]}


class Checkpoint:
    """The state of the checkout just before a shell call, from which to tell what the call changed."""

    def __init__(
        self,
        call: CallSummary,
        head: str | None,
        start: str | None,
        stashes: list[str],
        dirty: Dirty,
        baseline: dict[str, Copy],
        ended: bool = False,
        waiting: list[str] | None = None,
    ) -> None:
        self.call = call
        self.head = head
        self.start = start
        """HEAD, or the tree that git had made of a merge in progress."""
        self.stashes = stashes
        """The stash's entries, if the call names the stash."""
        self.dirty = dirty
        self.baseline = baseline
        """The turn's baseline of each path that the agent had changed."""
        self.ended = ended
        """Whether the host has reported the call's end."""
        self.waiting = waiting
        """The changed paths that are left until another session's call has ended."""

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if value or key not in ("ended", "waiting")}


class LastRun:
    """What the checks showed when they last ran, for the gates that judge the same turn and run nothing."""

    def __init__(
        self, changes: int = 0, cleared: Sequence[str] = (), open: Sequence[str] = (), hides: bool = False
    ) -> None:
        self.changes = changes
        """The turn's count of changes at that time."""
        self.cleared = cleared
        """The ids of the findings by syntax that the run cleared."""
        self.open = open
        """The ids of its blocks, which only another run can show to be repaired."""
        self.hides = hides
        """Whether it found a hidden failure."""


class Turn:
    """One session's state in one checkout. It is stored as a JSON object, with a key for each attribute."""

    def __init__(self, repository: Repository, store: StateStore) -> None:
        self.repository = repository
        self.disk = Disk(repository.git)
        self.store = store
        self.copies = Copies(repository, store)
        with store.reading(RECORD):
            self._load(store.load(RECORD))

    def _load(self, saved: dict[str, Any]) -> None:
        self.paths: dict[str, ChangedPath] = {
            path: ChangedPath(**each) for path, each in saved.get("paths", {}).items()
        }
        self.calls: dict[str, Checkpoint] = dict(_load_call(*each) for each in saved.get("calls", {}).items())
        """A checkpoint for each shell call that is running."""
        self.dirty: Dirty = saved.get("dirty", {})
        """The copies of the latest checkpoint, for the next one to reuse."""
        self.ignored: dict[str, bool] = saved.get("ignored", {})
        """For each path with a copy, whether git ignores it."""
        self.uncompared: list[str] = saved.get("uncompared", [])
        """The paths that a call changed, and of which no copy had been kept."""
        self.stashed: dict[str, dict[str, Copy]] = saved.get("stashed", {})
        """For each stash that the agent made, the baselines of its paths."""
        self.own_commits: list[str] = saved.get("own_commits", [])
        self.own_stashes: list[str] = saved.get("own_stashes", [])
        """The stashes that hold nobody else's work, as `own_commits` are such commits of this turn."""
        self.elsewhere: list[str] = saved.get("elsewhere", [])
        """The other checkouts that the session has worked in."""

        self.since: str | None = saved.get("since")
        """The commit at which the turn began."""
        self.began: float = saved.get("began", 0)
        self.last_began: float = saved.get("last_began", 0)
        """When the turn before this one began."""
        self.blocked_since: float = saved.get("blocked_since", 0)
        """When the latest turn with a block began."""
        self.changes: int = saved.get("changes", 0)
        """How many changes the agent has made."""
        self.returns: list[int] = saved.get("returns", [])
        """That count at each time when it was sent back."""
        self.last_run = LastRun(**saved.get("last_run", {}))

        self.open: list[str] = saved.get("open", [])
        """The ids of the findings that the log has as left."""
        self.blocks: dict[str, Sequence[Any]] = saved.get("blocks", {})
        """For each of those, how things stood when it blocked."""
        self.denied: list[str] = saved.get("denied", [])
        """The ids of the denials that the person's summary has yet to show."""
        self.told: list[str] = saved.get("told", [])
        """The blocks that the after gate has reported."""
        self.warned: list[str] = saved.get("warned", [])
        """The warnings that the agent has had in this turn."""
        self.unread: list[str] = saved.get("unread", [])
        """The unread files that have been named in this turn."""
        self.heard: list[str] = saved.get("heard", [])
        """The warnings, and the reasons for not running tests, that the whole session has had."""
        self.summarised: list[str] = saved.get("summarised", [])
        """The warnings and the tests that the person's summary has covered."""
        self.summarised_at: int = saved.get("summarised_at", 0)
        """The count of changes at the last summary."""
        self.listed: list[str] = saved.get("listed", [])
        """The digests of the findings that a reply to `interlock approve` has shown the user."""

    @classmethod
    def peek(cls, repository: Repository, session_id: str) -> "Turn":
        """Load a turn for reading only. It takes no lock."""
        return cls(repository, store_of(repository, session_id))

    @classmethod
    @contextmanager
    def locked(cls, repository: Repository, session_id: str) -> Iterator["Turn"]:
        """Load a turn under the session's lock, and save it unless the block raises."""
        store = store_of(repository, session_id)
        with store.locked():
            turn = cls(repository, store)
            yield turn
            turn.save()

    def save(self) -> None:
        in_use = self._copies_in_use()
        self.copies.save(in_use, self.ignored)
        document = {key: value for key, value in vars(self).items() if key not in _NOT_STORED}
        document["paths"] = {path: changed.as_json() for path, changed in self.paths.items()}
        document["calls"] = {key: checkpoint.as_json() for key, checkpoint in self.calls.items()}
        document["last_run"] = vars(self.last_run)
        self.store.save(RECORD, document)
        self.copies.remove_all_but(in_use)

    def check_copies(self) -> None:
        """Raise `DamagedStateError` if a copy that the turn names is missing."""
        with self.store.reading(RECORD):
            is_whole = set(self._copies_in_use()).issubset(self.store.names())
        if not is_whole:
            raise DamagedStateError(self.store.path(RECORD))

    def _copies_in_use(self) -> dict[str, str]:
        """Return the path of each copy that the turn names."""
        kept: list[tuple[Copy | EllipsisType, str]] = []
        for path, changed in self.paths.items():
            kept += [(changed.before, path), (changed.left, path), (changed.expected, path)]
        for dirty in (self.dirty, *(checkpoint.dirty for checkpoint in self.calls.values())):
            kept += [(copy, path) for path, (_, copy) in dirty.items()]
        for baseline in (*(checkpoint.baseline for checkpoint in self.calls.values()), *self.stashed.values()):
            kept += [(copy, path) for path, copy in baseline.items()]
        return {copy: path for copy, path in kept if isinstance(copy, str) and copy}

    def context(self, gate: Gate, session: Session) -> GateContext:
        run = session.trusts(self.repository)
        context = GateContext(gate, self.repository, run, session.sandbox, session.id, self.since)
        return context._replace(listing="losses") if gate == "stop" else context

    def comparison(self, proposed: Files | None = None, only: set[str] | None = None) -> Comparison:
        """Return all that the agent has changed in this turn, and would have with `proposed` written."""
        before = {
            path: as_old_side(path, self.copies.read(changed.before), self.disk)
            for path, changed in self.paths.items()
            if changed.before != changed.left and (only is None or path in only)
        }
        old, new = Overlay(self.disk, before), Overlay(self.disk, proposed or {})
        paths, root = sorted({*before, *(proposed or {})}), self.repository.root
        return Comparison(old, new, paths, root, uncommitted=self._uncommitted, agent_paths=frozenset(self.paths))

    def _uncommitted(self) -> Comparison:
        from interlock.git.compare import working_tree

        return working_tree(self.repository)

    def stamp(self, path: str) -> Stamp:
        return stamp_of(self.repository, path)

    def expect(self, path: str, data: bytes | EllipsisType | None) -> None:
        """Record that an edit is about to write this content, or `...` if that cannot be predicted."""
        if path not in self.paths:
            stamp, copy = self.stamp(path), self.copies.keep(self.disk.read(path))
            self.paths[path] = ChangedPath(copy, copy, stamp)
        if data is not ...:
            self.paths[path].expected = self.copies.keep(data)

    def is_expected(self, path: str, data: bytes | None) -> bool:
        """Return whether a running edit was predicted to write this content."""
        expected = self.paths[path].expected
        return expected is not ... and same_text(self.copies.read(expected), data)

    def record_write(self, path: str, how_likely: int = CERTAIN) -> bool:
        """Record what is at this path now as the agent's doing. Return whether an edit had predicted it."""
        changed = self.paths[path]
        stamp, data = self.stamp(path), self.disk.read(path)
        as_expected = self.is_expected(path, data)
        if not same_text(self.copies.read(changed.left), data):
            changed.left = changed.expected if as_expected and changed.expected is not ... else self.copies.keep(data)
            self.changes += 1
        changed.stamp, changed.claim, changed.expected = stamp, how_likely, ...
        return as_expected

    def take_outside_edits(self) -> None:
        """Apply to the baseline the edits that were made between the agent's calls, so that it is not blamed."""
        for path, changed in self.paths.items():
            if (stamp := self.stamp(path)) == changed.stamp:
                continue
            data, left = self.disk.read(path), self.copies.read(changed.left)
            if self.is_expected(path, data):
                self.record_write(path)
            elif same_text(left, data):
                changed.stamp = stamp
            else:
                from interlock.git.history import carry_over

                before = carry_over(self.repository, self.copies.read(changed.before), left, data)
                changed.left = self.copies.keep(data)
                changed.before = changed.left if before == data else self.copies.keep(before)
                changed.stamp, changed.own, changed.claim = stamp, False, None


def stamp_of(repository: Repository, path: str) -> Stamp:
    """Return a value that changes whenever the file does: no program can put back a file's change time."""
    try:
        stat = os.lstat(os.path.join(repository.root, path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]


def _load_call(key: str, saved: dict[str, Any]) -> tuple[str, Checkpoint]:
    """Return a stored checkpoint and its key. The first release stored the command itself, which is summarised here."""
    if (command := saved.pop("command", None)) is None:
        return key, Checkpoint(CallSummary(*saved.pop("call")), **saved)
    return call_key("" if key.startswith(command) else key, key), Checkpoint(CallSummary.of(command), **saved)


def store_of(repository: Repository, session_id: str) -> StateStore:
    """Return a session's own directory. Its id comes from the host, and may hold anything."""
    safe = "".join(c if c.isascii() and (c.isalnum() or c == "-") else f"_{ord(c):x}_" for c in session_id)
    return StateStore.of(repository, SESSIONS, safe[-200:] or "_")


def all_turns(repository: Repository) -> Iterator[Turn]:
    """Yield the turn of each session in a checkout. One that cannot be read is reported by its own gates."""
    for name in StateStore.of(repository, SESSIONS).names():
        with suppress(InterlockError, OSError):
            yield Turn(repository, StateStore.of(repository, SESSIONS, name))
