"""The decision log: what was blocked or warned of, and what became of it. One JSON object a line, secrets masked.

All the worktrees of a repository share it, so it outlives each of them.
"""

import json
import os
import time
import zlib
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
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
MAX_BYTES_A_DECISION = 1_250_000
PENDING_SECONDS = 24 * 3600
DIGEST_SUFFIX = 4
_FILE = "log.jsonl"
_LOST_CHARACTERS = 8_000
_LOST_LINES = 200
_LOST_BYTES_A_DECISION = 250_000
_KEPT_OF_A_DECISION = 20  # findings, when the log is trimmed
_DAMAGE = (ValueError, LookupError, TypeError, OverflowError)  # a line whose write was cut off costs that line alone


class LogEntry(NamedTuple):
    """One finding in one worktree, as it was when it last blocked or warned."""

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
        blocks = verdict.approvable[:MAX_FINDINGS_A_DECISION]
        warnings = [finding for finding in verdict.findings if finding.level == "warn"][:MAX_FINDINGS_A_DECISION]
        texts, pieces = _lost_texts(blocks, comparison) if comparison else ([], {})
        events: list[Event] = [
            {
                "event": "blocked",
                **place,
                "finding": finding.as_json(),
                "scope": finding.scope,
                "shown": finding in shown,
                "lost": "",
                "lost_in": pieces.get(finding.id),
            }
            for finding in blocks
        ]
        events += [{"event": "warned", **place, "finding": each.as_json(), "scope": each.scope} for each in warnings]
        stamp_size = len(json.dumps(self._stamp())) + 10  # the time's digits vary
        sizes = accumulate(stamp_size + len(json.dumps(event)) for event in events)
        del events[sum(size <= MAX_BYTES_A_DECISION - _LOST_BYTES_A_DECISION for size in sizes) :]
        reasons = {approval.id: mask(approval.reason) for approval in verdict.approved}
        for each in verdict.approved:
            finding = Finding(each.id, each.rule, "block", each.path, 1, 1, mask(each.finding), "", "").as_json()
            events.append({"event": "approved", **place, "id": each.id, "reason": reasons[each.id], "finding": finding})
        events += [
            {"event": "approved", "id": finding_id, "reason": reasons.get(approval_id, "")}
            for finding_id, approval_id in verdict.covered
            if finding_id != approval_id
        ]
        self._append([*texts, *events])

    def close(self, fates: Mapping[str, Fate]) -> None:
        """Log the fates of blocks, by their ids."""
        self._append([{"event": fate, "id": finding_id} for finding_id, fate in sorted(fates.items())])

    def entries(self) -> list[LogEntry]:
        """Return one entry for each finding of every worktree, with its latest agent and fate, oldest first."""
        return [
            cases[-1]._replace(times_blocked=sum(case.times_blocked for case in cases)) for cases in self._by_finding()
        ]

    def occurrences(self) -> list[LogEntry]:
        """Return what is to be counted, oldest first: a finding once for each agent, and again if it came back."""
        return sorted((case for cases in self._by_finding() for case in cases), key=lambda case: case.time)

    def blocks(self) -> list[LogEntry]:
        """Return the entries for what was blocked in this worktree, oldest first."""
        return [entry for entry in self.entries() if entry.times_blocked and entry.worktree == self.worktree]

    def gather(self) -> None:
        """Move into the shared log the events that linked worktrees hold themselves."""
        with self._shared.locked():
            self._take_in_worktrees()

    def _by_finding(self) -> Iterable[list[LogEntry]]:
        """Return the occurrences of each finding, with the latest last."""
        events = self._events(self._linked_worktrees())
        texts = {event.get("digest"): event.get("text") for event in events if event["event"] == "lost"}
        found: dict[tuple[str, ...], list[LogEntry]] = {}
        for event in events:
            with suppress(*_DAMAGE):
                if piece := event.get("lost_in"):
                    digest, start, end = piece
                    event["lost"] = (texts.get(digest) or "")[start:end].strip("\n")
                if event["event"] != "lost":
                    _apply(event, found)
        return found.values()

    def _stamp(self) -> Event:
        return {"version": FORMAT_VERSION, "time": time.time(), "worktree": self.worktree}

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
        stamp = self._stamp()
        events = [stamp | event for event in events]
        try:
            with self._shared.locked():
                self._take_in_worktrees()
                _add(self._shared, "", events)
        except OSError:
            if not self.worktree:
                raise
            with (own := self._store_of(self.worktree)).locked():  # a sandbox may let a worktree write only its own
                _add(own, self.worktree, events)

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
            is_recent = time.time() - event["time"] < MAX_SECONDS
            # A recent block may refer to an old text.
            if event["version"] == FORMAT_VERSION and (event["event"] == "lost" or is_recent):
                yield {"worktree": worktree, **event}


def _add(store: StateStore, worktree: str, events: Sequence[Event]) -> None:
    """Append events to a log, less the lost texts that it has already, and trim it if it has grown too large."""
    with store.open(_FILE, "a+b") as file:
        file.seek(0 if events[0]["event"] == "lost" else max(file.tell() - 1, 0))
        held = file.read()
        new = (each for each in events if each["event"] != "lost" or f'"{each["digest"]}"}}\n'.encode() not in held)
        after_torn_line = b"" if held[-1:] in (b"", b"\n") else b"\n"
        file.write(after_torn_line + _as_lines(new))
        size = file.tell()
    if size > MAX_BYTES:
        store.write(_FILE, _trimmed(list(_read(store, worktree))))


