"""The decision log: what was blocked, and what became of it. One JSON object a line, with secrets masked."""

import json
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from interlock.git.repository import Repository
from interlock.languages.source_file import differing_span
from interlock.model.secrets import mask
from interlock.model.snapshot import Comparison
from interlock.model.text import decode
from interlock.model.verdict import ApprovalScope, Finding, Verdict
from interlock.session.store import FORMAT_VERSION, StateStore

Fate = Literal["left", "repaired", "approved"]
MAX_BYTES = 2_000_000
MAX_SECONDS = 90 * 24 * 3600
PENDING_SECONDS = 24 * 3600
_FILE = "log.jsonl"
_LOST_CHARACTERS = 8_000
_LOST_LINES = 200
_MAX_FINDINGS_A_DECISION = 1_000
_DAMAGE = (ValueError, LookupError, TypeError)  # a line whose write was cut off costs that line alone


class LogEntry(NamedTuple):
    """One finding, from the latest time that it blocked."""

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


class Log:
    def __init__(self, repository: Repository) -> None:
        self._store = StateStore.of(repository)

    def record(
        self,
        gate: str,
        agent: str,
        session: str,
        verdict: Verdict,
        shown: Container[Finding] = (),
        comparison: Comparison | None = None,
    ) -> None:
        """Log a verdict's blocks and approvals. `shown` has the blocks that the gate's message had room for."""
        place = {"event": "blocked", "gate": gate, "agent": agent, "session": session}
        events: list[dict[str, Any]] = [
            {
                **place,
                "finding": finding.as_json(),
                "scope": finding.scope,
                "shown": finding in shown,
                "lost": _lost_text(finding, comparison),
            }
            for finding in verdict.approvable[:_MAX_FINDINGS_A_DECISION]
        ]
        events += [{"event": "approved", "id": each.id, "reason": mask(each.reason)} for each in verdict.approved]
        self._append(events)

    def close(self, finding_ids: Iterable[str], fate: Fate) -> None:
        self._append([{"event": fate, "id": finding_id} for finding_id in sorted(finding_ids)])

    def entries(self) -> list[LogEntry]:
        """Return the entries, oldest first."""
        entries: dict[str, LogEntry] = {}
        for event in self._events():
            with suppress(*_DAMAGE):
                _apply(event, entries)
        return list(entries.values())

    def _events(self) -> Iterator[dict[str, Any]]:
        lines = self._store.read(_FILE).splitlines() if _FILE in self._store.names() else []
        for line in lines:
            with suppress(*_DAMAGE):
                event = json.loads(line)
                if event["version"] == FORMAT_VERSION and time.time() - event["time"] < MAX_SECONDS:
                    yield event

    def _append(self, events: list[dict[str, Any]]) -> None:
        if not events:
            return
        stamped = [{"version": FORMAT_VERSION, "time": time.time(), **event} for event in events]
        with self._store.locked():
            with self._store.open(_FILE, "a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                after_torn_line = b"" if file.read(1) in (b"", b"\n") else b"\n"
                file.write(after_torn_line + _as_lines(stamped))
                size = file.tell()
            if size > MAX_BYTES:
                newest = _as_lines(self._events())[-MAX_BYTES // 2 :]
                self._store.write(_FILE, newest.partition(b"\n")[2] if len(newest) == MAX_BYTES // 2 else newest)


def _apply(event: dict[str, Any], entries: dict[str, LogEntry]) -> None:
    if event["event"] == "blocked":
        finding = Finding(**event["finding"], scope=ApprovalScope(*event.get("scope", ())))
        earlier = entries.pop(finding.id, None)
        place = (event[key] for key in ("time", "gate", "agent", "session"))
        times, lost = (earlier.times_blocked, earlier.lost) if earlier else (0, "")
        outcome = ("left", times + 1, event["lost"] or lost, "", event.get("shown", True))
        entries[finding.id] = LogEntry._make((finding, *place, *outcome, _other_texts(finding, event, earlier)))
    elif (entry := entries.get(event["id"])) and entry.fate != "approved":
        entries[event["id"]] = entry._replace(fate=event["event"], reason=event.get("reason", ""))


def _other_texts(finding: Finding, event: dict[str, Any], earlier: LogEntry | None) -> tuple[Finding, ...]:
    """Return the texts that are still in question. The end of a turn or a commit shows the one that stands."""
    if earlier is None or earlier.fate == "approved" or event["gate"] in ("stop", "commit"):
        return ()
    if event["time"] - earlier.time > PENDING_SECONDS:
        return ()
    texts = (*earlier.earlier, earlier.finding)
    return tuple(each for each in texts if each.scope.digest not in ("", finding.scope.digest))


def _as_lines(events: Iterable[dict[str, Any]]) -> bytes:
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
