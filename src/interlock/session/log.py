"""The decision log: what was blocked or warned of, and what became of it. One JSON object a line, secrets masked.

All the worktrees of a repository share it, so it outlives each of them.
"""

import json
import os
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from interlock.git.repository import Repository
from interlock.languages.source_file import differing_span
from interlock.model.secrets import mask
from interlock.model.snapshot import Comparison
from interlock.model.text import decode
from interlock.model.verdict import ApprovalScope, Finding, Verdict
from interlock.policy.wiring import STATE_FOLDER
from interlock.session.store import FORMAT_VERSION, StateStore

Fate = Literal["left", "repaired", "approved", "dropped", "warned"]
Event = dict[str, Any]
MAX_BYTES = 8_000_000
MAX_SECONDS = 90 * 24 * 3600
MAX_FINDINGS_A_DECISION = 1_000
PENDING_SECONDS = 24 * 3600
DIGEST_SUFFIX = 4
_FILE = "log.jsonl"
_LOST_CHARACTERS = 8_000
_LOST_LINES = 200
_DAMAGE = (ValueError, LookupError, TypeError, OverflowError)  # a line whose write was cut off costs that line alone


class LogEntry(NamedTuple):
    """One finding in one worktree, from the latest time that it blocked or warned."""

    finding: Finding
    time: float
    gate: str
    agent: str
    session: str
    fate: Fate
    times_blocked: int
    lost: str
    """What the change took out of the file, from the finding's line on."""
    reason: str = ""
    was_shown: bool = True
    """False if the gate's message had no room for it."""
    earlier: tuple[Finding, ...] = ()
    """The other new texts that were blocked under this id lately, any of which a person may have in mind."""
    worktree: str = ""
    """Git's name for a linked worktree. The main one has none."""
    branch: str = ""
    days: frozenset[tuple[str, str]] = frozenset()
    """Each local date on which it was found, with the agent."""

    @property
    def name(self) -> str:
        """What `approve` takes for it: its id, and which of the texts if the id has had several."""
        return f"{self.finding.id}.{self.finding.scope.digest[:DIGEST_SUFFIX]}" if self.earlier else self.finding.id

    def as_json(self) -> dict[str, object]:
        internal = ("finding", "was_shown", "earlier", "days")
        return self.finding.as_json() | {name: value for name, value in self._asdict().items() if name not in internal}


class Log:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._shared = StateStore(os.path.join(repository.common_dir, STATE_FOLDER))
        is_linked = os.path.realpath(repository.common_dir) != os.path.realpath(repository.git_dir)
        self.worktree = os.path.basename(repository.git_dir) if is_linked else ""

    @property
    def branch(self) -> str:
        """The branch that is checked out, if any is."""
        return (self._repository.control_file("HEAD") or "").partition("ref: refs/heads/")[2]

    def record(
        self,
        gate: str,
        agent: str,
        session: str,
        verdict: Verdict,
        shown: Container[Finding] = (),
        comparison: Comparison | None = None,
    ) -> None:
        """Log a verdict's findings and approvals. `shown` has the blocks that the gate's message had room for."""
        place = {"gate": gate, "agent": agent, "session": session, "branch": self.branch}
        events: list[Event] = [
            {
                "event": "blocked",
                **place,
                "finding": finding.as_json(),
                "scope": finding.scope,
                "shown": finding in shown,
                "lost": _lost_text(finding, comparison),
            }
            for finding in verdict.approvable[:MAX_FINDINGS_A_DECISION]
        ]
        warnings = [finding for finding in verdict.findings if finding.level == "warn"]
        events += [
            {"event": "warned", **place, "finding": finding.as_json(), "scope": finding.scope}
            for finding in warnings[:MAX_FINDINGS_A_DECISION]
        ]
        reasons = {approval.id: mask(approval.reason) for approval in verdict.approved}
        for each in verdict.approved:
            finding = Finding(each.id, each.rule, "block", each.path, 1, 1, mask(each.finding), "", "").as_json()
            events.append({"event": "approved", **place, "id": each.id, "reason": reasons[each.id], "finding": finding})
        events += [
            {"event": "approved", "id": finding_id, "reason": reasons.get(approval_id, "")}
            for finding_id, approval_id in verdict.covered
            if finding_id != approval_id
        ]
        self._append(events)

    def close(self, fates: Mapping[str, Fate]) -> None:
        """Log the fates of blocks, by their ids."""
        self._append([{"event": fate, "id": finding_id} for finding_id, fate in sorted(fates.items())])

    def entries(self) -> list[LogEntry]:
        """Return the entries of every worktree, oldest first."""
        entries: dict[tuple[str, ...], LogEntry] = {}
        for event in self._events(self._linked_worktrees()):
            with suppress(*_DAMAGE):
                _apply(event, entries)
        return list(entries.values())

    def blocks(self) -> list[LogEntry]:
        """Return the entries for what was blocked in this worktree, oldest first."""
        return [entry for entry in self.entries() if entry.times_blocked and entry.worktree == self.worktree]

    def _linked_worktrees(self) -> list[str]:
        return StateStore(os.path.join(self._repository.common_dir, "worktrees")).names()

    def _store_of(self, worktree: str) -> StateStore:
        return StateStore(os.path.join(self._repository.common_dir, "worktrees", worktree, STATE_FOLDER))

    def _events(self, worktrees: Iterable[str]) -> list[Event]:
        """Return the shared events, and those that these worktrees still hold themselves, in order of time."""
        own = (event for name in worktrees for event in _read(self._store_of(name), name))
        return sorted([*_read(self._shared, ""), *own], key=lambda event: event["time"])

    def _append(self, events: list[Event]) -> None:
        if not events:
            return
        stamp = {"version": FORMAT_VERSION, "time": time.time(), "worktree": self.worktree}
        lines = _as_lines(stamp | event for event in events)
        try:
            with self._shared.locked():
                self._take_in_worktrees()
                _add(self._shared, "", lines)
        except OSError:
            if not self.worktree:
                raise
            with (own := self._store_of(self.worktree)).locked():  # a sandbox may let a worktree write only its own
                _add(own, self.worktree, lines)

    def _take_in_worktrees(self) -> None:
        """Move the events that worktrees hold themselves into the shared log."""
        for name in self._linked_worktrees():
            if os.path.exists((store := self._store_of(name)).path(_FILE)):
                with suppress(OSError), store.locked():  # they are read where they are until that works
                    self._shared.write(_FILE, _as_lines(self._events([name])))
                    store.remove(_FILE)


