"""Finds what is pending and grants approvals, for a person at a terminal or in the chat."""

import time
from collections.abc import Iterable, Sequence

from interlock.approvals.store import Receipts, needs_file
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.text import plural
from interlock.model.verdict import Approval, Finding, Verdict
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.session.log import DIGEST_SUFFIX, PENDING_SECONDS, Log, LogEntry
from interlock.session.turn import Turn


class NotStagedError(InterlockError):
    """The approval stands, but git did not take its file."""


def denied_lately(repository: Repository, session_id: str | None) -> list[LogEntry]:
    """Return what is left open, and the denials of the latest turn that had any. With no session, the last one's."""
    entries = Log(repository).blocks()
    if session_id is None:
        session_id = next((entry.session for entry in reversed(entries) if entry.session), "")
    lately = time.time() - PENDING_SECONDS
    turn_began = Turn.peek(repository, session_id).blocked_since

    def is_pending(entry: LogEntry) -> bool:
        # The log closes a denial once the turn ends without it, as it does when the agent stops to ask.
        asked_about = entry.fate != "approved" and entry.gate in ("write", "command") and entry.time >= turn_began
        is_ours = entry.session in (session_id, "")  # the commit gate has no session
        return is_ours and entry.time > lately and (entry.fate == "left" or asked_about)

    return list(filter(is_pending, entries))


def logged(repository: Repository) -> list[Finding]:
    return [entry.finding for entry in Log(repository).blocks()]


def select(findings: Iterable[Finding], ids: Sequence[str], globs: Sequence[str]) -> list[Finding]:
    """Return the findings that the ids, or their starts, and the globs name. Of two with one id, the first is taken."""
    found: dict[str, Finding] = {}
    for finding in findings:
        found.setdefault(finding.id, finding)
    chosen = [_named(prefix, found) for prefix in ids] or list(found.values())
    # A forged approval cannot be approved: it has to go.
    chosen = [finding for finding in chosen if not finding.path.startswith(f"{APPROVALS_FOLDER}/")]
    return [finding for finding in dict.fromkeys(chosen) if not globs or matches(finding.path, globs)]


def as_meant(repository: Repository, findings: Sequence[Finding], ids: Sequence[str]) -> list[Finding]:
    """Return each finding with the text that the person means. Where an id had several, they have to name one."""
    entries = (entry for entry in Log(repository).blocks() if entry.earlier and entry.fate != "approved")
    texts = {entry.finding.id: (*entry.earlier, entry.finding) for entry in entries}
    meant = []
    for finding in findings:
        options = {f"{each.id}.{each.scope.digest[:DIGEST_SUFFIX]}": each for each in texts.get(finding.id, [finding])}
        named = [each for name, each in options.items() if name in ids or len(options) == 1]
        if len(named) != 1:
            problem = f"`{finding.id}` was blocked with {len(options)} different texts"
            listing = "".join(f"\ninterlock approve {name}  # {shown(each)}" for name, each in options.items())
            raise InterlockError(problem, f"Name one:{listing}")
        meant += named
    return meant


def approve(repository: Repository, findings: Sequence[Finding], reason: str) -> tuple[list[Approval], list[str]]:
    """Return the approvals, and the files that were written and staged for them."""
    receipts = Receipts(repository)
    unfiled = [finding.id for finding in findings if not needs_file(repository, finding)]
    approvals = receipts.grant(findings, reason, unfiled)
    Log(repository).record("approve", "person", "", Verdict(approved=tuple(approvals)))
    if files := receipts.files_of(approvals):
        listed = "".join(f"{path}\0" for path in files).encode()
        try:
            repository.git.output("update-index", "--add", "-z", "--stdin", stdin=listed)
        except InterlockError as error:
            message = f"{describe(approvals, [])} Its file could not be staged: {error.message}"
            raise NotStagedError(message, f"Run `git add {APPROVALS_FOLDER}`.") from error
    return approvals, files


def describe(approvals: Sequence[Approval], files: Sequence[str]) -> str:
    staged = f" Staged {plural(len(files), 'file')} in {APPROVALS_FOLDER}, to commit with the change." if files else ""
    return f"Approved {plural(len(approvals), 'finding')}.{staged}"


def commands_left(findings: Iterable[Finding]) -> list[str]:
    """Return a line for each denied command among the findings, which only its own id approves."""
    commands = (finding for finding in findings if not finding.path)
    return [f"Not approved: {shown(each)}\n  To allow it once: interlock approve {each.id}" for each in commands]


def shown(finding: Finding) -> str:
    """Return what a person reads before they approve a finding. For a command, that has the whole line."""
    return f"{finding.rule} {finding.path or f'`{finding.excerpt}`'}: {finding.message}"


def _named(prefix: str, found: dict[str, Finding]) -> Finding:
    candidates = [finding for finding_id, finding in found.items() if finding_id.startswith(prefix.partition(".")[0])]
    if len(candidates) != 1:
        problem = "names more than one finding" if candidates else "is not the id of a blocked finding"
        raise InterlockError(f"`{prefix}` {problem}", "`interlock log` lists the ids. For a branch, add --base REV.")
    return candidates[0]