def _trimmed(events: Sequence[Event]) -> bytes:
    """Return the lines that fit in three quarters of the limit.

    Lost texts go first, then all but the first findings of earlier decisions, and only then the rest, oldest first.
    So a few huge decisions do not push out months of small ones.
    """
    counts: Counter[float] = Counter()

    def rank(event: Event) -> int:
        if event["event"] in ("blocked", "warned") and event["time"] != events[-1]["time"]:
            counts[event["time"]] += 1
            return 1 if counts[event["time"]] > _KEPT_OF_A_DECISION else 2
        return 0 if event["event"] == "lost" else 2

    lines = [_as_lines([event]) for event in events]
    excess = sum(map(len, lines)) - MAX_BYTES * 3 // 4
    for _, index in sorted((rank(event), index) for index, event in enumerate(events)):
        if excess <= 0:
            break
        excess -= len(lines[index])
        lines[index] = b""
    return b"".join(lines)


def _apply(event: Event, found: dict[tuple[str, ...], list[LogEntry]]) -> None:
    """Add an event to the occurrences of its finding."""
    kind, worktree = event["event"], event["worktree"]
    if kind == "warned":  # the same warning of another new text is another finding
        new = _entry(event, "warned")
        key: tuple[str, ...] = (worktree, new.finding.id, new.finding.scope.digest)
        found[key] = _with_occurrence(found.pop(key, []), new)
    elif kind == "blocked":
        new = _entry(event, "left")._replace(times_blocked=1, lost=event["lost"], was_shown=event.get("shown", True))
        key = (worktree, new.finding.id)
        latest = found.get(key, [new])[-1]
        new = new._replace(lost=new.lost or latest.lost, earlier=_other_texts(new.finding, event, latest))
        found[key] = _with_occurrence(found.pop(key, []), new)
    elif cases := found.get((worktree, event["id"])):
        for index, case in enumerate(cases):
            is_approved_later = kind == "approved" != case.fate and case is cases[-1]
            if is_approved_later or (kind in ("approved", "repaired", "dropped") and case.fate == "left"):
                cases[index] = case._replace(fate=kind, reason=event.get("reason", ""))
    elif kind == "approved" and "finding" in event:  # `check` found it, or it was approved in advance
        found[worktree, event["id"]] = [_entry(event, "approved")._replace(reason=event["reason"])]


def _with_occurrence(cases: list[LogEntry], new: LogEntry) -> list[LogEntry]:
    """Return the occurrences with a new one last. It takes in the one that the same agent still has open."""
    for case in cases:
        if (case.agent, case.fate) == (new.agent, new.fate):
            new = new._replace(times_blocked=case.times_blocked + new.times_blocked, days=case.days | new.days)
            return [*(other for other in cases if other is not case), new]
    return [*cases, new]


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


def _lost_texts(
    findings: Iterable[Finding], comparison: Comparison
) -> tuple[list[Event], dict[str, tuple[str, int, int]]]:
    """Return an event with the lost text of each test file, and by finding id that text's digest and a span in it."""
    by_path = defaultdict(list)
    for finding in findings:
        if finding.rule.startswith("tests/"):
            by_path[finding.path].append(finding)
    events, room = [], _LOST_BYTES_A_DECISION
    pieces: dict[str, tuple[str, int, int]] = {}
    for path, in_file in by_path.items():
        room -= 200  # for the event's other keys
        if room <= 0:
            break
        old, new = (decode(side.read(path) or b"").splitlines() for side in (comparison.old, comparison.new))
        text, spans = _lost_text(old, new, [finding.line for finding in in_file])
        while (size := len(json.dumps(text))) > room and text:
            text = text[: len(text) * room // size]
        if text:
            room -= size
            digest = f"{zlib.crc32(text.encode(errors='replace')):08x}-{len(text)}"
            events.append({"event": "lost", "text": text, "digest": digest})  # `_add` looks for a line that ends so
            pieces |= {finding.id: (digest, *span) for finding, span in zip(in_file, spans, strict=True)}
    return events, pieces


def _lost_text(old: list[str], new: list[str], places: Sequence[int]) -> tuple[str, list[tuple[int, int]]]:
    """Return the masked part of the old file that differs from the new one, and its span for each line in `places`."""
    if not (span := differing_span(old, new)):
        return "", []

    # Tests look alike, so the differing lines can start or end inside one. Blank lines are the nearest edges.
    edges = [0, *(number + 1 for number, line in enumerate(old) if not line.strip())]

    def edge_above(index: int) -> int:
        return edges[bisect(edges, index) - 1]

    first, end = edge_above(span.start), span.stop
    while end < len(old) and old[end - 1].strip() and old[end].strip():
        end += 1
    text = mask("\n".join(old[first:end]), keep_lines=True)
    offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    spans = []
    for place in places:
        line = min(max(span.start, place - 10), end - 1) if len(span) > _LOST_LINES else span.start
        top = edge_above(line) - first
        spans.append((offsets[top], min(offsets[min(top + _LOST_LINES, end - first)], offsets[top] + _LOST_CHARACTERS)))
    low, high = min(start for start, _ in spans), max(stop for _, stop in spans)
    return text[low:high], [(start - low, stop - low) for start, stop in spans]