def _read(store: StateStore, worktree: str) -> Iterator[Event]:
    for line in store.read(_FILE).splitlines() if _FILE in store.names() else ():
        with suppress(*_DAMAGE):
            event = json.loads(line)
            if event["version"] == FORMAT_VERSION and time.time() - event["time"] < MAX_SECONDS:
                yield {"worktree": worktree, **event}


def _add(store: StateStore, worktree: str, lines: bytes) -> None:
    """Append lines to a log, and keep its newer half if it has grown too large."""
    with store.open(_FILE, "a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        after_torn_line = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(after_torn_line + lines)
        size = file.tell()
    if size > MAX_BYTES:
        newest = _as_lines(_read(store, worktree))[-MAX_BYTES // 2 :]
        store.write(_FILE, newest.partition(b"\n")[2] if len(newest) == MAX_BYTES // 2 else newest)


def _apply(event: Event, entries: dict[tuple[str, ...], LogEntry]) -> None:
    kind, worktree = event["event"], event["worktree"]
    if kind == "warned":  # the same warning of another new text is another entry
        new = _entry(event, "warned")
        key: tuple[str, ...] = (worktree, new.finding.id, new.finding.scope.digest)
        earlier = entries.pop(key, new)
        entries[key] = new._replace(days=earlier.days | new.days)
    elif kind == "blocked":
        new = _entry(event, "left")._replace(lost=event["lost"], was_shown=event.get("shown", True))
        earlier = entries.pop((worktree, new.finding.id), new)
        entries[worktree, new.finding.id] = new._replace(
            times_blocked=earlier.times_blocked + 1,
            lost=new.lost or earlier.lost,
            earlier=_other_texts(new.finding, event, earlier),
            days=earlier.days | new.days,
        )
    elif (entry := entries.get((worktree, event["id"]))) is None:
        if kind == "approved" and "finding" in event:  # `check` found it, or it was approved in advance
            entries[worktree, event["id"]] = _entry(event, "approved")._replace(reason=event["reason"])
    elif (kind == "approved" != entry.fate) or (kind in ("repaired", "dropped") and entry.fate == "left"):
        entries[worktree, event["id"]] = entry._replace(fate=kind, reason=event.get("reason", ""))


def _entry(event: Event, fate: Fate) -> LogEntry:
    finding = Finding(**event["finding"], scope=ApprovalScope(*event.get("scope", ())))
    when, gate, agent, session = (event[key] for key in ("time", "gate", "agent", "session"))
    days = frozenset({(time.strftime("%Y-%m-%d", time.localtime(when)), agent)})
    entry = LogEntry(finding, when, gate, agent, session, fate, 0, "")
    return entry._replace(worktree=event["worktree"], branch=event.get("branch", ""), days=days)


def _other_texts(finding: Finding, event: Event, earlier: LogEntry) -> tuple[Finding, ...]:
    """Return the texts that are still in question. The end of a turn or a commit shows the one that stands."""
    if earlier.fate == "approved" or event["gate"] in ("stop", "commit"):
        return ()
    if event["time"] - earlier.time > PENDING_SECONDS:
        return ()
    texts = (*earlier.earlier, earlier.finding)
    return tuple(each for each in texts if each.scope.digest not in ("", finding.scope.digest))


def _as_lines(events: Iterable[Event]) -> bytes:
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def _lost_text(finding: Finding, comparison: Comparison | None) -> str:
    """Return the old file from just above the finding, to where it and the new one agree for good."""
    if comparison is None or not finding.rule.startswith("tests/"):
        return ""
    old, new = (decode(side.read(finding.path) or b"").splitlines() for side in (comparison.old, comparison.new))
    span = differing_span(old, new)
    start, end = span.start, span.stop
    if end <= start:
        return ""
    start = max(start, finding.line - 10) if end - start > _LOST_LINES else start
    # Tests look alike, so the differing lines can start or end inside one. Blank lines are the nearest edges.
    while start > 0 and old[start - 1].strip():
        start -= 1
    while end < len(old) and old[end - 1].strip() and old[end].strip():
        end += 1
    lines = mask("\n".join(old[start:end])).split("\n")
    return "\n".join(lines[:_LOST_LINES])[:_LOST_CHARACTERS].strip("\n")
