"""What a person does to let findings through, at a terminal or in the chat."""

import time
from collections.abc import Iterator, Sequence

from interlock.gates.approvals import Receipts, needs_file
from interlock.gates.log import Entry, Log
from interlock.gates.review import review
from interlock.gates.turn import Turn
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.text import plural
from interlock.model.verdict import Approval, Finding, Verdict
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.repo.repository import Repository

_PENDING_SECONDS = 24 * 3600


def pending(
    repository: Repository, ids: Sequence[str], globs: Sequence[str], base: str | None, session_id: str | None = None
) -> list[Finding]:
    """What is blocked now, and what a gate denied lately. An id, or the start of one, can name any logged finding."""
    changes = [(False, base)] if base else [(False, None), (True, None)]
    found = {finding.id: finding for staged, base in changes for finding in _blocked(repository, staged, base)}
    entries = [] if base else Log(repository).entries()
    for entry in entries if ids else _denied_lately(repository, entries, session_id):
        found.setdefault(entry.finding.id, entry.finding)
    chosen = [_named(prefix, found) for prefix in ids] or list(found.values())
    # A forged approval cannot be approved: it has to go.
    chosen = [finding for finding in chosen if not finding.path.startswith(f"{APPROVALS_FOLDER}/")]
    return [finding for finding in dict.fromkeys(chosen) if not globs or matches(finding.path, globs)]


def approve(repository: Repository, findings: Sequence[Finding], reason: str) -> tuple[list[Approval], list[str]]:
    """The approvals, and the files that were written and staged for them."""
    receipts = Receipts(repository)
    unfiled = [finding.id for finding in findings if not needs_file(repository, finding)]
    approvals = receipts.grant(findings, reason, unfiled)
    Log(repository).record("approve", "person", "", Verdict(approved=tuple(approvals)), None)
    return approvals, receipts.stage(approvals)


def describe(approvals: Sequence[Approval], files: Sequence[str]) -> str:
    staged = f" Staged {plural(len(files), 'file')} in {APPROVALS_FOLDER}, to commit with the change." if files else ""
    return f"Approved {plural(len(approvals), 'finding')}.{staged}"


def _blocked(repository: Repository, staged: bool, base: str | None) -> Sequence[Finding]:
    if staged and repository.git.records("ls-files", "-z", "--unmerged"):
        return ()
    return review(repository, staged=staged, base=base, head=None, run=False).blocking


def _denied_lately(repository: Repository, entries: Sequence[Entry], session_id: str | None) -> Iterator[Entry]:
    """What is left open, and the denials of the latest turn that had any. With no session, the last to be blocked."""
    if session_id is None:
        session_id = next((entry.session for entry in reversed(entries) if entry.session), "")
    lately = time.time() - _PENDING_SECONDS
    turn_began = Turn.peek(repository, session_id).record.get("blocked_since", 0)
    for entry in entries:
        # The log calls a denial repaired once the turn ends without it, as it does when the agent stops to ask.
        asked_about = entry.fate == "repaired" and entry.gate in ("write", "command") and entry.time >= turn_began
        is_ours = entry.session in (session_id, "")  # the commit gate has no session
        if is_ours and entry.time > lately and (entry.fate == "left" or asked_about):
            yield entry


def _named(prefix: str, found: dict[str, Finding]) -> Finding:
    candidates = [finding for finding_id, finding in found.items() if finding_id.startswith(prefix)]
    if len(candidates) != 1:
        problem = "names more than one finding" if candidates else "is not the id of a blocked finding"
        raise InterlockError(f"`{prefix}` {problem}", "`interlock log` lists the ids. For a branch, add --base REV.")
    return candidates[0]
